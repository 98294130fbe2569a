// The response envelope, in which every reply comes. A field marked as unsent is there for envelopes of your own.
export const API_VERSION = '1.0.0'

export const ErrorCode = {
  VALIDATION_FAILED: 'VALIDATION_FAILED',
  INVALID_INPUT: 'INVALID_INPUT',
  MISSING_REQUIRED_FIELD: 'MISSING_REQUIRED_FIELD',
  INVALID_FORMAT: 'INVALID_FORMAT',
  UNAUTHORIZED: 'UNAUTHORIZED',
  FORBIDDEN: 'FORBIDDEN',
  INVALID_API_KEY: 'INVALID_API_KEY',
  INSUFFICIENT_PERMISSIONS: 'INSUFFICIENT_PERMISSIONS',
  RATE_LIMIT_EXCEEDED: 'RATE_LIMIT_EXCEEDED',
  QUOTA_EXCEEDED: 'QUOTA_EXCEEDED',
  NOT_FOUND: 'NOT_FOUND',
  ALREADY_EXISTS: 'ALREADY_EXISTS',
  CONFLICT: 'CONFLICT',
  INTERNAL_SERVER_ERROR: 'INTERNAL_SERVER_ERROR',
  DATABASE_ERROR: 'DATABASE_ERROR',
  EXTERNAL_SERVICE_ERROR: 'EXTERNAL_SERVICE_ERROR',
  TIMEOUT: 'TIMEOUT',
  UNAVAILABLE: 'UNAVAILABLE',
  PROCESSING_FAILED: 'PROCESSING_FAILED',
  STORAGE_LIMIT_EXCEEDED: 'STORAGE_LIMIT_EXCEEDED',
  INVALID_OPERATION: 'INVALID_OPERATION',
} as const
export type ErrorCode = (typeof ErrorCode)[keyof typeof ErrorCode]

export interface ResponseMeta {
  source: string
  /** A part of the service is ailing. `GET /status` says which. */
  degraded: boolean
  execution_time_ms: number
  warnings?: string[]
}

export interface RateLimit {
  allowed: boolean
  remaining: number
  reset_time: string
  identifier: string
}

export interface BaseResponseEnvelope<Data = unknown> {
  data: Data
  meta: ResponseMeta
  timestamp: string
  request_id: string
  operation_id?: string
  api_version: string
  rate_limit?: RateLimit
}

export interface SuccessEnvelope<Data = unknown> extends BaseResponseEnvelope<Data> {
  type: 'success'
  success: true
  message?: string
}

/** What is wrong with a part of a request. `path` is a JSON pointer to it. */
export interface Problem {
  path: string
  message: string
}

export interface ErrorEnvelope<Details = Problem[]> extends BaseResponseEnvelope<null> {
  type: 'error'
  success: false
  error: {
    code: ErrorCode
    message: string
    type: string
    /** Unsent. */
    stack?: string
    details?: Details
    retryable: boolean
    retry_after_ms?: number
  }
  /** Also in the service's log. */
  error_id: string
}

export interface Pagination {
  page: number
  per_page: number
  total: number
  total_pages: number
  has_next: boolean
  has_prev: boolean
  next_cursor?: string
  /** Unsent. */
  prev_cursor?: string
}

export interface PaginatedEnvelope<Row = unknown> extends BaseResponseEnvelope<Row[]> {
  type: 'paginated'
  success: true
  pagination: Pagination
  /** Unsent. */
  summary?: Record<string, unknown>
}

export const STREAM_STATUSES = ['active', 'completed', 'error', 'timeout'] as const

export interface StreamingEnvelope<Data = unknown> extends BaseResponseEnvelope<Data> {
  type: 'streaming'
  success: true
  stream: {
    stream_id: string
    chunk_number: number
    /** Unsent. */
    total_chunks?: number
    is_final: boolean
    status: (typeof STREAM_STATUSES)[number]
  }
  /** Unsent. `progress` is from 0 to 1. */
  stream_metadata?: { content_type?: string; estimated_size_bytes?: number; progress?: number }
}

export type ResponseEnvelope<Data = unknown> =
  SuccessEnvelope<Data> | ErrorEnvelope | PaginatedEnvelope<Data> | StreamingEnvelope<Data>
