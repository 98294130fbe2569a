import type { RateLimit } from '../client/envelopes.js'
import { type Actor, ANONYMOUS, UNIDENTIFIED } from '../kernel/actor.js'
import { ServiceError } from '../kernel/errors.js'
import type { Audit, AuditedCall } from './audit.js'
import type { Identify, Credentials } from './identify.js'
import { Rates } from './rates.js'
import type { RateLimitSettings } from './schema.js'

/** Limits how many refusals of one unidentified client are audited, so that nobody can fill the disk with them. */
const AUDITED_UNIDENTIFIED = { max: 60, window: 60_000 }

export interface Arrival extends Credentials, Omit<AuditedCall, 'actor'> {
  /** The client's own address, as a trusted gateway reports it. */
  client: string
}

export interface AdmissionResult {
  actor: Actor
  rateLimit?: RateLimit
  refusal?: ServiceError
}

/** Finds out who is calling, before a body is read, and whether they have called too often. */
export class Admission {
  readonly #identify: Identify
  readonly #audit: Audit
  readonly #rates?: Rates
  readonly #unidentified = new Rates(AUDITED_UNIDENTIFIED)

  constructor(identify: Identify, audit: Audit, rateLimit: RateLimitSettings | undefined) {
    this.#identify = identify
    this.#audit = audit
    this.#rates = rateLimit && new Rates(rateLimit)
  }

  async admit(arrival: Arrival): Promise<AdmissionResult> {
    try {
      return await this.count(await this.#identify(arrival), arrival, 1)
    } catch (error) {
      if (!(error instanceof ServiceError)) throw error
      return this.refuse(arrival, error)
    }
  }

  /** Counts `calls` toward the rate limit: an MCP batch brings several. Only the first refusal of a window is audited. */
  async count(actor: Actor, { client, operation, target }: Arrival, calls: number): Promise<AdmissionResult> {
    if (!this.#rates) return { actor }
    const [key, identifier] = actor === ANONYMOUS ? [client, client] : [actor.credentialId, actor.name]
    const { rateLimit, refusal, isFirstRefusal } = await this.#rates.count(key, identifier, calls)
    if (refusal && isFirstRefusal) await this.#audit.refusal({ actor: actor.name, operation, target }, refusal)
    return { actor, rateLimit, refusal }
  }

  async refuse({ client, operation, target }: Arrival, refusal: ServiceError): Promise<AdmissionResult> {
    if (refusal.status < 500 && !(await this.#unidentified.count(client, client)).refusal)
      await this.#audit.refusal({ actor: UNIDENTIFIED.name, operation, target }, refusal)
    return { actor: UNIDENTIFIED, refusal }
  }
}
