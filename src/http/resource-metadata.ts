// RFC 9728: tells a client that has no token which identity provider issues them.
import type { FastifyInstance } from 'fastify'
import type { JwtSettings } from '../access/schema.js'
import { pathOf } from './admission.js'
import type { Calls } from './calls.js'
import { isForMcp } from './local-only.js'

const WELL_KNOWN = '/.well-known/oauth-protected-resource'
/** A client takes metadata only if its `resource` is the address that it called, so each has its own. */
const RESOURCES = ['', '/mcp', '/sse']

export function addResourceMetadata(
  server: FastifyInstance,
  { issuer }: JwtSettings,
  { publicUrl, calls }: { publicUrl?: string; calls: Calls },
): void {
  // The RFC's own place is at the host's root, with a gateway's path after it. The 401 names the place under that
  // path, which every gateway passes on.
  const prefix = publicUrl === undefined ? '' : new URL(publicUrl).pathname.replace(/\/$/, '')
  const resourceAt = new Map(
    [prefix, ''].flatMap((start) => RESOURCES.map((resource) => [WELL_KNOWN + start + resource, resource])),
  )
  server.get(`${WELL_KNOWN}*`, (request, reply) => {
    const resource = resourceAt.get(pathOf(request).replace(/\/$/, ''))
    if (resource === undefined) return reply.callNotFound()
    return {
      resource: calls.open(request, reply).baseUrl + resource,
      resource_name: 'Stepgate',
      // An issuer may be any text, but only a URL leads a client anywhere.
      authorization_servers: /^https?:\/\//.test(issuer) ? [issuer] : undefined,
      bearer_methods_supported: ['header'],
    }
  })
  server.addHook('onSend', (request, reply, _payload, done) => {
    if (reply.statusCode === 401) {
      const path = WELL_KNOWN + (isForMcp(request) ? request.routeOptions.url : '')
      const address = calls.open(request, reply).baseUrl + path
      // `publicUrl` may hold characters that a header cannot. A Host with a port out of range is no URL at all.
      const encoded = publicUrl === undefined ? address : new URL(address).href
      reply.header('www-authenticate', `${String(reply.getHeader('www-authenticate'))}, resource_metadata="${encoded}"`)
    }
    done()
  })
}
