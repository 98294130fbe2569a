// What calls to model providers and to services have in common.
import type { Agent, fetch } from 'undici'
import { messageOf } from '../kernel/wording.js'

export type Fetch = typeof fetch

/** One pool of connections. undici is loaded when the first call is made. */
export class Outbound {
  #client?: Promise<{ agent: Agent; fetch: Fetch }>

  /** Redirects are never followed: they would carry a key to an address that nobody configured. */
  readonly fetch: Fetch = async (url, options) => {
    // undici's own timeouts would give up at 300 s, whatever the step allows.
    this.#client ??= import('undici').then(({ Agent, fetch }) => ({
      agent: new Agent({ headersTimeout: 0, bodyTimeout: 0 }),
      fetch,
    }))
    const client = await this.#client
    return client.fetch(url, { ...options, dispatcher: client.agent, redirect: 'manual' })
  }

  async close(): Promise<void> {
    await (await this.#client)?.agent.destroy()
  }
}

/** The delay that a reply's headers ask for. */
export function retryAfterMs(headers: Record<string, string>, now: number): number | undefined {
  const { 'retry-after-ms': milliseconds = '', 'retry-after': secondsOrDate = '' } = headers
  const readings = [
    parseFloat(milliseconds),
    secondsOrDate ? Number(secondsOrDate) * 1000 : NaN,
    Date.parse(secondsOrDate) - now,
  ]
  const delayMs = readings.find((reading) => !Number.isNaN(reading))
  return delayMs === undefined ? undefined : Math.ceil(Math.max(delayMs, 0))
}

/** "fetch failed" says nothing; the error at the bottom of the chain does. */
export function rootCauseOf(error: unknown): string {
  if (error instanceof AggregateError && !error.message) return rootCauseOf(error.errors[0])
  return error instanceof Error && error.cause !== undefined ? rootCauseOf(error.cause) : messageOf(error)
}

/** A signal that aborts with `outer`, or by itself after `timeoutMs`. */
export class Deadline {
  hasPassed = false
  readonly #controller = new AbortController()
  readonly #timer: NodeJS.Timeout
  readonly #outer: AbortSignal
  readonly #abort = (): void => this.#controller.abort()

  constructor(outer: AbortSignal, timeoutMs: number) {
    this.#outer = outer
    // A longer delay would overflow, and fire at once.
    this.#timer = setTimeout(
      () => {
        this.hasPassed = true
        this.#abort()
      },
      Math.min(timeoutMs, 2 ** 31 - 1),
    )
    if (outer.aborted) this.#abort()
    outer.addEventListener('abort', this.#abort)
  }

  get signal(): AbortSignal {
    return this.#controller.signal
  }

  release(): void {
    clearTimeout(this.#timer)
    this.#outer.removeEventListener('abort', this.#abort)
  }

  /** Also aborts whatever is still open, such as a reply that was not read to its end. */
  end(): void {
    this.release()
    this.#abort()
  }
}
