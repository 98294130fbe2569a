import type { FastifyInstance, FastifyRequest } from 'fastify'
import type { RunJob } from '../kernel/job.js'
import type { Limits } from '../kernel/limits.js'
import type { Dispatch, Operation, RawInput } from '../kernel/operation.js'
import { coerceText } from '../kernel/validation.js'
import { parseBody } from './body.js'
import type { Calls } from './calls.js'
import { MINIMAL } from './preferences.js'
import { sendReply } from './replies.js'
import { createArrivalMeter, signedRequestOf } from './signed.js'

export interface Routing {
  operations: Operation[]
  dispatch: Dispatch
  run: RunJob
  limits: Limits
}

/** The path, the query and the headers are text, and are given the types that the operation wants. A body never is. */
export async function inputOf(
  operation: Operation,
  request: Pick<FastifyRequest, 'params' | 'query' | 'headers' | 'body'>,
  routing: Routing,
): Promise<RawInput> {
  const sentHeaders = Object.keys(operation.headers?.properties ?? {}).filter(
    (name) => request.headers[name] !== undefined,
  )
  const parts = {
    params: request.params as object,
    query: request.query as object,
    headers: Object.fromEntries(sentHeaders.map((name) => [name, request.headers[name]])),
  }
  for (const part of ['query', 'headers'] as const) if (operation[part]) coerceText(operation[part], parts[part])
  return { body: await parseBody(request, routing, operation), ...parts }
}

export function addRoutes(server: FastifyInstance, routing: Routing, calls: Calls): void {
  const { operations, dispatch } = routing
  // Bodies are read as bytes, and parsed once the operation is known: it says which YAML values keep their text.
  server.removeAllContentTypeParsers()
  server.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, bytes, done) => done(null, bytes))

  const meterArrival = createArrivalMeter(routing.limits)
  for (const operation of operations) {
    // A list streams when the Accept header asks, and anything else when its body does.
    const sse =
      operation.replies === 'page or stream' ? 'dual' : operation.replies === 'data or stream' ? 'manual' : undefined
    server.route({
      method: operation.method,
      url: operation.path.replace(/\{(\w+)\}/g, ':$1'),
      config: { operation },
      exposeHeadRoute: !sse,
      sse,
      preParsing: operation.verify ? [meterArrival] : [],
      async handler(request, reply) {
        const verified = operation.verify?.(signedRequestOf(request))
        if (verified) request.caller = { ...request.caller, actor: verified.actor }
        const call = calls.open(request, reply)
        if (verified) call.deliveryId = verified.deliveryId
        const result = await dispatch(operation, verified?.input ?? (await inputOf(operation, request, routing)), call)
        if (operation.minimalOutput && operation.method === 'GET') reply.header('vary', 'prefer')
        if (operation.minimalOutput && call.wantsMinimal) reply.header('preference-applied', MINIMAL)
        return sendReply(result, operation, request, reply)
      },
    })
  }
}
