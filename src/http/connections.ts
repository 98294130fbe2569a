// How long a server's connections last, and how they end.
import type { Server } from 'node:http'

export const CONNECTION_TIMES = {
  /** Or a body that never ends would hold its share of `limits.pendingBytes` for good. */
  requestTimeout: 120_000,
  /** Longer than the minute for which a gateway keeps an idle connection. */
  keepAliveTimeout: 72_000,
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
