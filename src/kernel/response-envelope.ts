// The response envelope's schemas. Its types and its builder are the client library's.
import Type, { type TSchema } from 'typebox'
import type { ReplyContext, ResponseEnvelopeBuilder } from '../client/builder.js'
import type * as Envelopes from '../client/envelopes.js'
import { ERRORS, type ServiceError } from './errors.js'
import type { Reply } from './operation.js'
import { Pagination } from './paging.js'
import { Choice, Strict, Time } from './shapes.js'
import { defineComponent } from './validation.js'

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

/** What every reply to one request says about the caller and the service. */
export type CallerContext = Omit<ReplyContext, 'requestId'>

const BASE = {
  meta: Type.Ref(defineComponent('ResponseMeta', Meta)),
  timestamp: Time,
  request_id: Type.String(),
  operation_id: Type.String(),
  api_version: Type.String(),
  rate_limit: Type.Optional(Type.Ref(defineComponent('RateLimit', RateLimit))),
}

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

const PAGINATION = Type.Ref(defineComponent('Pagination', Pagination))

export function successSchema(data: TSchema): TSchema {
  return Strict({ type: Type.Literal('success'), success: Type.Literal(true), data, ...BASE })
}

export function paginatedSchema(row: TSchema): TSchema {
  const data = Type.Array(row)
  return Strict({ type: Type.Literal('paginated'), success: Type.Literal(true), data, pagination: PAGINATION, ...BASE })
}

export function envelopeOfReply(
  builder: ResponseEnvelopeBuilder,
  reply: Extract<Reply, { data: unknown } | { page: unknown }>,
): Envelopes.SuccessEnvelope | Envelopes.PaginatedEnvelope {
  const meta = { warnings: reply.warnings }
  return 'page' in reply
    ? builder.createPaginatedEnvelope(reply.page.rows, reply.page.pagination, meta)
    : builder.createSuccessEnvelope(reply.data, meta)
}

export function envelopeOfError(builder: ResponseEnvelopeBuilder, error: ServiceError): Envelopes.ErrorEnvelope {
  const { code, message, details, retryable, retryAfterMs } = error
  return builder.createErrorEnvelope(code, message, ERRORS[code].type, details, retryable, retryAfterMs)
}
