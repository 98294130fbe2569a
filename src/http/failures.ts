// Whatever goes wrong, the caller gets an error envelope, or OpenAI's error at a drop-in endpoint, and no stack.
import { type IncomingMessage, STATUS_CODES } from 'node:http'
import type { Socket } from 'node:net'
import { Readable } from 'node:stream'
import { finished } from 'node:stream/promises'
import type { FastifyReply, FastifyRequest } from 'fastify'
import type { Logger } from 'pino'
import { createResponseEnvelopeBuilder } from '../client/builder.js'
import { isDropInPath, refusalReply } from '../drop-in/errors.js'
import { ServiceError, toReportable } from '../kernel/errors.js'
import { type Limits, nameLimit } from '../kernel/limits.js'
import type { Operation } from '../kernel/operation.js'
import { envelopeOfError } from '../kernel/response-envelope.js'
import { clip, messageOf, nearest } from '../kernel/wording.js'
import { pathOf } from './admission.js'
import { builderFor } from './replies.js'

const LINGER_MS = 5000

function toServiceError(error: unknown, limits: Limits): ServiceError {
  if (error instanceof ServiceError) return error
  // Fastify's own refusals carry a status.
  const { statusCode = 500 } = Object(error) as { statusCode?: number }
  if (statusCode === 413)
    return new ServiceError('INVALID_INPUT', `The body has more bytes than ${nameLimit(limits, 'bodyBytes')}.`)
  if (statusCode === 415)
    return new ServiceError(
      'INVALID_FORMAT',
      'The Content-Type is malformed. Send application/json or application/yaml.',
      { status: 415 },
    )
  if (statusCode < 500)
    return new ServiceError('INVALID_FORMAT', `The request is malformed: ${clip(messageOf(error), 200)}.`)
  return toReportable(error)
}

function isStillSending({ complete, headers }: IncomingMessage): boolean {
  return !complete && ('transfer-encoding' in headers || Number(headers['content-length']) > 0)
}

/** Closing on unread bytes resets the connection, and a client or gateway that is still sending loses the reply. */
async function* thenLinger(text: string, request: IncomingMessage): AsyncGenerator<string> {
  yield text
  await finished(request.resume(), { signal: AbortSignal.timeout(LINGER_MS) }).catch(() => {})
}

export function logFailure(log: Pick<Logger, 'info' | 'error'>, error: ServiceError, errorId: string): void {
  // A refusal's message may quote what was sent, which does not belong in a log.
  if (error.status < 500) log.info({ errorId, code: error.code }, 'Refused a request')
  else log.error({ errorId, code: error.code, err: error.cause }, error.message)
}

export function sendFailure(thrown: unknown, request: FastifyRequest, reply: FastifyReply, limits: Limits): void {
  const error = toServiceError(thrown, limits)
  const envelope = envelopeOfError(builderFor(request, reply), error)
  const errorId = envelope.error_id
  logFailure(request.log, error, errorId)
  if (error.retryAfterMs !== undefined) reply.header('retry-after', Math.ceil(error.retryAfterMs / 1000))
  if (error.status === 401) reply.header('www-authenticate', 'Bearer realm="stepgate"')
  const isRouted = request.routeOptions.url !== undefined
  const foreign = isDropInPath(pathOf(request)) ? refusalReply(error, { isRouted, errorId }) : undefined
  const text = JSON.stringify(foreign?.json ?? envelope)
  reply
    .headers(foreign?.headers ?? {})
    .status(error.status)
    .header('x-request-id', request.id)
    .header('content-length', Buffer.byteLength(text))
    .type('application/json; charset=utf-8')
    .send(isStillSending(request.raw) ? Readable.from(thenLinger(text, request.raw)) : text)
}

export function noSuchRoute(request: FastifyRequest, operations: Operation[]): ServiceError {
  const path = clip(pathOf(request), 200)
  const parts = path.split('/')
  // Each route as it would read with this request's ids. Those are alike in all, so its initial must match too.
  const routes = operations
    .filter((each) => each.path[1] === path[1]?.toLowerCase())
    .map((each) => {
      const filled = each.path.split('/').map((part, index) => (part.startsWith('{') ? parts[index] || part : part))
      return { method: each.method, path: filled.join('/') }
    })
  const likely = nearest(
    path,
    routes.map((route) => route.path),
  )
  const methods = new Set(routes.filter((route) => route.path === likely).map((route) => route.method))
  const advice =
    likely === undefined ? 'The routes are listed at /docs.' : `Did you mean ${[...methods].join(' or ')} ${likely}?`
  return new ServiceError('NOT_FOUND', `There is no route ${request.method} ${path}. ${advice}`)
}

/** For what is not even HTTP, and so never becomes a request. */
export function refuseConnection(error: { code?: string }, socket: Socket, logger: Logger): void {
  if (error.code === 'ECONNRESET' || !socket.writable) return void socket.destroy()
  const cause =
    error.code === 'HPE_HEADER_OVERFLOW'
      ? 'Its URL and headers are too long.'
      : 'It is not valid HTTP, or took too long to arrive.'
  const refusal = new ServiceError('INVALID_FORMAT', `The request cannot be read. ${cause}`)
  const envelope = envelopeOfError(createResponseEnvelopeBuilder('unknown'), refusal)
  const { request_id: requestId, error_id: errorId } = envelope
  logger.info({ reqId: requestId, errorId, code: error.code }, 'Refused a connection')
  const body = JSON.stringify(envelope)
  const head = [
    `HTTP/1.1 400 ${STATUS_CODES[400]}`,
    'content-type: application/json',
    `content-length: ${Buffer.byteLength(body)}`,
    `x-request-id: ${requestId}`,
    'connection: close',
  ]
  socket.write(`${head.join('\r\n')}\r\n\r\n${body}`)
  socket.destroySoon()
}
