import type { ErrorCode, ErrorEnvelope, Problem } from './envelopes.js'

/** The service answered with an error envelope. */
export class StepgateError extends Error {
  override readonly name = 'StepgateError'
  readonly status: number
  readonly code: ErrorCode
  readonly retryable: boolean
  readonly details: Problem[]
  readonly envelope: ErrorEnvelope

  constructor(status: number, envelope: ErrorEnvelope) {
    super(envelope.error.message)
    this.status = status
    this.code = envelope.error.code
    this.retryable = envelope.error.retryable
    this.details = envelope.error.details ?? []
    this.envelope = envelope
  }
}

/** No envelope came back: the service is not there, the connection broke, or something else answered. */
export class ConnectionError extends Error {
  override readonly name = 'ConnectionError'
  /** Of the reply, if there was one, as from a gateway. */
  readonly status?: number
  /** The request is known not to have reached anyone. */
  readonly wasRefused: boolean

  constructor(baseUrl: string, cause: unknown, status?: number) {
    let root = Object(cause) as { cause?: unknown; code?: string; message?: string }
    while (root.cause) root = root.cause
    const reason =
      status === undefined ? root.message || root.code : `What is there answered ${status}, with no envelope`
    super(`No Stepgate service answered at ${baseUrl}. ${reason}.`, { cause })
    this.status = status
    this.wasRefused = root.code === 'ECONNREFUSED'
  }
}
