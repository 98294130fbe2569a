// What all calls to the outside have in common.
import type { Dispatcher, fetch, Pool, request } from 'undici'
import { messageOf } from '../kernel/wording.js'
import { chooseProxy, type Proxies } from './proxies.js'

export type Fetch = typeof fetch
export type SendRequest = (
  url: URL,
  options: Parameters<typeof request>[1],
) => Promise<Dispatcher.ResponseData<unknown>>

type Undici = typeof import('undici')

/** undici's own timeouts would give up at 300 s, whatever the step allows. */
const NO_TIMEOUTS = { headersTimeout: 0, bodyTimeout: 0 }

function openAgent(undici: Undici, proxy: string | undefined): Dispatcher {
  if (!proxy) return new undici.Agent(NO_TIMEOUTS)
  return new undici.ProxyAgent({
    uri: proxy,
    // Proxies commonly open tunnels only to port 443, so plain HTTP is handed to them as it is.
    proxyTunnel: false,
    factory: (origin, options: Pool.Options) => new undici.Pool(origin, { ...options, ...NO_TIMEOUTS }),
  })
}

/** One pool of direct connections, and one for each proxy. undici is loaded when the first call is made. */
export class Outbound {
  #undici?: Promise<Undici>
  readonly #agents = new Map<string | undefined, Dispatcher>()
  readonly #proxyOf: ReturnType<typeof chooseProxy>

  constructor(proxies: Proxies) {
    this.#proxyOf = chooseProxy(proxies)
  }

  /** Redirects are never followed: they would carry a key to an address that nobody configured. */
  readonly fetch: Fetch = async (url, options) => {
    const undici = await (this.#undici ??= import('undici'))
    const dispatcher = this.#agentFor(undici, typeof url === 'object' && 'url' in url ? url.url : url)
    return undici.fetch(url, { ...options, dispatcher, redirect: 'manual' })
  }

  /** Without the web streams of `fetch`, and so several times as quick. It follows no redirect either. */
  readonly request: SendRequest = async (url, options) => {
    const undici = await (this.#undici ??= import('undici'))
    return undici.request(url, { dispatcher: this.#agentFor(undici, url), ...options })
  }

  #agentFor(undici: Undici, url: URL | string): Dispatcher {
    const proxy = this.#proxyOf(url)
    const agent = this.#agents.get(proxy) ?? openAgent(undici, proxy)
    this.#agents.set(proxy, agent)
    return agent
  }

  async close(): Promise<void> {
    await this.#undici
    await Promise.all([...this.#agents.values()].map((agent) => agent.destroy()))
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

/** The codes of a connection that was made and then ended, which one request can cause. */
const HANG_UPS = ['UND_ERR_SOCKET', 'ECONNRESET', 'EPIPE']

/** For a request that got no reply: whether that is because no connection could be made. */
export function isUnreachable(error: unknown): boolean {
  return !HANG_UPS.includes((error as NodeJS.ErrnoException).code ?? '')
}

const NOT_CONNECTED = ['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'UND_ERR_CONNECT_TIMEOUT']

/** For a failed `fetch`: whether it is certain that nothing was sent. */
export function neverConnected(error: unknown): boolean {
  const { code = '', cause } = (error ?? {}) as NodeJS.ErrnoException
  return NOT_CONNECTED.includes(code) || (cause !== undefined && neverConnected(cause))
}

/** The most that `setTimeout` takes. A longer delay would overflow, and fire at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1

/** One reason serves every abort, since making an error with a stack for each call is slow. */
const CALLED_OFF = new DOMException('This operation was aborted', 'AbortError')

/** A signal that aborts with `outer`, or by itself after `timeoutMs`. */
export class Deadline {
  hasPassed = false
  readonly #controller = new AbortController()
  readonly #timer: NodeJS.Timeout
  readonly #outer: AbortSignal
  readonly #abort = (): void => this.#controller.abort(CALLED_OFF)

  constructor(outer: AbortSignal, timeoutMs: number) {
    this.#outer = outer
    this.#timer = setTimeout(
      () => {
        this.hasPassed = true
        this.#abort()
      },
      Math.min(timeoutMs, LONGEST_TIMER_MS),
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
