import { isIP } from 'node:net'
import Type, { type Static } from 'typebox'
import { Role } from '../kernel/actor.js'
import type { Problem } from '../kernel/errors.js'
import { Choice, Either, Id, Runtime, Strict, Time } from '../kernel/shapes.js'
import { quote } from '../kernel/wording.js'
import { HeaderName, HttpUrl } from '../tools/schema.js'

const GRANT = {
  name: Type.String({ minLength: 1, maxLength: 256, description: 'The actor, in the audit log and in `approvers`.' }),
  role: Role,
  runtime: Type.Optional(Runtime),
  workflows: Type.Optional(
    Type.Array(Id, {
      minItems: 1,
      maxItems: 200,
      description: 'Confines the key to these workflows, their executions and their tasks.',
    }),
  ),
}
export const Grant = Strict(GRANT)
export type Grant = Static<typeof Grant>

export const STORED_KEY = { keyId: Type.String(), ...GRANT, createdAt: Time, createdBy: Type.String() }
export const StoredKey = Strict(STORED_KEY)
export type StoredKey = Static<typeof StoredKey>

const Text = Type.String({ minLength: 1 })
const JwtSettings = Strict({ jwksUrl: HttpUrl, issuer: Text, audience: Text, roleClaim: Type.Optional(Text) })
export type JwtSettings = Static<typeof JwtSettings>

export const Auth = Either(
  Strict({
    keys: Type.Optional(Type.Array(Strict({ ...GRANT, key: Type.String() }))),
    jwt: Type.Optional(JwtSettings),
    proxy: Type.Optional(Strict({ userHeader: HeaderName, roleHeader: HeaderName })),
  }),
  Type.String({ pattern: '^none$', 'x-form': '"none", or an object with `keys`, `jwt` or `proxy`' }),
)
export type AuthMethods = Exclude<Static<typeof Auth>, string>

export const RateLimitSettings = Strict({
  max: Type.Integer({ minimum: 1 }),
  window: Type.Optional(Type.Integer({ minimum: 1, maximum: 2 ** 31 - 1 })),
})
export type RateLimitSettings = Static<typeof RateLimitSettings>

export const AuditEntry = Strict({
  id: Type.String(),
  time: Time,
  actor: Type.String(),
  operation: Type.String(),
  target: Type.String({ description: 'The path of what it concerned.' }),
  outcome: Choice(['allowed', 'denied']),
  detail: Type.Optional(Type.String({ description: 'The error code, the decision, or what began or was stored.' })),
})
export type AuditEntry = Static<typeof AuditEntry>

/** The message leaves the key out. */
export function whyUnfitAsKey(key: string): string | undefined {
  return /^[\x21-\x7e]+$/.test(key.trim()) ? undefined : 'A key must be letters, digits and ASCII signs, with no space.'
}

export function* inspectAuth({ keys = [], jwt }: AuthMethods): Generator<Problem> {
  for (const [index, { key }] of keys.entries()) {
    const first = keys.findIndex((other) => other.key.trim() === key.trim())
    const message = first < index ? `The same key as that of ${quote(keys[first]?.name ?? '')}.` : whyUnfitAsKey(key)
    if (message) yield { path: `/auth/keys/${index}/key`, message }
  }
  if (jwt && !URL.canParse(jwt.jwksUrl)) yield { path: '/auth/jwt/jwksUrl', message: 'Not a valid URL.' }
}

export function* inspectGateways(trustProxy: boolean | string[] = false): Generator<Problem> {
  if (trustProxy === true)
    yield { path: '/server/trustProxy', message: "That would believe anyone. List the gateway's addresses." }
  for (const [index, entry] of (Array.isArray(trustProxy) ? trustProxy : []).entries()) {
    const [, address = '', bits = '1'] = /^([^/]+)(?:\/([1-9]\d*))?$/.exec(entry) ?? []
    if (!isIP(address) || Number(bits) > (isIP(address) === 4 ? 32 : 128))
      yield { path: `/server/trustProxy/${index}`, message: 'Must be an IP address, or a range such as 10.0.0.0/8.' }
  }
}
