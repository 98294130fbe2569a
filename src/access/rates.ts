import type * as Limiters from 'rate-limiter-flexible'
import type { RateLimit } from '../client/envelopes.js'
import { isoTime } from '../kernel/clock.js'
import { ServiceError } from '../kernel/errors.js'
import { onFirstUse } from '../kernel/first-use.js'
import type { RateLimitSettings } from './schema.js'

const limiters = onFirstUse<typeof Limiters>('rate-limiter-flexible')

interface Allowance {
  rateLimit: RateLimit
  refusal?: ServiceError
  /** No earlier request of this window was refused. */
  isFirstRefusal: boolean
}

/** Counts requests in fixed windows, in this process's memory. */
export class Rates {
  #limiter?: Limiters.RateLimiterMemory
  readonly #max: number
  readonly #windowMs: number

  constructor({ max, window = 60_000 }: RateLimitSettings) {
    this.#max = max
    this.#windowMs = window
  }

  async count(key: string, identifier: string, requests = 1): Promise<Allowance> {
    const { RateLimiterMemory, RateLimiterRes } = limiters()
    this.#limiter ??= new RateLimiterMemory({ points: this.#max, duration: this.#windowMs / 1000 })
    const { remainingPoints, consumedPoints, msBeforeNext } = await this.#limiter
      .consume(key, requests)
      .catch((result: unknown) => (result instanceof RateLimiterRes ? result : Promise.reject(result)))
    const retryAfterMs = Math.max(Math.ceil(msBeforeNext), 1)
    const allowed = consumedPoints <= this.#max
    const rateLimit = {
      allowed,
      remaining: remainingPoints,
      reset_time: isoTime(Date.now() + retryAfterMs),
      identifier,
    }
    if (allowed) return { rateLimit, isFirstRefusal: false }
    const message = `More than ${this.#max} requests in ${this.#windowMs} ms (rateLimit). Try again in ${retryAfterMs} ms.`
    const refusal = new ServiceError('RATE_LIMIT_EXCEEDED', message, { retryAfterMs })
    return { rateLimit, refusal, isFirstRefusal: consumedPoints - requests <= this.#max }
  }
}
