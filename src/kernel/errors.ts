import { plural } from './wording.js'

/** Every error that the service answers with. A test holds this table against `docs/api.md`. */
export const ERRORS = {
  VALIDATION_FAILED: { statuses: [400], type: 'ValidationError', retryable: false },
  INVALID_FORMAT: { statuses: [400, 415], type: 'ValidationError', retryable: false },
  INVALID_INPUT: { statuses: [413], type: 'ValidationError', retryable: false },
  UNAUTHORIZED: { statuses: [401], type: 'AuthenticationError', retryable: false },
  INVALID_API_KEY: { statuses: [401], type: 'AuthenticationError', retryable: false },
  INSUFFICIENT_PERMISSIONS: { statuses: [403], type: 'AuthorizationError', retryable: false },
  FORBIDDEN: { statuses: [403], type: 'AuthorizationError', retryable: false },
  NOT_FOUND: { statuses: [404], type: 'NotFoundError', retryable: false },
  ALREADY_EXISTS: { statuses: [409], type: 'ConflictError', retryable: false },
  CONFLICT: { statuses: [409], type: 'ConflictError', retryable: false },
  INVALID_OPERATION: { statuses: [409], type: 'ConflictError', retryable: false },
  PROCESSING_FAILED: { statuses: [422], type: 'ProcessingError', retryable: false },
  RATE_LIMIT_EXCEEDED: { statuses: [429], type: 'RateLimitError', retryable: true },
  INTERNAL_SERVER_ERROR: { statuses: [500], type: 'ServerError', retryable: false },
  EXTERNAL_SERVICE_ERROR: { statuses: [502], type: 'ExternalServiceError', retryable: true },
  DATABASE_ERROR: { statuses: [503], type: 'ServerError', retryable: true },
  UNAVAILABLE: { statuses: [503], type: 'ServerError', retryable: true },
  TIMEOUT: { statuses: [504], type: 'ExternalServiceError', retryable: true },
} as const

export type ErrorCode = keyof typeof ERRORS

export interface Problem {
  /** A JSON pointer into what was sent. */
  path: string
  message: string
  /**
   * Set on a definition's problem that does not keep it from running. A `warning` refuses nothing, and `refusedIfNew`
   * spares what is already stored. No reply shows this key.
   */
  caveat?: 'warning' | 'refusedIfNew'
}

export const MOST_PROBLEMS = 100

interface ErrorOptions {
  details?: Problem[]
  /** For a code with several statuses; the first is the default. */
  status?: number
  retryable?: boolean
  /** How long to stay away. A 503 asks for a second by default. */
  retryAfterMs?: number
  cause?: unknown
}

/** A refusal that is meant for the caller to read. Any other error is reported as an internal one. */
export class ServiceError extends Error {
  readonly code: ErrorCode
  readonly status: number
  readonly retryable: boolean
  readonly retryAfterMs?: number
  readonly details: Problem[]

  constructor(code: ErrorCode, message: string, options: ErrorOptions = {}) {
    super(message, { cause: options.cause })
    this.code = code
    this.status = options.status ?? ERRORS[code].statuses[0]
    this.retryable = options.retryable ?? ERRORS[code].retryable
    this.retryAfterMs = options.retryAfterMs ?? (this.status === 503 ? 1000 : undefined)
    this.details = options.details?.slice(0, MOST_PROBLEMS) ?? []
  }
}

/** The database cannot be written now, whatever is written. */
export class StorageFailure extends ServiceError {}

/** What keeps the service from starting, in words for its operator. */
export class StartupError extends Error {}
export class DatabaseInUse extends StartupError {}
export class PortInUse extends StartupError {}

export function toReportable(error: unknown): ServiceError {
  if (error instanceof ServiceError) return error
  return new ServiceError(
    'INTERNAL_SERVER_ERROR',
    'Something went wrong in Stepgate itself. Its log has the details, under this `error_id`.',
    { cause: error },
  )
}

export function describeProblem({ path, message }: Problem): string {
  return path ? `${path}: ${message}` : message
}

export function invalid(problems: Problem[], code: ErrorCode = 'VALIDATION_FAILED'): ServiceError {
  const [first = '', ...others] = problems.map(describeProblem)
  const more = others.length > 0 ? ` (and ${plural(others.length, 'more problem')})` : ''
  return new ServiceError(code, first + more, { details: problems })
}

/** The database could not be reached or written, so the same call may succeed later. */
export function isOutage(error: unknown): boolean {
  return error instanceof StorageFailure || (error instanceof ServiceError && error.code === 'DATABASE_ERROR')
}

export function refuseIfAny(problems: Problem[]): void {
  if (problems.length > 0) throw invalid(problems)
}

export function under(prefix: string, problems: Problem[]): Problem[] {
  return problems.map(({ path, message, caveat }) => ({ path: prefix + path, message, ...(caveat && { caveat }) }))
}

export function withoutCaveat({ path, message }: Problem): Problem {
  return { path, message }
}

/** Those of a new definition's problems that refuse it. */
export function refusalsAmong(problems: Problem[]): Problem[] {
  return problems.filter(({ caveat }) => caveat !== 'warning').map(withoutCaveat)
}

export function stopping(): ServiceError {
  return new ServiceError('UNAVAILABLE', 'The service is stopping. Try again shortly.')
}
