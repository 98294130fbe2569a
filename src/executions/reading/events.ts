// The events that clients see: a view of the log, numbered on its own for each execution.
// Clients keep the numbers, so a type of event that is in today's logs and is not shown must stay unshown.
import { isoTime } from '../../kernel/clock.js'
import type { JsonObject } from '../../kernel/json.js'
import { isInternal } from '../../workflows/program.js'
import type { Event, Path } from '../core/events.js'
import { elapsedMs, flowOf, nodeOf, type Run, scopeAt, type State } from '../core/state.js'
import type { ExecutionEvent } from '../schema.js'
import { describeFailure, describePlace, type ShownPlace } from './places.js'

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
      }
    case 'step.copied':
      return { type: 'step.completed', stepId, path, index, copied: true }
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
  const run = state.runs[event.path]
  if (!run || !event.path.startsWith(path) || event.path[path.length] !== '/' || isInternal(nodeOf(state, run)))
    return undefined
  // Of a child, only the tasks show.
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

const UNSHOWN = new Set<Event['type']>(['step.opened', 'work.ordered', 'work.finished'])

/** Most of a log is of no interest to a client. */
export const mayShow = ({ type }: Event): boolean => !UNSHOWN.has(type)

/** Follows a replay, and gives the events of one execution of it: the root, or a child. */
export class EventView {
  hasEnded = false
  readonly #executionId: string
  #path?: Path
  #sequence = 0

  constructor(executionId: string) {
    this.#executionId = executionId
  }

  /** `state` has just had `event` applied. */
  see(state: State, event: Event): ExecutionEvent | undefined {
    if (event.type === 'execution.started' && event.executionId === this.#executionId) this.#path = event.path
    if (this.#path === undefined || this.hasEnded) return undefined
    const shown = show(state, event, this.#path)
    this.hasEnded = scopeAt(state, this.#path).end !== undefined
    if (!shown) return undefined
    shown.sequence = ++this.#sequence
    shown.time = isoTime(event.at)
    return shown as ExecutionEvent
  }

  delta(state: State, path: Path, text: string, now: number): ExecutionEvent | undefined {
    const run = state.runs[path]
    if (!run || run.scope !== this.#path) return undefined
    return {
      type: 'step.delta',
      time: isoTime(now),
      ...describePlace(state, run, { path: run.scope }),
      attempt: run.attempts,
      text,
    }
  }
}
