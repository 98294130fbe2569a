import { isIP } from 'node:net'
import type { FastifyRequest } from 'fastify'
import { isLoopback } from '../access/loopback.js'
import type { Configuration } from '../configuration/schema.js'
import { ServiceError } from '../kernel/errors.js'
import { quote } from '../kernel/wording.js'

export function isForMcp({ routeOptions: { url } }: FastifyRequest): boolean {
  return url === '/mcp' || url === '/sse'
}

/**
 * Without credentials, listening on loopback is not enough: a web page can make its visitor's browser call us, under
 * the page's own Origin, or under a Host name that it has pointed at 127.0.0.1. MCP has the Origin checked always.
 */
export function whyForeign(
  request: FastifyRequest,
  { auth, mcp, server: { publicUrl } }: Configuration,
): ServiceError | undefined {
  const isMcp = isForMcp(request)
  if (auth !== undefined && !isMcp) return undefined
  const { host = '', origin } = request.headers
  // Not Fastify's `hostname`, which behind a trusted address is whatever X-Forwarded-Host claims.
  const hostname = host.replace(/:\d*$/, '')
  const known = publicUrl === undefined ? undefined : new URL(publicUrl)
  const isOwnName = isLoopback(hostname) || hostname.toLowerCase() === known?.hostname
  const cure = 'Without `auth`, only this machine is served. If that is its public name, set `server.publicUrl`.'
  if (auth === undefined && !isOwnName)
    return new ServiceError('FORBIDDEN', `The Host ${quote(host)} is refused. ${cure}`)

  if (origin === undefined || origin === known?.origin || (isMcp && mcp.origins?.includes(origin))) return undefined
  // A page can point its own name at us, but not its address.
  if (origin === `http://${host}` && (isOwnName || isIP(hostname.replace(/^\[|\]$/g, '')))) return undefined
  const advice = isMcp ? 'To let it use MCP, list it in `mcp.origins`.' : cure
  return new ServiceError('FORBIDDEN', `The Origin ${quote(origin)} is refused. ${advice}`)
}
