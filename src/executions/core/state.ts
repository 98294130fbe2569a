// What replaying a log gives. Records are keyed by path or with a leading slash, so that no user's name meets a prototype.
import { mapValues } from '../../kernel/json.js'
import type { Limits } from '../../kernel/limits.js'
import type { Usage } from '../../kernel/shapes.js'
import { at } from '../../workflows/graph.js'
import type { Flow, Node, Place, Program } from '../../workflows/program.js'
import type { Run, Scope } from './run.js'
import type { CommandWork, Copy, ItemError, Path, Pause, Ref, Setup, Signal, Work } from './stored.js'

export type * from './run.js'

export const ROOT: Path = ''

export type UsageByModel = [model: string, usage: Usage][]

export interface State {
  /** Linked from the pinned revisions, and shared between executions. Never changed, never stored. */
  readonly program: Program
  readonly limits: Limits
  readonly setup: Setup
  scopes: Record<Path, Scope>
  runs: Record<Path, Run>
  /** By parent: its unsettled runs. */
  open: Map<Path, Set<Path>>
  pause?: Pause
  /** The root waits for a place, and no step has been opened. */
  isQueued: boolean
  /** The root runs its `finally` steps without a place, so that cancelling it need not wait for the executions ahead. */
  wasCancelledInQueue?: boolean
  confirmsSteps: boolean
  /** Runs whose work is a command, and those that make the status `running`: a command, a timer or the budget. */
  commands: number
  working: number
  /** The commands that call a service or a tool. */
  requests: number
  /** The time spent `running` before `since`, and since when it has been. */
  clock: { spentMs: number; since?: number }
  /** Soonest first. */
  timers: { until: number; path: Path }[]
  /** Those of `timers` that delay a step, as opposed to ending its wait for a task or a signal. */
  delays: State['timers']
  budgetQueue: Path[]
  /** By signal name: what came early, and who is waiting. */
  signals: Record<string, Signal[]>
  listeners: Record<string, Path[]>
  /** The digest of each signal's body, by the digest of its idempotency key. */
  signalKeys: Record<string, string>
  /** By task id. In a record, each new id would leave a hidden class behind until a full collection. */
  tasks: Map<string, Path>
  copies: Record<Path, Copy>
  counts: { events: number; tasks: number; children: number; stepRuns: number; bytes: number }
  /** Undos and `finally` steps have limits of their own, since passing a limit may be what set them off. */
  closingCounts: { stepRuns: number; bytes: number }
  /** The root's usage, from its first charge on. A commit holds on to the list, so a charge makes a new one. */
  usageByModel?: UsageByModel
}

export function initialState(program: Program, limits: Limits, setup: Setup): State {
  return {
    program,
    limits,
    setup,
    scopes: {},
    runs: {},
    open: new Map(),
    isQueued: setup.queue !== undefined,
    confirmsSteps: setup.stepConfirmation,
    commands: 0,
    working: 0,
    requests: 0,
    clock: { spentMs: 0 },
    timers: [],
    delays: [],
    budgetQueue: [],
    signals: mapValues(setup.fork?.signals ?? {}, (kept) => [...kept]),
    listeners: {},
    signalKeys: {},
    tasks: new Map(),
    copies: { ...setup.fork?.copies },
    counts: { events: 0, tasks: 0, children: 0, stepRuns: 0, bytes: 0 },
    closingCounts: { stepRuns: 0, bytes: 0 },
  }
}

function missing(what: string): never {
  throw new Error(`The execution has no ${what}`)
}

export const runAt = (state: State, path: Path): Run => state.runs[path] ?? missing(`run at "${path}"`)
export const scopeAt = (state: State, path: Path): Scope => state.scopes[path] ?? missing(`scope at "${path}"`)
export const nodeOf = (state: State, run: Run): Node => at(state.program.nodes, run.node)
export const flowOf = (state: State, scope: Scope): Flow => at(state.program.flows, scope.flow)
export const pathOf = (scope: Scope, place: Place): Path => scope.path + place.path

/** The place of the step that the run is, or is part of. */
export function placeOf(state: State, run: Run): Place {
  const { flow, position } = nodeOf(state, run)
  return at(at(state.program.flows, flow).places, position)
}

/** The run of one of a scope's own steps, once its turn has come. */
export function stepAt(state: State, scope: Scope, position: number): Run | undefined {
  return state.runs[pathOf(scope, at(flowOf(state, scope).places, position))]
}

/** A step of its workflow, as opposed to a part of one. */
export function isPlaced(run: Run): boolean {
  return run.part === undefined
}

/** An undo or a `finally` step itself, as opposed to a run inside one. */
export function isClosingStep(state: State, run: Run): boolean {
  return run.closing !== undefined && (run.part === 'undo' || (isPlaced(run) && placeOf(state, run).isFinal === true))
}

/** The counts that the run adds to: the execution's, or those of its undos and `finally` steps. */
export const countsFor = (state: State, run: Run): State['closingCounts'] =>
  run.closing ? state.closingCounts : state.counts

export const isPaused = (state: State, run: Run): boolean => state.pause !== undefined && !run.closing

export function isOpen({ status }: Run): boolean {
  return status === 'opened' || status === 'running'
}

/** Whether the run has settled in a way that lets its dependents go on. */
export function isDone(run: Run | undefined): boolean {
  return (
    run?.status === 'completed' || run?.status === 'skipped' || (run?.status === 'failed' && run.isExcused === true)
  )
}

/** What others may see of a run: nothing until it has passed its gates. */
export function resultOf(run: Pick<Run, 'status' | 'result'> | undefined): Ref {
  return run?.status === 'completed' ? run.result : null
}

export function openTask(state: State, taskId: string): { run: Run; work: Work & { kind: 'task' } } | undefined {
  const run = state.runs[state.tasks.get(taskId) ?? ROOT]
  return run?.work?.kind === 'task' ? { run, work: run.work } : undefined
}

/** A loop's failed items, in the order of the items. */
export function itemErrorsOf({ loop }: Pick<Run, 'loop'>): ItemError[] {
  return loop?.errors.toSorted((a, b) => a.index - b.index) ?? []
}

export function openRunsUnder(state: State, parent: Path): Run[] {
  return [...(state.open.get(parent) ?? [])].map((path) => runAt(state, path))
}

export const openPathsOf = (state: State): Path[] => [...state.open.values()].flatMap((paths) => [...paths])

/** The run, and each that it is part of, up to a step of the root. */
export function lineageOf(state: State, run: Run): Run[] {
  const lineage = [run]
  for (let parent = state.runs[run.parent]; parent; parent = state.runs[parent.parent]) lineage.push(parent)
  return lineage
}

/** Whether the run is, or is inside, an item from before a repair that its loop has not opened again. */
export function isLeftOver(state: State, run: Run): boolean {
  return lineageOf(state, run).some(
    ({ part, index = 0, parent }) => part === 'item' && index >= (state.runs[parent]?.loop?.opened ?? 0),
  )
}

/** Never negative, since the wall clock may have been set back in between. */
export function elapsedMs(from: number, to: number): number {
  return Math.max(to - from, 0)
}

/** The executions that a run is part of, the root last. */
export function scopesAround(state: State, run: Run): Scope[] {
  return lineageOf(state, run)
    .filter(isPlaced)
    .map((each) => scopeAt(state, each.scope))
}

const COMMANDS: Record<CommandWork['kind'], true> = {
  test: true,
  prepare: true,
  measure: true,
  ask: true,
  request: true,
  check: true,
  conclude: true,
  mock: true,
}

export function isCommand(work: Work | undefined): work is CommandWork {
  return work !== undefined && work.kind in COMMANDS
}

export function isWorking(work: Work | undefined): boolean {
  return isCommand(work) || work?.kind === 'timer' || work?.kind === 'budget'
}

export type Status = 'running' | 'waiting' | 'paused' | 'completed' | 'failed' | 'cancelled'

export function hasWorkUnder(state: State, path: Path): boolean {
  const child = state.scopes[path]
  if (child?.closing && !child.end) return true
  return openRunsUnder(state, path).some((run) => isWorking(run.work) || hasWorkUnder(state, run.path))
}

export function statusOf(state: State, scope: Scope): Status {
  if (scope.end) return scope.end.status
  if (scope.closing) return 'running'
  if (state.pause) return 'paused'
  return (scope.path === ROOT ? state.working > 0 || state.isQueued : hasWorkUnder(state, scope.path))
    ? 'running'
    : 'waiting'
}
