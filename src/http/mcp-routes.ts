import type { EventEmitter } from 'node:events'
import type { FastifyInstance, HTTPMethods } from 'fastify'
import type { Admission } from '../access/admission.js'
import type { McpEndpoints } from '../mcp/endpoints.js'
import type { Bridge } from '../mcp/bridge.js'
import { arrivalOf, applyAdmission } from './admission.js'
import { parseBody } from './body.js'
import type { Calls } from './calls.js'
import type { Routing } from './routes.js'

export interface McpRouting extends Bridge {
  /** Emits the name of a kind of definition when one is stored or deleted. */
  changes: EventEmitter
}

const ROUTES: [HTTPMethods[], string, 'streamable' | 'openSse' | 'postSse'][] = [
  [['GET', 'POST', 'DELETE'], '/mcp', 'streamable'],
  [['GET'], '/sse', 'openSse'],
  [['POST'], '/sse', 'postSse'],
]

export function addMcpRoutes(
  server: FastifyInstance,
  { run, limits, mcp, admission }: Routing & { mcp: McpRouting; admission: Admission },
  calls: Calls,
): void {
  let loading: Promise<McpEndpoints> | undefined
  // The SDK is loaded for the first client.
  const load = async (): Promise<McpEndpoints> => {
    const endpoints = new (await import('../mcp/endpoints.js')).McpEndpoints(mcp)
    mcp.changes.on('workflow', () => endpoints.announce('tools')).on('prompt', () => endpoints.announce('prompts'))
    return endpoints
  }
  server.addHook('preClose', async () => (await loading)?.close())

  for (const [method, url, endpoint] of ROUTES) {
    server.route({
      method,
      url,
      exposeHeadRoute: false,
      async handler(request, reply) {
        const body = await parseBody(request, { run, limits })
        const { actor, baseUrl, traceparent, signal } = calls.open(request, reply)
        // Older revisions allow a batch of calls in one request.
        if (Array.isArray(body) && body.length > 1)
          applyAdmission(await admission.count(actor, arrivalOf(request), body.length - 1), request, reply)
        const endpoints = await (loading ??= load())
        // Headers that hooks set on the reply are lost once it is hijacked.
        reply.hijack().raw.setHeader('x-request-id', request.id).setHeader('x-accel-buffering', 'no')
        const caller = {
          ...request.caller,
          actor,
          baseUrl,
          traceparent,
          runtime: request.headers['x-runtime']?.toString(),
        }
        await endpoints[endpoint]({ request: request.raw, response: reply.raw, body: body ?? null, caller, signal })
      },
    })
  }
}
