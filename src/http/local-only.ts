import type { FastifyRequest } from 'fastify'
import { isLoopback } from '../access/loopback.js'
import { ServiceError } from '../kernel/errors.js'
import { quote } from '../kernel/wording.js'

/**
 * Without credentials, listening on loopback is not enough: a web page can make its visitor's browser call us, under
 * the page's own Origin, or under a Host name that it has pointed at 127.0.0.1.
 */
export function whyForeign(
  { headers: { host = '', origin } }: FastifyRequest,
  publicUrl: string | undefined,
): ServiceError | undefined {
  // Not Fastify's `hostname`, which behind a trusted address is whatever X-Forwarded-Host claims.
  const hostname = host.replace(/:\d*$/, '')
  const known = publicUrl === undefined ? undefined : new URL(publicUrl)
  const cure = 'Without `auth`, only this machine is served. If that is its public name, set `server.publicUrl`.'
  if (!isLoopback(hostname) && hostname.toLowerCase() !== known?.hostname)
    return new ServiceError('FORBIDDEN', `The Host ${quote(host)} is refused. ${cure}`)
  const isOwn = origin === undefined || origin === `http://${host}` || origin === known?.origin
  return isOwn ? undefined : new ServiceError('FORBIDDEN', `The Origin ${quote(origin)} is refused. ${cure}`)
}
