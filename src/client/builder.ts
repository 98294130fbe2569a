import {
  API_VERSION,
  type BaseResponseEnvelope,
  ErrorCode,
  type ErrorEnvelope,
  type PaginatedEnvelope,
  type Pagination,
  type Problem,
  type RateLimit,
  type ResponseMeta,
  type StreamingEnvelope,
  type SuccessEnvelope,
} from './envelopes.js'
import { randomId } from './ids.js'

/** What every reply to one request says about it, its caller and the service. */
export interface ReplyContext {
  /** A random one by default. */
  requestId?: string
  rateLimit?: RateLimit
  isDegraded?: boolean
}

export class ResponseEnvelopeBuilder {
  #operationId: string
  readonly #startTime: number
  readonly #requestId: string
  readonly #context: ReplyContext

  constructor(operationId: string, startTime: number, context: ReplyContext) {
    this.#operationId = operationId
    this.#startTime = startTime
    this.#requestId = context.requestId ?? randomId('req')
    this.#context = context
  }

  setOperationId(operationId: string): this {
    this.#operationId = operationId
    return this
  }

  createSuccessEnvelope<Data>(data: Data, meta?: Partial<ResponseMeta>, message?: string): SuccessEnvelope<Data> {
    return { type: 'success', success: true, data, ...(message !== undefined && { message }), ...this.#base(meta) }
  }

  createPaginatedEnvelope<Row>(
    rows: Row[],
    pagination: Pagination,
    meta?: Partial<ResponseMeta>,
  ): PaginatedEnvelope<Row> {
    return { type: 'paginated', success: true, data: rows, pagination, ...this.#base(meta) }
  }

  createStreamingEnvelope<Data>(
    data: Data,
    chunkNumber: number,
    isFinal: boolean,
    status: StreamingEnvelope['stream']['status'] = isFinal ? 'completed' : 'active',
  ): StreamingEnvelope<Data> {
    const stream = { stream_id: this.#requestId, chunk_number: chunkNumber, is_final: isFinal, status }
    return { type: 'streaming', success: true, data, stream, ...this.#base() }
  }

  createErrorEnvelope<Details = Problem[]>(
    code: ErrorCode,
    message: string,
    type = 'Error',
    details?: Details,
    retryable = false,
    retryAfterMs?: number,
  ): ErrorEnvelope<Details> {
    const delay = retryAfterMs !== undefined && { retry_after_ms: retryAfterMs }
    const error = { code, message, type, retryable, ...delay, details }
    return { type: 'error', success: false, data: null, error, error_id: randomId('err'), ...this.#base() }
  }

  /** Takes the message, and never the stack. */
  createServerError({ message }: Error): ErrorEnvelope {
    return this.createErrorEnvelope(ErrorCode.INTERNAL_SERVER_ERROR, message, 'ServerError')
  }

  #base({ warnings, ...given }: Partial<ResponseMeta> = {}): Omit<BaseResponseEnvelope, 'data'> {
    const now = Date.now()
    const { rateLimit, isDegraded: degraded = false } = this.#context
    const meta = { source: 'stepgate', degraded, execution_time_ms: Math.max(now - this.#startTime, 0), ...given }
    return {
      meta: warnings?.length ? { ...meta, warnings } : meta,
      timestamp: new Date(now).toISOString(),
      request_id: this.#requestId,
      operation_id: this.#operationId,
      api_version: API_VERSION,
      ...(rateLimit && { rate_limit: rateLimit }),
    }
  }
}

/** `startTime` is when the work began, as `Date.now()` gives it. */
export function createResponseEnvelopeBuilder(
  operationId: string,
  startTime: number = Date.now(),
  context: ReplyContext = {},
): ResponseEnvelopeBuilder {
  return new ResponseEnvelopeBuilder(operationId, startTime, context)
}
