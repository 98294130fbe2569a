// How long a step's call may be held, and what becomes of a failure that uses up no retry.
import type { Patience, Standing } from '../../kernel/holds.js'
import type { Failed } from './inputs.js'
import { askingOf } from './models.js'
import { nodeOf, type Run, runAt, type State } from './state.js'
import type { Change, ModelCall } from './stored.js'

const isExcused = (state: State, run: Run): boolean =>
  nodeOf(state, run.part === 'judge' || run.part === 'check' ? runAt(state, run.parent) : run).continues

/** An undo or a `finally` step must still be done when the caller has had its answer. */
const failsFast = (state: State, run: Run): boolean =>
  isExcused(state, run) || (state.setup.failsFast === true && run.closing === undefined)

function patienceOf(state: State, run: Run, call: ModelCall | undefined): Patience {
  const modelCount = call ? askingOf(state, run).models.length : 1
  if (call && call.tried + 1 < modelCount) return 'nothing'
  // A step that is excused or has no retries is meant to fail, and not to wait for a breaker.
  if (failsFast(state, run) || nodeOf(state, run).retry.maxRetries === 0 || call?.isSpent) return 'pace'
  return modelCount > 1 ? 'cooldown' : 'recovery'
}

export function standingOf(state: State, run: Run, call?: ModelCall): Standing {
  const { brokenSince, refusedSince, lastFailure } = run
  return {
    patience: patienceOf(state, run, call),
    isExcused: failsFast(state, run),
    brokenSince,
    refusedSince,
    lastFailure,
  }
}

/** A probe that timed out may have had its effect, so it is not made again for a step that retries no timeout. */
export function costsNoRetry(state: State, run: Run, { cost, failure: { kind } }: Failed): boolean {
  return cost === 'free' && (kind !== 'timeout' || nodeOf(state, run).retry.kinds.includes(kind))
}

export function defer({ path }: Run, { failure }: Failed): Change {
  return { type: 'work.deferred', path, failure }
}
