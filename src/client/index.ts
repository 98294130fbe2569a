// `stepgate/client`. It loads nothing of the server, and runs in browsers too.
export { createResponseEnvelopeBuilder, type ReplyContext, type ResponseEnvelopeBuilder } from './builder.js'
export {
  type ChatEvent,
  type ChatMessage,
  type Client,
  createClient,
  type ExecutionEvent,
  type Input,
  type OperationName,
  type Output,
  type Pages,
  type Step,
  type Task,
} from './client.js'
export {
  type BaseResponseEnvelope,
  ErrorCode,
  type ErrorEnvelope,
  type PaginatedEnvelope,
  type Pagination,
  type Problem,
  type RateLimit,
  type ResponseEnvelope,
  type ResponseMeta,
  type StreamingEnvelope,
  type SuccessEnvelope,
} from './envelopes.js'
export { ConnectionError, StepgateError } from './errors.js'
export type { Envelope, Execution, ExecutionSummary, Gate, Prompt, ResponseSchema, Workflow } from './generated.js'
export {
  createResponseMatcher,
  isErrorEnvelope,
  isPaginatedEnvelope,
  isStreamingEnvelope,
  isSuccessEnvelope,
  type ResponseMatcher,
} from './guards.js'
export type { CallOptions, ClientOptions } from './requests.js'
export { validateEnvelope, validateOperationResponseOrThrow } from './validator.js'
