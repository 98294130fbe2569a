// Turns a request from anyone into a delivery of a hook, or refuses it.
import { createHash, randomUUID } from 'node:crypto'
import type { Logger } from 'pino'
import type { Clock } from '../kernel/clock.js'
import { ServiceError } from '../kernel/errors.js'
import { own } from '../kernel/json.js'
import type { Limits } from '../kernel/limits.js'
import type { SignedRequest, Verified } from '../kernel/operation.js'
import type { Redact } from '../tools/secrets.js'
import { parseDelivery } from './body.js'
import type { Hook } from './schema.js'
import { SCHEMES, whyUnverified } from './schemes.js'

/** A gateway or a sender may add these under any scheme. */
const ANY_CREDENTIAL = ['authorization', 'proxy-authorization', 'cookie']
/** A name that is not configured is checked against this, so that its refusal takes as long as another. */
const STAND_IN: Hook = { scheme: 'github', secret: randomUUID() }

export interface Verifying {
  hooks: Record<string, Hook>
  limits: Limits
  redact: Redact
  clock: Clock
  logger: Logger
}

/** The refusal is the same for every cause, so that a stranger does not learn which hooks there are. */
export function unverified(): ServiceError {
  return new ServiceError('UNAUTHORIZED', 'The signature is missing, wrong or stale, or no hook has this name.')
}

export function verifyDelivery(request: SignedRequest, { hooks, limits, redact, clock, logger }: Verifying): Verified {
  const { name = '' } = request.params
  const hook = own(hooks, name)
  const reason = whyUnverified(request, hook ?? STAND_IN, clock.now())
  if (hook && reason) logger.info({ hook: name, reason }, 'Refused a delivery')
  if (!hook || reason) throw unverified()

  const { credentials, identityOf, jsonField } = SCHEMES[hook.scheme]
  const body = parseDelivery(request, limits, jsonField)
  const hidden = new Set([...ANY_CREDENTIAL, ...credentials(hook)])
  const shown = Object.entries(request.headers).filter(([header]) => !hidden.has(header))
  const headers = Object.fromEntries(shown.map(([header, value]) => [header, redact(value)]))
  const identity = identityOf(request, body) ?? randomUUID()
  return {
    actor: { name: `hook:${name}`, credentialId: `hook:${name}`, roles: [] },
    input: { params: { name }, headers, body },
    deliveryId: createHash('sha256').update(`${name}\n`).update(identity).digest('hex'),
  }
}
