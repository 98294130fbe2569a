// The events that clients see: a view of the log, numbered on its own for each execution.
// Clients keep the numbers, so a type of event that is in today's logs and is not shown must stay unshown.
import { isoTime } from '../../kernel/clock.js'
import type { JsonObject } from '../../kernel/json.js'
import { isInternal } from '../../workflows/program.js'
import { elapsedMs, flowOf, nodeOf, ROOT, type Run, runAt, type Scope, scopeAt, type State } from '../core/state.js'
import type { Event, Path } from '../core/stored.js'
import type { ExecutionEvent } from '../schema.js'
import { describeFailure, describePlace, type ShownPlace } from './places.js'
import { showUndoEvent } from './undos.js'

type Shown = { type: string } & JsonObject

function showExecutionEvent(state: State, event: Event, path: Path): Shown | undefined {
  const { type } = event
  const scope = scopeAt(state, path)
  // A pause reaches the children.
  if (event.type === 'execution.paused') return { type, reason: event.reason, message: event.message }
  if (type === 'execution.resumed') return { type }
  if (event.path !== path) return undefined
  if (type === 'execution.started')
    return { type, workflowId: flowOf(state, scope).id, revision: flowOf(state, scope).revision }
  if (type === 'execution.admitted') return { type }
  if (event.type === 'execution.closing') return { type, outcome: event.ending.status }
  const failure = event.type === 'execution.failed' ? event.failure : undefined
  return {
    type,
    usage: scope.usage,
    ...(failure && { error: { ...describeFailure(failure), stepId: failure.stepId } }),
  }
}

function showStepEvent(event: Event, run: Run, { stepId, path, index }: ShownPlace): Shown | undefined {
  const { type } = event
  switch (event.type) {
    case 'step.started':
      return { type, stepId, path, index, attempt: run.attempts }
    case 'step.retrying':
      return {
        type,
        stepId,
        path,
        index,
        attempt: run.attempts + 1,
        reason: event.gates ? 'repair' : 'error',
        delay: event.delayMs,
        error: describeFailure(event.failure),
      }
    case 'step.completed':
      return {
        type,
        stepId,
        path,
        index,
        duration: elapsedMs(run.startedAt ?? event.at, event.at),
        usage: run.usage,
        cached: run.cache?.hit && true,
      }
    case 'step.copied':
      return { type: 'step.completed', stepId, path, index, copied: true }
    case 'step.edited':
      return { type: 'step.completed', stepId, path, index, edited: { by: event.edit.by } }
    case 'step.failed':
      return { type, stepId, path, index, error: describeFailure(event.failure) }
    case 'step.skipped':
      return { type, stepId, path, index }
    case 'gate.evaluated': {
      const { report: _report, ...verdict } = event.verdict
      return { type, stepId, path, index, ...verdict }
    }
    default:
      return undefined
  }
}

function show(state: State, event: Event, path: Path): Shown | undefined {
  if (event.type.startsWith('execution.')) return showExecutionEvent(state, event, path)
  const own = state.runs[event.path]
  // A guarded call's verdicts and tasks are shown as its step's.
  const isOfCall = own?.part === 'guardedCall' && (event.type === 'gate.evaluated' || event.type.startsWith('task.'))
  const run = isOfCall ? state.runs[own.parent] : own
  if (!run || !event.path.startsWith(path) || event.path[path.length] !== '/' || isInternal(nodeOf(state, run)))
    return undefined
  // Of a child, only the undos and the tasks show.
  if (run.part === 'undo' || event.type === 'undo.unknown') return showUndoEvent(state, event, run, { path })
  if (event.type === 'task.created' || event.type === 'task.completed') {
    const answer = event.type === 'task.completed' && { by: event.by, decision: event.decision, comment: event.comment }
    return {
      type: event.type,
      ...describePlace(state, run, { path }),
      taskId: event.task.taskId,
      kind: event.task.kind,
      ...answer,
    }
  }
  return run.scope === path ? showStepEvent(event, run, describePlace(state, run, { path })) : undefined
}

/** Most of a log is of no interest to a client. */
const UNSHOWN = new Set<Event['type']>(['step.opened', 'work.ordered', 'work.finished'])
const ROOT_ALONE = [ROOT]

/** Follows a log from its start, and gives each event as the root and the children that it concerns show it. */
export class EventViews {
  /** The last sequence of each execution that has not ended, by its path. */
  readonly #sequences = new Map<Path, number>()

  /** `state` has just had `event` applied. */
  see(state: State, event: Event, take: (scope: Scope, shown: ExecutionEvent) => void): void {
    if (UNSHOWN.has(event.type)) return
    if (event.type === 'execution.started') this.#sequences.set(event.path, 0)
    for (const path of this.#concerned(event)) {
      const last = this.#sequences.get(path)
      const shown = last === undefined ? undefined : show(state, event, path)
      if (last === undefined || !shown) continue
      const scope = scopeAt(state, path)
      if (scope.end) this.#sequences.delete(path)
      else this.#sequences.set(path, last + 1)
      shown.sequence = last + 1
      shown.time = isoTime(event.at)
      take(scope, shown as ExecutionEvent)
    }
  }

  /** Only the executions around an event can show it, so that 10,000 children do not each see the others' events. */
  #concerned({ type, path }: Event): Path[] {
    if (this.#sequences.size === 1 && this.#sequences.has(ROOT)) return ROOT_ALONE
    if (type === 'execution.paused' || type === 'execution.resumed') return [...this.#sequences.keys()]
    const paths = [path]
    for (let end = path.length; end > 0;) {
      end = path.lastIndexOf('/', end - 1)
      paths.push(path.slice(0, end))
    }
    return paths
  }
}

export function showDelta(state: State, path: Path, text: string, now: number): ExecutionEvent {
  const run = runAt(state, path)
  const place = describePlace(state, run, { path: run.scope })
  return { type: 'step.delta', time: isoTime(now), ...place, attempt: run.attempts, text }
}
