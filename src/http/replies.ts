import { Readable } from 'node:stream'
import type { FastifyReply, FastifyRequest } from 'fastify'
import { createResponseEnvelopeBuilder, type ResponseEnvelopeBuilder } from '../client/builder.js'
import type { BareReply, Chunk, Operation, Reply } from '../kernel/operation.js'
import { envelopeOfReply } from '../kernel/response-envelope.js'

declare module 'fastify' {
  interface FastifyContextConfig {
    operation?: Operation
  }
}

export function builderFor(request: FastifyRequest, reply: FastifyReply): ResponseEnvelopeBuilder {
  const operationId = request.routeOptions.config.operation?.name ?? 'unknown'
  const context = { requestId: request.id, ...request.caller }
  return createResponseEnvelopeBuilder(operationId, Date.now() - Math.round(reply.elapsedTime), context)
}

export async function* toMessages(
  stream: AsyncIterable<Chunk>,
  builder: ResponseEnvelopeBuilder,
): AsyncGenerator<{ id?: string; data: unknown }> {
  let chunkNumber = 0
  for await (const { id, data, isFinal, status } of stream)
    yield { id, data: builder.createStreamingEnvelope(data, ++chunkNumber, isFinal, status) }
}

/** The last header keeps nginx from holding back the comments that keep the line open. */
const EVENT_STREAM = { 'content-type': 'text/event-stream', 'cache-control': 'no-cache', 'x-accel-buffering': 'no' }

function sendBare(bare: BareReply, reply: FastifyReply): FastifyReply {
  reply.status(bare.status).headers(bare.headers ?? {})
  return 'json' in bare ? reply.send(bare.json) : reply.headers(EVENT_STREAM).send(Readable.from(bare.events))
}

export async function sendReply(
  result: Reply,
  operation: Operation,
  request: FastifyRequest,
  reply: FastifyReply,
): Promise<unknown> {
  if ('bare' in result) return sendBare(await result.bare, reply)
  const builder = builderFor(request, reply)
  if ('page' in result) return envelopeOfReply(builder, result)
  if ('file' in result)
    return reply
      .type(typeof operation.replies === 'object' ? operation.replies.mediaType : '')
      .send(Buffer.from(result.file))
  if ('stream' in result) {
    reply.hijack().sse.sendHeaders()
    // The headers go out at once, so that a client knows it is connected even when nothing has happened yet.
    reply.raw.flushHeaders()
    // The plugin would log a reader's leaving as an error.
    reply.raw.once('close', () => (reply.log = reply.log.child({}, { level: 'silent' })))
    return reply.sse.send(Readable.from(toMessages(result.stream, builder)))
  }
  if (result.etag) reply.header('etag', result.etag)
  reply.status(result.status ?? 200)
  return envelopeOfReply(builder, result)
}
