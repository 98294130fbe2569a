export const ALWAYS_RETRIED = ['rate_limit', 'unavailable', 'network'] as const
export const RETRIED_BY_DEFAULT = ['timeout', 'validation_error'] as const
const RETRIED_ON_REQUEST = ['tool_error', 'truncated'] as const
const NEVER_RETRIED = [
  'auth',
  'bad_request',
  'quota',
  'refused',
  'template_error',
  'gate_failed',
  'rejected',
  'expired',
  'child_failed',
  'limit_exceeded',
  'crashed',
  'aborted',
] as const

export const RETRYABLE_KINDS = [...ALWAYS_RETRIED, ...RETRIED_BY_DEFAULT, ...RETRIED_ON_REQUEST] as const
export const FAULT_KINDS = [...RETRYABLE_KINDS, ...NEVER_RETRIED] as const
export type FaultKind = (typeof FAULT_KINDS)[number]

/** A peer that asks for a longer wait has run out of its quota. */
export const LONGEST_ASKED_DELAY_MS = 3_600_000

export interface FaultDetails {
  /** The other side's own words, which the `desktop` runtime is spared. */
  raw?: string
  /** How long the other side asked us to stay away. */
  retryAfterMs?: number
  /** No connection could be made, so the failure is that of all the peer's models. */
  isUnreachable?: boolean
  /** The call was refused or never arrived, so there is nothing to undo. */
  hadNoEffect?: boolean
  /** The call was lost with another, whose failure has been counted. */
  isCollateral?: boolean
  /** What the failure does to the step's retries, when it does not use up one: it is `free`, or it ends them. */
  cost?: 'free' | 'final'
  /** The limit that was passed is one of time, not of size. */
  tooSlow?: boolean
  /** The variable that a template could not use. */
  variable?: string
  /** The values that a comparison could not use. */
  operands?: unknown[]
  /** What is wrong among the items of the list that is the operand. */
  flaw?: string
  /** The operand, or one of its items, was null where 0 would not do. */
  isNull?: boolean
}

/** Why a piece of work failed: a render, a check, or a call to the outside. */
export class Fault extends Error {
  readonly kind: FaultKind
  readonly details: FaultDetails

  constructor(kind: FaultKind, message: string, details: FaultDetails = {}) {
    super(message)
    this.kind = kind
    this.details = details
  }

  get fullMessage(): string {
    return this.details.raw ? `${this.message} It said: ${this.details.raw}` : this.message
  }
}

export function isTransient(kind: FaultKind): boolean {
  return kind === 'timeout' || ALWAYS_RETRIED.some((each) => each === kind)
}

/** Whether a call that was sent, and failed in this way, may have had its effect all the same. */
export function mayHaveArrived(kind: FaultKind): boolean {
  return isTransient(kind) && kind !== 'rate_limit'
}

/** The kind of an HTTP status that is not a success. */
export function kindOfStatus(status: number): FaultKind {
  if (status === 429) return 'rate_limit'
  if (status === 401 || status === 403) return 'auth'
  return status === 408 || status >= 500 ? 'unavailable' : 'bad_request'
}

/** Whether a status that is not a success says that the request was not acted on. Other server errors leave it open. */
export function isRefusal(status: number): boolean {
  return status < 500 || status === 501 || status === 503
}
