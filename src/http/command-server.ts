// The server of a command that owns the database. Other processes seldom call it, so the routes are loaded when one does.
import { once } from 'node:events'
import { createServer, type Server } from 'node:http'
import type { Socket } from 'node:net'
import { setImmediate as nextTurn } from 'node:timers/promises'
import type { FastifyInstance } from 'fastify'
import type { Logger } from 'pino'
import type { Configuration } from '../configuration/schema.js'
import { Calls } from './calls.js'
import { addressOnce, closeWithin, CONNECTION_TIMES } from './connections.js'
import { refuseConnection } from './failures.js'
import { OwnCalls } from './own-calls.js'
import type { HttpServer, Serving } from './server.js'

/** The most connections that the system queues, by Node's default. */
const LONGEST_BACKLOG = 511

/**
 * Accepts the connections that the system has queued, one in each turn of the event loop. Closing would reset them, and
 * their callers could not tell that nothing was done.
 */
async function acceptBacklog(server: Server): Promise<void> {
  let quietTurns = 0
  const accepted = (): number => (quietTurns = 0)
  server.on('connection', accepted)
  for (let turns = 0; turns < LONGEST_BACKLOG && quietTurns++ < 2; turns++) await nextTurn()
  server.off('connection', accepted)
}

export function createCommandServer(configuration: Configuration, serving: Serving, logger: Logger): HttpServer {
  const { host, port, publicUrl } = configuration.server
  const calls = new Calls(publicUrl)
  const ownCalls = new OwnCalls(serving, calls, publicUrl, logger)
  let router: Promise<FastifyInstance> | undefined
  async function loadRouter(): Promise<FastifyInstance> {
    const { createRouter } = await import('./server.js')
    const created = await createRouter(configuration, serving, calls, logger)
    await created.ready()
    return created
  }
  const server = createServer(CONNECTION_TIMES, (request, response) => {
    router ??= loadRouter()
    router.then((loaded) => loaded.routing(request, response)).catch(() => response.destroy())
  }).on('clientError', (error: NodeJS.ErrnoException, socket: Socket) => refuseConnection(error, socket, logger))

  return {
    fetch: ownCalls.fetch,
    listen: () => addressOnce(once(server.listen(port, host), 'listening'), server, { host, port }),
    async close(graceMs) {
      calls.stop()
      await acceptBacklog(server)
      const closed = new Promise((resolve) => server.close(resolve))
      // Closing the router ends MCP's subscriptions, which would otherwise keep the command for all of `graceMs`.
      const unrouted = router?.then((loaded) => loaded.close()).catch(() => {})
      await Promise.all([closeWithin(graceMs, server, closed), unrouted, ownCalls.close(graceMs)])
    },
  }
}
