// How a step or an execution ends other than by completing.
import { type Limits, nameLimit } from '../../kernel/limits.js'
import { priceTokens } from '../../models/usage.js'
import type { Changes } from './decision.js'
import type { TaskAnswer } from './inputs.js'
import { modelOf } from './models.js'
import { isOpen, type ItemFailure, nodeOf, openRunsUnder, type Run, type Scope, type State } from './state.js'
import type { Failure, Path } from './stored.js'

/** Ends all that a run has going: its task, its items, its judges, its child execution. */
function* abandon(state: State, run: Run): Changes {
  if (run.work?.kind === 'task') yield { type: 'task.closed', path: run.path, task: run.work.task }
  yield* cancelUnder(state, run.path)
  const child = state.scopes[run.path]
  if (child && !child.end) yield { type: 'execution.cancelled', path: run.path }
}

export function* cancel(state: State, run: Run): Changes {
  const { path, work } = run
  yield* abandon(state, run)
  if (work?.kind !== 'ask' || !work.reserved || run.heldFor) return yield { type: 'step.cancelled', path }
  // Under a budget, a call that is cut short has at least been read.
  const price = state.program.prices[modelOf(state, run, work.call)]
  yield { type: 'step.cancelled', path, usage: priceTokens(price, { input: work.reserved.inputTokens, output: 0 }) }
}

function* cancelUnder(state: State, parent: Path): Changes {
  for (const run of openRunsUnder(state, parent)) yield* cancel(state, run)
}

export function* fail(state: State, run: Run, cause: Failure): Changes {
  if (!isOpen(run)) return
  // What a person refused, or let lapse, must not be stepped over.
  const isRefusal = cause.kind === 'rejected' || cause.kind === 'expired'
  const failure: Failure = isRefusal ? { overrides: 'onError', ...cause } : cause
  yield* abandon(state, run)
  yield { type: 'step.failed', path: run.path, failure, isExcused: nodeOf(state, run).continues && !failure.overrides }
}

export function rejection({ by, comment }: TaskAnswer): Failure {
  return { kind: 'rejected', message: `Rejected by ${by}${comment ? `: ${comment}` : '.'}` }
}

/** Fails a loop with the error of one of its items or rounds. */
export function failLoop(state: State, run: Run, part: 'Item' | 'Round', { index, failure }: ItemFailure): Changes {
  return fail(state, run, { ...failure, message: `${part} ${index} failed. ${failure.message}` })
}

/** Without a `failure`, cancels it. */
export function* endScope(state: State, { path, end }: Scope, failure?: Failure): Changes {
  if (end) return
  yield* cancelUnder(state, path)
  yield failure ? { type: 'execution.failed', path, failure } : { type: 'execution.cancelled', path }
}

/** A limit on the execution as a whole: nothing excuses passing it, or the execution would go on past it. */
export function pastLimit(state: State, what: string, limit: keyof Limits): Failure {
  return { kind: 'limit_exceeded', message: `${what} ${nameLimit(state.limits, limit)}.`, overrides: 'everything' }
}
