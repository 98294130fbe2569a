// What an execution does between the moment that its ending is settled and its end. It lets the calls with an `undo`
// finish, undoes its steps one at a time, and runs its `finally` steps.
import { at } from '../../workflows/graph.js'
import type { Changes } from './decision.js'
import { end, fail } from './failing.js'
import type { Outcome } from './inputs.js'
import { type ScopeWithLedger, scopesThatUndo } from './ledger.js'
import { partPath } from './parts.js'
import { flowOf, isPlaced, nodeOf, openRunsUnder, pathOf, type Run, runAt, scopeAt, type State } from './state.js'
import type { Ending, Path } from './stored.js'

type ClosingScope = ScopeWithLedger & { closing: Ending }

const isClosing = (scope: ScopeWithLedger): scope is ClosingScope => scope.closing !== undefined && !scope.end
const isUndoing = ({ closing }: ClosingScope): boolean => closing.status !== 'completed'

/** Whether nothing follows from the run's result: its execution is closing, or its step only waits for it to end. */
export function isWindingDown(state: State, run: Run): boolean {
  if (state.runs[run.parent]?.work?.kind === 'draining') return true
  return isPlaced(run) && scopeAt(state, run.scope).closing !== undefined
}

/** Whether the run is a call that is left to finish only so that it can be undone. */
export function isLingering(state: State, run: Run): boolean {
  return nodeOf(state, run).undo !== undefined && isWindingDown(state, run)
}

/** Settles a lingering call with its outcome, which is neither retried nor judged. */
export function* takeLastOutcome(state: State, run: Run, outcome: Outcome): Changes {
  const { path } = run
  if (outcome.kind === 'failed') return yield* fail(state, run, outcome.failure)
  if (outcome.kind !== 'answered') return
  const { result, response } = outcome
  yield { type: 'step.answered', path, result, response }
  yield nodeOf(state, run).gates.length > 0
    ? { type: 'step.cancelled', path }
    : { type: 'step.completed', path, result }
}

function hasOnlyFinalsLeft(state: State, scope: ClosingScope): boolean {
  const { busy, debts } = scope.ledger
  return busy === 0 && !(isUndoing(scope) && debts.length > 0) && openRunsUnder(state, scope.path).length === 0
}

/** Takes the next step in closing the execution at `path` or one above it, if anything is closing and may go on. */
export function* goOnClosing(state: State, path: Path): Changes {
  const closing = scopesThatUndo(state, path).filter(isClosing)
  const nearlyOver = closing.find((scope) => hasOnlyFinalsLeft(state, scope))
  if (nearlyOver) {
    const { finals, places } = flowOf(state, nearlyOver)
    const position = finals[nearlyOver.ledger.finalsBegun]
    if (position === undefined) yield end(nearlyOver.path, nearlyOver.closing)
    else yield { type: 'step.opened', path: pathOf(nearlyOver, at(places, position)) }
    return
  }
  // The outermost execution picks the next undo, so that its children's steps are ordered among its own.
  const { busy, debts } = closing.findLast(isUndoing)?.ledger ?? {}
  const latest = busy === 0 ? debts?.at(-1) : undefined
  if (latest === undefined) return
  if (runAt(state, latest).debt?.result === undefined) yield { type: 'undo.unknown', path: latest }
  else yield { type: 'step.opened', path: partPath(latest, 'undo') }
}
