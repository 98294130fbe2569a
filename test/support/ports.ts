import { once } from 'node:events'
import { type AddressInfo, createServer } from 'node:net'

/** For a server that cannot be told to take any port, or must come back on the same one. */
export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address() as AddressInfo
  await once(server.close(), 'close')
  return port
}
