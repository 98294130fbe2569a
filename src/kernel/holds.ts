// What the engine and the queue of outside calls tell each other about a call that may have to wait.
import type { FaultKind } from './faults.js'

export const HOLDS = ['rate_limit', 'breaker', 'queue'] as const
/** Why a call has not been sent. */
export type Hold = (typeof HOLDS)[number]

/**
 * What a call waits for. Any call waits for a free slot.
 * - `nothing`: its step has another model to try.
 * - `pace`: a rate limit, but no open breaker.
 * - `cooldown`: an open breaker too, until the models before it in its step's list are worth another look.
 * - `recovery`: an open breaker too, for all of `breaker.patience`.
 */
export type Patience = 'nothing' | 'pace' | 'cooldown' | 'recovery'

export interface Standing {
  patience: Patience
  /** The workflow goes on without the step, so an open breaker ends it, and no retry waits for the cooldown. */
  isExcused?: boolean
  /** Since when this attempt has waited for a breaker, and since when 429s have used up none of its retries. */
  brokenSince?: number
  refusedSince?: number
  /** How the call before this one ended, if the step has made one that failed. */
  lastFailure?: { at: number; kind: FaultKind }
}
