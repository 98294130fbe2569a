import Type, { type Static, type TSchema } from 'typebox'
import { isoTime } from './clock.js'
import { ERRORS, type ServiceError } from './errors.js'
import { type Page, Pagination } from './paging.js'
import { Choice, Strict, Time } from './shapes.js'

export const API_VERSION = '1.0.0'

const Meta = Strict({
  source: Type.String(),
  degraded: Type.Boolean(),
  execution_time_ms: Type.Number(),
  warnings: Type.Optional(Type.Array(Type.String())),
})

const RateLimit = Strict({
  allowed: Type.Boolean(),
  remaining: Type.Integer(),
  reset_time: Time,
  identifier: Type.String(),
})
export type RateLimit = Static<typeof RateLimit>

/** What every reply to one request says about the caller and the service. */
export interface Standing {
  rateLimit?: RateLimit
  isDegraded?: boolean
}

const BASE = {
  meta: Meta,
  timestamp: Time,
  request_id: Type.String(),
  operation_id: Type.String(),
  api_version: Type.String(),
  rate_limit: Type.Optional(RateLimit),
}
const Base = Strict(BASE)
type Base = Static<typeof Base>

export const ErrorEnvelope = Strict({
  type: Type.Literal('error'),
  success: Type.Literal(false),
  data: Type.Null(),
  error: Strict({
    code: Choice(Object.keys(ERRORS)),
    message: Type.String(),
    type: Type.String(),
    retryable: Type.Boolean(),
    retry_after_ms: Type.Optional(Type.Integer()),
    details: Type.Array(Strict({ path: Type.String({ description: 'A JSON pointer.' }), message: Type.String() })),
  }),
  error_id: Type.String({ description: 'Also in the log.' }),
  ...BASE,
})
export type ErrorEnvelope = Static<typeof ErrorEnvelope>

export function successSchema(data: TSchema): TSchema {
  return Strict({ type: Type.Literal('success'), success: Type.Literal(true), data, ...BASE })
}

export function paginatedSchema(row: TSchema): TSchema {
  const data = Type.Array(row)
  return Strict({ type: Type.Literal('paginated'), success: Type.Literal(true), data, pagination: Pagination, ...BASE })
}

export interface SuccessEnvelope<Data = unknown> extends Base {
  type: 'success'
  success: true
  data: Data
}

export interface PaginatedEnvelope<Row = unknown> extends Base {
  type: 'paginated'
  success: true
  data: Row[]
  pagination: Pagination
}

export interface StreamingEnvelope<Data = unknown> extends Base {
  type: 'streaming'
  success: true
  data: Data
  stream: { stream_id: string; chunk_number: number; is_final: boolean; status: 'active' | 'completed' }
}

export class ResponseEnvelopeBuilder {
  readonly #operationId: string
  readonly #startTime: number
  readonly #requestId: string
  readonly #standing: Standing

  constructor(operationId: string, startTime: number, requestId: string, standing: Standing = {}) {
    this.#standing = standing
    this.#operationId = operationId
    this.#startTime = startTime
    this.#requestId = requestId
  }

  createSuccessEnvelope<Data>(data: Data, warnings?: string[]): SuccessEnvelope<Data> {
    return { type: 'success', success: true, data, ...this.#base(warnings) }
  }

  createPaginatedEnvelope<Row>({ rows, pagination }: Page<Row>, warnings?: string[]): PaginatedEnvelope<Row> {
    return { type: 'paginated', success: true, data: rows, pagination, ...this.#base(warnings) }
  }

  createStreamingEnvelope<Data>(data: Data, chunkNumber: number, isFinal: boolean): StreamingEnvelope<Data> {
    const status = isFinal ? 'completed' : 'active'
    const stream = { stream_id: this.#requestId, chunk_number: chunkNumber, is_final: isFinal, status } as const
    return { type: 'streaming', success: true, data, stream, ...this.#base() }
  }

  createErrorEnvelope(
    { code, message, retryable, retryAfterMs, details }: ServiceError,
    errorId: string,
  ): ErrorEnvelope {
    const error = { code, message, type: ERRORS[code].type, retryable, retry_after_ms: retryAfterMs, details }
    return { type: 'error', success: false, data: null, error, error_id: errorId, ...this.#base() }
  }

  #base(warnings: string[] = []): Base {
    const now = Date.now()
    const { rateLimit, isDegraded: degraded = false } = this.#standing
    const meta = { source: 'stepgate', degraded, execution_time_ms: Math.max(now - this.#startTime, 0) }
    return {
      meta: warnings.length > 0 ? { ...meta, warnings } : meta,
      timestamp: isoTime(now),
      request_id: this.#requestId,
      operation_id: this.#operationId,
      api_version: API_VERSION,
      ...(rateLimit && { rate_limit: rateLimit }),
    }
  }
}
