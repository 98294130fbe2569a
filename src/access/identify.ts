import type { IncomingHttpHeaders } from 'node:http'
import { BlockList, isIPv6 } from 'node:net'
import type { Logger } from 'pino'
import { type Actor, ANONYMOUS } from '../kernel/actor.js'
import { ServiceError } from '../kernel/errors.js'
import type { Fetch } from '../tools/outbound.js'
import type { AuthMethods } from './schema.js'
import { createTokenReader, rolesIn } from './tokens.js'

export interface Credentials {
  headers: IncomingHttpHeaders
  /** The address of the connection itself, whatever the headers claim. */
  address: string
  isChange: boolean
}

/** Rejects with a 401 when it cannot tell who is calling. */
export type Identify = (credentials: Credentials) => Promise<Actor>

const familyOf = (address: string): 'ipv4' | 'ipv6' => (isIPv6(address) ? 'ipv6' : 'ipv4')

function rangesOf(entries: string[]): BlockList {
  const ranges = new BlockList()
  for (const [address = '', bits] of entries.map((entry) => entry.split('/'))) {
    if (bits === undefined) ranges.addAddress(address, familyOf(address))
    else ranges.addSubnet(address, Number(bits), familyOf(address))
  }
  return ranges
}

export function createIdentify(
  auth: AuthMethods | 'none' | undefined,
  gateways: string[],
  actorOfKey: (key: string) => Promise<Actor | undefined>,
  fetch: Fetch,
  logger: Logger,
): Identify {
  if (typeof auth !== 'object') return () => Promise.resolve(ANONYMOUS)
  const { jwt, proxy } = auth
  const readToken = jwt && createTokenReader(jwt, fetch)
  const trusted = rangesOf(gateways)
  if (proxy && gateways.length === 0)
    logger.warn("`auth.proxy` lets nobody in until `server.trustProxy` lists the gateway's addresses")

  function actorFromGateway({ headers, address, isChange }: Credentials): Actor | undefined {
    if (!proxy || !trusted.check(address, familyOf(address))) return undefined
    const sent = headers[proxy.userHeader.toLowerCase()]
    if (typeof sent !== 'string' || !sent) return undefined
    // A gateway tends to know its users by a cookie, which their browser also sends on behalf of another site.
    if (isChange && /^(?:cross|same)-site$/.test(headers['sec-fetch-site'] ?? ''))
      throw new ServiceError('FORBIDDEN', 'A page of another site cannot make changes in your name.')
    const name = Buffer.from(sent, 'latin1').toString()
    return { name, credentialId: `proxy:${name}`, roles: rolesIn(headers[proxy.roleHeader.toLowerCase()]) }
  }

  return async (credentials) => {
    const credential = /^Bearer +(.+)$/i.exec(credentials.headers.authorization ?? '')?.[1]
    const actor = credential === undefined ? actorFromGateway(credentials) : await actorOfKey(credential)
    if (actor) return actor
    if (credential === undefined)
      throw new ServiceError('UNAUTHORIZED', 'Credentials are needed. Send `Authorization: Bearer <API key or JWT>`.')
    if (readToken && credential.split('.').length === 3) return readToken(credential)
    throw new ServiceError('INVALID_API_KEY', 'The API key is not known, or has been revoked.')
  }
}
