import { isTransient, LONGEST_ASKED_DELAY_MS } from '../../kernel/faults.js'
import { isInternal, type Retry } from '../../workflows/program.js'
import { type Changes, type Decision, order } from './decision.js'
import { fail, pastLimit } from './failing.js'
import type { Failed } from './inputs.js'
import { countsFor, isPaused, nodeOf, type Run } from './state.js'
import type { Failure } from './stored.js'

const LONGEST_BACKOFF_MS = 60_000
const GROWTH = { exponential: (used: number) => 2 ** used, linear: (used: number) => used + 1, fixed: () => 1 }

export function backoffMs({ retryDelay, backoffStrategy }: Retry, retriesUsed: number, random: number): number {
  return Math.min(
    Math.ceil(retryDelay * GROWTH[backoffStrategy](Math.min(retriesUsed, 30)) * (1 + random / 4)),
    LONGEST_BACKOFF_MS,
  )
}

/** Begins a later attempt: a retry, a repair, or a gate step's new verdict. A pause holds it back, as it does a new step. */
export function* attemptAgain({ state }: Decision, run: Run): Changes {
  if (isPaused(state, run)) return yield order(run, { kind: 'resume' })
  if (countsFor(state, run).stepRuns >= state.limits.stepRuns && !isInternal(nodeOf(state, run))) {
    return yield* fail(state, run, pastLimit(state, 'The step runs reached', 'stepRuns'))
  }
  yield { type: 'attempt.started', path: run.path }
}

export function* attemptAfter(decision: Decision, run: Run, delayMs: number): Changes {
  if (delayMs > 0) yield order(run, { kind: 'timer', until: decision.now + delayMs, next: 'attempt' })
  else yield* attemptAgain(decision, run)
}

function asQuotaIfTooLong({ failure, retryAfterMs = 0 }: Failed): Failure {
  if (retryAfterMs <= LONGEST_ASKED_DELAY_MS || !isTransient(failure.kind)) return failure
  return {
    kind: 'quota',
    message: `${failure.message} It asked for a wait of ${Math.round(retryAfterMs / 60_000)} minutes.`,
  }
}

export function* retryOrFail(decision: Decision, run: Run, failed: Failed, firstModel?: number): Changes {
  const { state, random } = decision
  const { path } = run
  const { retry } = nodeOf(state, run)
  const { answer, hints, retryAfterMs = 0 } = failed
  const failure = asQuotaIfTooLong(failed)
  yield { type: 'attempt.failed', path, failure, answer }
  if (failed.cost === 'final' || run.retriesUsed >= retry.maxRetries || !retry.kinds.includes(failure.kind))
    return yield* fail(state, run, failure)

  const delayMs = Math.max(backoffMs(retry, run.retriesUsed, random), retryAfterMs)
  const rejection = hints && { answer: answer ?? null, cause: 'schema' as const, hints }
  yield { type: 'step.retrying', path, failure, delayMs, rejection, firstModel }
  yield* attemptAfter(decision, run, delayMs)
}
