import type { RateLimit } from '../client/envelopes.js'
import { type Actor, ANONYMOUS, STRANGER } from '../kernel/actor.js'
import { ServiceError } from '../kernel/errors.js'
import type { Audit, Deed } from './audit.js'
import type { Identify, Presented } from './identify.js'
import { Rates } from './rates.js'
import type { RateLimitSettings } from './schema.js'

/** Anyone can be refused without end, and must not be able to fill the disk with the record of it. */
const AUDITED_STRANGERS = { max: 60, window: 60_000 }

export interface Arrival extends Presented, Omit<Deed, 'actor'> {
  /** The client's own address, as a trusted gateway reports it. */
  client: string
}

export interface Admission {
  actor: Actor
  rateLimit?: RateLimit
  refusal?: ServiceError
}

/** Finds out who is calling, before a body is read, and whether they have called too often. */
export class Door {
  readonly #identify: Identify
  readonly #audit: Audit
  readonly #rates?: Rates
  readonly #strangers = new Rates(AUDITED_STRANGERS)

  constructor(identify: Identify, audit: Audit, rateLimit: RateLimitSettings | undefined) {
    this.#identify = identify
    this.#audit = audit
    this.#rates = rateLimit && new Rates(rateLimit)
  }

  async admit(arrival: Arrival): Promise<Admission> {
    try {
      return await this.count(await this.#identify(arrival), arrival, 1)
    } catch (error) {
      if (!(error instanceof ServiceError)) throw error
      return this.turnAway(arrival, error)
    }
  }

  /** Also for the further calls that one request brings. Only the first refusal of a window is audited. */
  async count(actor: Actor, { client, operation, target }: Arrival, calls: number): Promise<Admission> {
    if (!this.#rates) return { actor }
    const [key, identifier] = actor === ANONYMOUS ? [client, client] : [actor.credentialId, actor.name]
    const { rateLimit, refusal, isFirstRefusal } = await this.#rates.count(key, identifier, calls)
    if (refusal && isFirstRefusal) await this.#audit.refusal({ actor: actor.name, operation, target }, refusal)
    return { actor, rateLimit, refusal }
  }

  async turnAway({ client, operation, target }: Arrival, refusal: ServiceError): Promise<Admission> {
    if (refusal.status < 500 && !(await this.#strangers.count(client, client)).refusal)
      await this.#audit.refusal({ actor: STRANGER.name, operation, target }, refusal)
    return { actor: STRANGER, refusal }
  }
}
