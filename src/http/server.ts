import type { EventEmitter } from 'node:events'
import { fastifySSE } from '@fastify/sse'
import Fastify, { type FastifyBaseLogger, type FastifyInstance, LogController } from 'fastify'
import type { Logger } from 'pino'
import type { Admission } from '../access/admission.js'
import type { Configuration } from '../configuration/schema.js'
import { newId } from '../kernel/ids.js'
import { addAdmission, pathOf, type RequestObserver } from './admission.js'
import { Calls } from './calls.js'
import { addressOnce, closeWithin, CONNECTION_TIMES } from './connections.js'
import { addConsole } from './console.js'
import { noSuchRoute, refuseConnection, sendFailure } from './failures.js'
import { addMcpRoutes, type McpRouting } from './mcp-routes.js'
import { addResourceMetadata } from './resource-metadata.js'
import { addRoutes, type Routing } from './routes.js'
import { addDocs } from './swagger-ui.js'

const WELL_FORMED_REQUEST_ID = /^[\w.:@/+=-]{1,128}$/
/** Streams send a comment this often, since proxies cut them after 60 s of silence. */
const HEARTBEAT_MS = 15_000
/** Probes come every few seconds, and would drown the log. */
const QUIET_PATHS = new Set(['/health', '/ready', '/metrics'])

function noCompiler(): never {
  throw new Error('A route has a schema, and there is no compiler for it')
}

export interface Serving extends Routing {
  mcp: McpRouting
  admission: Admission
  observer: RequestObserver
  /** Emits `revoked` with a key's id. */
  keyChanges: EventEmitter
}

export interface HttpServer {
  /** How this process calls it, if not over a socket. */
  fetch?: (url: string, init: RequestInit) => Promise<Response>
  /** Gives the address that it listens at. */
  listen: () => Promise<string>
  /** Ends waits and streams at once, and gives other requests `graceMs`. */
  close: (graceMs: number) => Promise<void>
}

/** Every route and hook. Nothing listens yet. */
export async function createRouter(
  configuration: Configuration,
  routing: Serving,
  calls: Calls,
  logger: Logger,
): Promise<FastifyInstance> {
  const { limits, auth } = configuration
  const { publicUrl, trustProxy } = configuration.server
  const server: FastifyInstance = Fastify({
    loggerInstance: logger as FastifyBaseLogger,
    logController: new LogController({ disableRequestLogging: true }),
    bodyLimit: limits.bodyBytes,
    trustProxy: trustProxy.length > 0 && trustProxy,
    ...CONNECTION_TIMES,
    // Fastify's own 503 is no response envelope.
    return503OnClosing: false,
    routerOptions: { maxParamLength: 4096, ignoreTrailingSlash: true },
    // `dispatch` validates, so no route has a schema. Without these, Fastify would load its own two compilers.
    schemaController: { compilersFactory: { buildValidator: noCompiler, buildSerializer: noCompiler } },
    genReqId: ({ headers: { 'x-request-id': id } }) =>
      typeof id === 'string' && WELL_FORMED_REQUEST_ID.test(id) ? id : newId('req'),
    frameworkErrors: (error, request, reply) => sendFailure(error, request, reply, limits),
    clientErrorHandler: (error, socket) => refuseConnection(error, socket, logger),
  })

  server.setErrorHandler((error, request, reply) => sendFailure(error, request, reply, limits))
  server.setNotFoundHandler((request, reply) =>
    sendFailure(noSuchRoute(request, routing.operations), request, reply, limits),
  )
  addAdmission(server, configuration, { ...routing, calls })
  if (typeof auth === 'object' && auth.jwt) addResourceMetadata(server, auth.jwt, { publicUrl, calls })
  routing.keyChanges.on('revoked', (keyId: string) => calls.endThoseOf(keyId))
  server.addHook('onResponse', (request, { statusCode, elapsedTime }, done) => {
    const { log, method, caller } = request
    const path = pathOf(request)
    log[QUIET_PATHS.has(path) ? 'debug' : 'info'](
      { method, path, statusCode, actor: caller?.actor.name, ms: Math.round(elapsedTime) },
      'Answered a request',
    )
    done()
  })
  await server.register(fastifySSE, { heartbeatInterval: HEARTBEAT_MS })
  addRoutes(server, routing, calls)
  addMcpRoutes(server, routing, calls)
  await addDocs(server, routing, publicUrl)
  await addConsole(server)
  return server
}

export async function createHttpServer(
  configuration: Configuration,
  routing: Serving,
  logger: Logger,
): Promise<HttpServer> {
  const { host, port, publicUrl } = configuration.server
  const calls = new Calls(publicUrl)
  const server = await createRouter(configuration, routing, calls, logger)
  return {
    listen: () => addressOnce(server.listen({ host, port }), server.server, { host, port }),
    async close(graceMs) {
      calls.stop()
      await closeWithin(graceMs, server.server, server.close())
    },
  }
}
