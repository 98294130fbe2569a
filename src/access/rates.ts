import { RateLimiterMemory, RateLimiterRes } from 'rate-limiter-flexible'
import type { RateLimit } from '../client/envelopes.js'
import { isoTime } from '../kernel/clock.js'
import { ServiceError } from '../kernel/errors.js'
import type { RateLimitSettings } from './schema.js'

interface Allowance {
  rateLimit: RateLimit
  refusal?: ServiceError
  /** No earlier request of this window was refused. */
  isFirstRefusal: boolean
}

/** Counts requests in fixed windows, in this process's memory. */
export class Rates {
  readonly #limiter: RateLimiterMemory
  readonly #max: number
  readonly #windowMs: number

  constructor({ max, window = 60_000 }: RateLimitSettings) {
    this.#limiter = new RateLimiterMemory({ points: max, duration: window / 1000 })
    this.#max = max
    this.#windowMs = window
  }

  async count(key: string, identifier: string, requests = 1): Promise<Allowance> {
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
