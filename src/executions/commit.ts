// What is written for a run of new events: the events, their values, and every projection of them.
import type { Tally } from '../db/counters.js'
import type { Evaluation } from '../gates/schema.js'
import { withoutContent } from '../gates/score.js'
import type { EvaluationRecord } from '../gates/store.js'
import { talliesOfReleases } from '../releases/figures.js'
import type { CacheChange } from './cache/changes.js'
import { type NewTurn, turnsAddedBy } from './conversations/turns.js'
import { storedIn } from './core/refs.js'
import { placeOf, ROOT, runAt, scopeAt, type State } from './core/state.js'
import type { Event, Idempotency, Queueing } from './core/stored.js'
import { wakeTimeOf } from './core/timers.js'
import { labelKeysOf, type StepFigures, stepFiguresOf, talliesOfEnd, talliesOfStart } from './reading/metrics.js'
import { summarize } from './reading/summary.js'
import { recordTask, type TaskRecord } from './reading/tasks.js'
import type { CommitReport } from './reporter.js'
import type { ExecutionSummary } from './schema.js'
import { describeRun, testedBy } from './suite-runs/report.js'
import type { SuiteRunChange } from './suite-runs/store.js'

export interface Commit extends CommitReport {
  rootId: string
  /** How many events the log must hold before these. */
  sequence: number
  events: Event[]
  /** JSON text, by key. */
  bodies: Map<string, string>
  summary: ExecutionSummary
  usageByModel: State['usageByModel']
  isBusy: boolean
  wakeAt?: number
  idempotency?: Idempotency
  openedTasks: TaskRecord[]
  closedTaskIds: string[]
  evaluations: EvaluationRecord[]
  tallies: Tally[]
  /** Only in the first commit. */
  labelKeys: string[]
  /** Only when the root joins the queue, is admitted, is cancelled in the queue or ends. */
  queueMove?: QueueMove
  suiteRun?: SuiteRunChange
  /** Only in the last commit. They are stored so that erasing the execution needs no replay. */
  stepFigures?: StepFigures[]
  /** Only in the commit that completes the root. */
  turns?: NewTurn[]
  cacheChanges?: CacheChange[]
}

export interface QueueMove extends Queueing {
  /** `leaves` gives up its place. */
  move: 'joins' | 'enters' | 'leaves'
}

function queueMoveOf({ setup: { queue }, scopes, wasCancelledInQueue }: State, events: Event[]): QueueMove | undefined {
  if (!queue) return undefined
  if (events[0]?.type === 'execution.started' && events[0].path === ROOT) return { ...queue, move: 'joins' }
  if (scopes[ROOT]?.end || wasCancelledInQueue) return { ...queue, move: 'leaves' }
  if (!events.some(({ type }) => type === 'execution.admitted')) return undefined
  return { ...queue, move: queue.limit === undefined ? 'leaves' : 'enters' }
}

/** What has happened since the last commit. */
export type Uncommitted = Pick<Commit, 'events' | 'bodies' | 'cacheChanges'> & CommitReport

/** `state` has had `events` applied, and nothing after them. */
export function toCommit(
  state: State,
  { events, bodies, announcements, spans, cacheChanges }: Uncommitted,
  idempotency?: Idempotency,
): Commit {
  const root = scopeAt(state, ROOT)
  const rootId = root.executionId
  const sequence = state.counts.events - events.length
  const evaluations: EvaluationRecord[] = []
  const openedTasks: TaskRecord[] = []
  const closedTaskIds: string[] = []
  for (const event of events) {
    const opened = event.type === 'task.created' && recordTask(state, event.task.taskId)
    if (opened) openedTasks.push(opened)
    if (event.type === 'task.completed' || event.type === 'task.closed') closedTaskIds.push(event.task.taskId)
    if (event.type !== 'gate.evaluated' || state.setup.suite) continue
    const run = runAt(state, event.path)
    const [body = ''] = storedIn(event.verdict.report).map(({ key }) => bodies.get(key))
    const place = { executionId: scopeAt(state, run.scope).executionId, stepId: placeOf(state, run).stepId }
    evaluations.push({ rootId, evaluation: Object.assign(withoutContent(JSON.parse(body) as Evaluation), place) })
  }
  const summary = summarize(state, root, events.at(-1)?.at ?? 0)
  const labelKeys = sequence === 0 ? labelKeysOf(summary.labels) : []
  const tested = testedBy(state)
  const stepFigures = root.end && stepFiguresOf(state)
  const { releases, pins } = state.setup
  const ending = root.end && { status: summary.status, wasRepaired: root.wasRepaired, cost: summary.usage.cost }
  return {
    rootId,
    sequence,
    events,
    bodies,
    // A test is nothing that operators and webhooks should hear of.
    announcements: tested ? [] : announcements,
    spans,
    summary,
    usageByModel: state.usageByModel,
    isBusy: state.commands > 0,
    wakeAt: wakeTimeOf(state),
    idempotency,
    openedTasks,
    closedTaskIds,
    evaluations,
    tallies: [
      ...(sequence === 0 ? talliesOfStart(summary, labelKeys) : []),
      ...talliesOfEnd(summary, stepFigures ?? []),
      ...(releases ? talliesOfReleases(releases, sequence === 0, ending) : []),
    ],
    labelKeys,
    suiteRun:
      tested && (sequence === 0 || root.end)
        ? { run: tested.run, judgePins: pins, report: root.end && describeRun(state, tested) }
        : undefined,
    queueMove: queueMoveOf(state, events),
    stepFigures,
    turns: turnsAddedBy(state),
    cacheChanges,
  }
}
