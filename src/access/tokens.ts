// JWTs of an identity provider, checked against its published keys.
import type { FetchImplementation, JWTPayload, JWTVerifyGetKey } from 'jose'
import { type Actor, type Role, ROLES } from '../kernel/actor.js'
import { ServiceError } from '../kernel/errors.js'
import { own, valueAt } from '../kernel/json.js'
import { messageOf } from '../kernel/wording.js'
import type { Fetch } from '../tools/outbound.js'
import type { JwtSettings } from './schema.js'

const CLOCK_TOLERANCE_S = 5
/** A token of an unknown key makes us fetch the keys again, this often at most. */
const REFETCH_AFTER_MS = 5000

/** From a list, or from text with commas or spaces. Names that are not ours are passed over. */
export function rolesIn(given: unknown): Role[] {
  const names: unknown[] = Array.isArray(given) ? given : typeof given === 'string' ? given.split(/[\s,]+/) : []
  return ROLES.filter((role) => names.includes(role))
}

/** A claim's own name may hold dots, as a URL does. Failing that they are a path, as in `realm_access.roles`. */
function claimOf(payload: JWTPayload, name: string): unknown {
  return own(payload, name) ?? valueAt(payload, name.split('.'))
}

export function createTokenReader(settings: JwtSettings, fetch: Fetch): (token: string) => Promise<Actor> {
  const { jwksUrl, issuer, audience, roleClaim = 'role' } = settings
  let keys: JWTVerifyGetKey | undefined
  return async (token) => {
    const { createRemoteJWKSet, customFetch, errors, jwtVerify } = await import('jose')
    const published = (keys ??= createRemoteJWKSet(new URL(jwksUrl), {
      cooldownDuration: REFETCH_AFTER_MS,
      [customFetch]: fetch as unknown as FetchImplementation,
    }))
    const tokenFaults = [errors.JWKSNoMatchingKey, errors.JWKSMultipleMatchingKeys, errors.JOSENotSupported]
    async function findKey(...request: Parameters<JWTVerifyGetKey>) {
      try {
        return await published(...request)
      } catch (cause) {
        if (tokenFaults.some((fault) => cause instanceof fault)) throw cause
        throw new ServiceError('UNAVAILABLE', "The identity provider's keys could not be fetched.", { cause })
      }
    }
    try {
      const checks = { issuer, audience, requiredClaims: ['exp'], clockTolerance: CLOCK_TOLERANCE_S }
      const { payload } = await jwtVerify(token, findKey, checks)
      const { sub: name, exp = 0 } = payload
      if (typeof name !== 'string' || !name) throw new Error('it has no "sub" claim')
      const expiresAt = (exp + CLOCK_TOLERANCE_S) * 1000
      return { name, credentialId: `jwt:${name}`, roles: rolesIn(claimOf(payload, roleClaim)), expiresAt }
    } catch (error) {
      if (error instanceof ServiceError) throw error
      const cause = error instanceof errors.JWTExpired ? 'it has expired' : messageOf(error)
      throw new ServiceError('INVALID_API_KEY', `The token is refused: ${cause}.`)
    }
  }
}
