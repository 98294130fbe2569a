import type {
  ErrorEnvelope,
  PaginatedEnvelope,
  ResponseEnvelope,
  StreamingEnvelope,
  SuccessEnvelope,
} from './envelopes.js'

function isOfType(value: unknown, type: ResponseEnvelope['type'], part: string): boolean {
  const envelope = Object(value) as Record<string, unknown>
  return envelope.type === type && envelope.success === (type !== 'error') && envelope[part] !== undefined
}

export function isSuccessEnvelope<Data = unknown>(value: unknown): value is SuccessEnvelope<Data> {
  return isOfType(value, 'success', 'data')
}

export function isErrorEnvelope(value: unknown): value is ErrorEnvelope {
  return isOfType(value, 'error', 'error')
}

export function isPaginatedEnvelope<Row = unknown>(value: unknown): value is PaginatedEnvelope<Row> {
  return isOfType(value, 'paginated', 'pagination')
}

export function isStreamingEnvelope<Data = unknown>(value: unknown): value is StreamingEnvelope<Data> {
  return isOfType(value, 'streaming', 'stream')
}

/** The first handler that fits runs, and `otherwise` gives its result. */
export interface ResponseMatcher<Data, Result = never> {
  onSuccess<More>(handle: (data: Data, envelope: SuccessEnvelope<Data>) => More): ResponseMatcher<Data, Result | More>
  onError<More>(
    handle: (error: ErrorEnvelope['error'], envelope: ErrorEnvelope) => More,
  ): ResponseMatcher<Data, Result | More>
  onPaginated<More>(handle: (page: PaginatedEnvelope<Data>) => More): ResponseMatcher<Data, Result | More>
  onStreaming<More>(handle: (chunk: StreamingEnvelope<Data>) => More): ResponseMatcher<Data, Result | More>
  otherwise<More>(handle: (value: unknown) => More): Result | More
}

function matching<Data, Result>(value: unknown, chosen?: () => Result): ResponseMatcher<Data, Result> {
  const or = <More>(handle: (() => More) | undefined) => matching<Data, Result | More>(value, chosen ?? handle)
  return {
    onSuccess: (handle) => or(isSuccessEnvelope<Data>(value) ? () => handle(value.data, value) : undefined),
    onError: (handle) => or(isErrorEnvelope(value) ? () => handle(value.error, value) : undefined),
    onPaginated: (handle) => or(isPaginatedEnvelope<Data>(value) ? () => handle(value) : undefined),
    onStreaming: (handle) => or(isStreamingEnvelope<Data>(value) ? () => handle(value) : undefined),
    otherwise: (handle) => (chosen ? chosen() : handle(value)),
  }
}

export function createResponseMatcher<Data>(envelope: ResponseEnvelope<Data>): ResponseMatcher<Data>
export function createResponseMatcher<Data = unknown>(envelope: unknown): ResponseMatcher<Data>
export function createResponseMatcher(envelope: unknown): ResponseMatcher<unknown> {
  return matching(envelope)
}
