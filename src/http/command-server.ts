// What a command that owns the database serves with. Other commands seldom call it, so the routes are loaded for the first.
import { once } from 'node:events'
import { createServer, type Server } from 'node:http'
import type { AddressInfo, Socket } from 'node:net'
import { setImmediate as nextTurn } from 'node:timers/promises'
import type { FastifyInstance } from 'fastify'
import type { Logger } from 'pino'
import type { Configuration } from '../configuration/schema.js'
import { StartupError } from '../kernel/errors.js'
import { urlOf } from '../kernel/owner-address.js'
import { messageOf } from '../kernel/wording.js'
import { Calls } from './calls.js'
import { closeWithin, CONNECTION_TIMES } from './connections.js'
import { refuseConnection } from './failures.js'
import { OwnCalls } from './own-calls.js'
import type { HttpServer, Serving } from './server.js'

/** Node's default. */
const LONGEST_BACKLOG = 511

/**
 * Closing resets the connections that the system has queued, and their callers could not tell that nothing was done.
 * A command may not have let the event loop turn since they came, and each turn accepts one.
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
  const ownCalls = new OwnCalls(serving, publicUrl)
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
    async listen() {
      await once(server.listen(port, host), 'listening').catch((error: unknown) => {
        throw new StartupError(`Cannot listen on ${host}:${port}. ${messageOf(error)}`)
      })
      return urlOf(host, (server.address() as AddressInfo).port)
    },
    async close(graceMs) {
      calls.stop()
      await acceptBacklog(server)
      const closed = new Promise((resolve) => server.close(resolve))
      await Promise.all([closeWithin(graceMs, server, closed), ownCalls.close(graceMs)])
    },
  }
}
