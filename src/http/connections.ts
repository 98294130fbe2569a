// What the service's server and a command's share: how they listen, how long connections last, and how they end.
import type { Server } from 'node:http'
import type { AddressInfo } from 'node:net'
import { PortInUse, StartupError } from '../kernel/errors.js'
import { urlOf } from '../kernel/owner-address.js'
import { messageOf } from '../kernel/wording.js'

export const CONNECTION_TIMES = {
  /** A request must arrive in this time, since a body that never ends holds its share of `limits.pendingBytes`. */
  requestTimeout: 120_000,
  /** Longer than the minute for which a gateway keeps an idle connection. */
  keepAliveTimeout: 72_000,
}

/** Waits until `server` is `listening`, and gives its address. */
export async function addressOnce(
  listening: Promise<unknown>,
  server: Server,
  { host, port }: { host: string; port: number },
): Promise<string> {
  await listening.catch((error: NodeJS.ErrnoException) => {
    const failure = `Cannot listen on ${host}:${port}.`
    if (error.code !== 'EADDRINUSE') throw new StartupError(`${failure} ${messageOf(error)}`)
    throw new PortInUse(`${failure} Another program is using that port. Set \`server.port\` or STEPGATE_PORT.`)
  })
  return urlOf(host, (server.address() as AddressInfo).port)
}

/** Waits until a server that is closing has `closed`, and after `graceMs` cuts what is still open. */
export async function closeWithin(graceMs: number, server: Server, closed: Promise<unknown>): Promise<void> {
  // A connection that is kept alive after its last reply would hold the close up.
  const sweeper = setInterval(() => server.closeIdleConnections(), 20)
  const deadline = setTimeout(() => server.closeAllConnections(), graceMs)
  await closed
  clearInterval(sweeper)
  clearTimeout(deadline)
}
