// How a step or an execution ends other than by completing.
import { type Limits, nameLimit } from '../../kernel/limits.js'
import { priceTokens } from '../../models/usage.js'
import { type Changes, order } from './decision.js'
import type { TaskAnswer } from './inputs.js'
import { modelOf } from './models.js'
import {
  flowOf,
  isClosingStep,
  isOpen,
  type ItemFailure,
  nodeOf,
  openPathsOf,
  openRunsUnder,
  ROOT,
  type Run,
  runAt,
  type Scope,
  scopeAt,
  type State,
} from './state.js'
import type { Change, Ending, Failure, Path } from './stored.js'

export const CANCELLED: Ending = { status: 'cancelled' }

function* closeTask({ path, work }: Run): Changes {
  if (work?.kind === 'task') yield { type: 'task.closed', path, task: work.task }
}

/** Settles a run that has nothing left beneath it. Without a `failure`, it is cancelled. */
function* settle(state: State, run: Run, failure?: Failure): Changes {
  const { path, work } = run
  const node = nodeOf(state, run)
  const child = state.scopes[path]?.end
  // A child that completed has had its effects, so the step's own undo needs its result.
  if (child?.status === 'completed' && node.undo !== undefined && !run.debt)
    yield { type: 'step.answered', path, result: child.result ?? null }
  if (failure) {
    const isExcused = (node.continues && !failure.overrides) || isClosingStep(state, run)
    return yield { type: 'step.failed', path, failure, isExcused }
  }
  if (work?.kind !== 'ask' || !work.reserved || run.heldFor) return yield { type: 'step.cancelled', path }
  // Under a budget, a call that is cut short has at least been read.
  const price = state.program.prices[modelOf(state, run, work.call)]
  yield { type: 'step.cancelled', path, usage: priceTokens(price, { input: work.reserved.inputTokens, output: 0 }) }
}

function hasAnythingUnder(state: State, { path, loop }: Run): boolean {
  const child = state.scopes[path]
  // A loop's count spares listing its items each time that one settles.
  return (child && !child.end) || (loop?.active ?? 0) > 0 || openRunsUnder(state, path).length > 0
}

/** Ends the run and all that it has going: its task, its parts, its child. It waits for those that must finish. */
function* stop(state: State, run: Run, failure?: Failure): Changes {
  if (run.work?.kind === 'draining') return
  yield* closeTask(run)
  const child = state.scopes[run.path]
  yield* child && !child.end ? endScope(state, child, CANCELLED) : cancelUnder(state, run.path)
  if (hasAnythingUnder(state, run)) yield order(run, { kind: 'draining', failure })
  else yield* settle(state, run, failure)
}

/** Settles a draining run, once the last thing beneath it has ended. */
export function* drain(state: State, run: Run | undefined): Changes {
  if (run?.work?.kind === 'draining' && !hasAnythingUnder(state, run)) yield* settle(state, run, run.work.failure)
}

/** A call with an `undo` is not cut off once it is on its way, since only its answer says what to undo. */
function mustFinish(state: State, run: Run): boolean {
  const isCalling = run.work?.kind === 'request' && !run.heldFor
  return (isCalling && nodeOf(state, run).undo !== undefined) || isClosingStep(state, run)
}

export function* cancel(state: State, run: Run): Changes {
  if (!mustFinish(state, run)) yield* stop(state, run)
}

function* cancelUnder(state: State, parent: Path): Changes {
  for (const run of openRunsUnder(state, parent)) yield* cancel(state, run)
}

export function* fail(state: State, run: Run, cause: Failure): Changes {
  // What a person refused, or let lapse, must not be stepped over.
  const isRefusal = cause.kind === 'rejected' || cause.kind === 'expired'
  if (isOpen(run)) yield* stop(state, run, isRefusal ? { overrides: 'onError', ...cause } : cause)
}

export function rejection({ by, comment }: TaskAnswer): Failure {
  return { kind: 'rejected', message: `Rejected by ${by}${comment ? `: ${comment}` : '.'}` }
}

/** Fails a loop with the error of one of its items or rounds. */
export function failLoop(state: State, run: Run, part: 'Item' | 'Round', { index, failure }: ItemFailure): Changes {
  return fail(state, run, { ...failure, message: `${part} ${index} failed. ${failure.message}` })
}

export function end(path: Path, { status, result = null, response, failure }: Ending): Change {
  if (status === 'completed') return { type: 'execution.completed', path, result, response }
  return failure ? { type: 'execution.failed', path, failure } : { type: 'execution.cancelled', path }
}

/** Ends an execution, or hands it to closing.ts if it has calls to wait for, undos or `finally` steps. */
export function* endScope(state: State, scope: Scope, ending: Ending): Changes {
  const { path, ledger } = scope
  if (scope.end ?? scope.closing) return
  yield* cancelUnder(state, path)
  const mustClose =
    ledger &&
    (flowOf(state, scope).finals.length > 0 ||
      openRunsUnder(state, path).length > 0 ||
      (ending.status !== 'completed' && ledger.debts.length > 0))
  yield mustClose ? { type: 'execution.closing', path, ending } : end(path, ending)
}

/** Ends the root and all in it at once, with nothing more undone. What was already closing keeps its ending. */
export function* abort(state: State): Changes {
  const innermostFirst = openPathsOf(state).sort((a, b) => b.length - a.length)
  for (const path of innermostFirst) {
    const [run, child] = [runAt(state, path), state.scopes[path]]
    yield* closeTask(run)
    if (child && !child.end) yield end(path, child.closing ?? CANCELLED)
    yield* settle(state, run, run.work?.kind === 'draining' ? run.work.failure : undefined)
  }
  yield end(ROOT, scopeAt(state, ROOT).closing ?? CANCELLED)
}

/** A limit on the execution as a whole: nothing excuses passing it, or the execution would go on past it. */
export function pastLimit(state: State, what: string, limit: keyof Limits): Failure {
  return { kind: 'limit_exceeded', message: `${what} ${nameLimit(state.limits, limit)}.`, overrides: 'everything' }
}
