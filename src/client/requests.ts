// One operation's request, sent until it is answered or may not be sent again.
import { ConnectionError, StepgateError } from './errors.js'
import { isErrorEnvelope } from './guards.js'
import { randomId } from './ids.js'

// Each option names `undefined`, so that `process.env.KEY` fits it under `exactOptionalPropertyTypes`.
export interface ClientOptions {
  /** With its path, if a gateway serves Stepgate under one. */
  baseUrl: string
  /** An API key or a JWT. A function is asked before each request, so that it can renew a token. */
  apiKey?: string | (() => string | undefined | Promise<string | undefined>) | undefined
  /** Sent with every request. */
  headers?: Record<string, string> | undefined
  /** How often a request is sent again; 3 by default. */
  retries?: number | undefined
  /** Before the first retry, and then doubled, unless the service asks for another delay; 250 by default. */
  retryDelayMs?: number | undefined
  /** How long a stream that broke keeps trying to reconnect; 60000 by default. */
  reconnectMs?: number | undefined
  fetch?: ((url: string, init: RequestInit) => Promise<Response>) | undefined
}

export interface CallOptions {
  signal?: AbortSignal | undefined
  /** For a call that starts an execution or sends a signal. A random one by default, so that no retry does so twice. */
  idempotencyKey?: string | undefined
  /** Such as `if-match`, `x-runtime`, `last-event-id` or `traceparent`. */
  headers?: Record<string, string> | undefined
}

export interface Route {
  method: string
  path: string
  query: readonly string[]
  /** `fields` are given beside the parameters, and a `whole` body as `body`. */
  body?: 'fields' | 'whole'
  isKeyed?: boolean
  /** It honours `Prefer: return=minimal`. */
  hasMinimal?: boolean
  replies: 'data' | 'page' | 'file'
}

export const DEFAULT_RETRY_DELAY_MS = 250
const LONGEST_DELAY_MS = 60_000
/** When a gateway sends these, the service may be restarting. */
const GATEWAY_STATUSES = [429, 502, 503, 504]

export function pause(delayMs: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted()
    const timer = setTimeout(end, delayMs)
    function end(): void {
      clearTimeout(timer)
      signal?.removeEventListener('abort', end)
      if (signal?.aborted) reject(signal.reason as Error)
      else resolve()
    }
    signal?.addEventListener('abort', end)
  })
}

export function isTransient(error: unknown): error is StepgateError | ConnectionError {
  if (error instanceof StepgateError) return error.retryable
  return error instanceof ConnectionError && (error.status === undefined || GATEWAY_STATUSES.includes(error.status))
}

/** A request that may have had its effect is sent again only if a second time does no harm. */
function mayRetry(error: unknown, { method, path, isKeyed }: Route): boolean {
  if (!isTransient(error)) return false
  if (method === 'GET' || isKeyed) return true
  if (error instanceof ConnectionError) return error.wasRefused || method === 'PUT'
  const callsTools = path === '/chat' || path.endsWith('/call')
  return !callsTools || error.status === 429 || error.status === 503
}

function toSegment(name: string, value: unknown): string {
  // A URL would drop these, and the request would go to another route.
  if (typeof value !== 'string' || /^\.{0,2}$/.test(value))
    throw new TypeError(`\`${name}\` cannot be ${JSON.stringify(value)}.`)
  return encodeURIComponent(value)
}

function encode(route: Route, input: object): { target: string; body?: string } {
  const rest: Record<string, unknown> = { ...input }
  function take(name: string): unknown {
    const value = rest[name]
    delete rest[name]
    return value
  }
  const path = route.path.replace(/\{(\w+)\}/g, (_whole, name: string) => toSegment(name, take(name)))
  const search = new URLSearchParams()
  // Without a body, what is left goes along too, so that the service can name a misspelt parameter.
  for (const name of route.body ? route.query : Object.keys(rest))
    for (const value of [take(name) ?? []].flat() as string[]) search.append(name, value)
  const body = route.body && JSON.stringify(route.body === 'whole' ? rest.body : rest)
  return { target: search.size > 0 ? `${path}?${search.toString()}` : path, body }
}

/** `read` takes a reply that succeeded. If it throws, the reply was cut off or is not Stepgate's. */
export async function send<Result>(
  settings: ClientOptions,
  route: Route,
  input: object,
  options: CallOptions,
  read: (response: Response) => Promise<Result>,
): Promise<Result> {
  const { baseUrl, apiKey, retries = 3, retryDelayMs = DEFAULT_RETRY_DELAY_MS, fetch: request = fetch } = settings
  const { signal, idempotencyKey = randomId('idem') } = options
  const { target, body } = encode(route, input)
  const headers = new Headers(settings.headers)
  if (body !== undefined) headers.set('content-type', 'application/json')
  if (route.isKeyed) headers.set('idempotency-key', idempotencyKey)
  for (const [name, value] of Object.entries(options.headers ?? {})) headers.set(name, value)

  async function attempt(): Promise<Result> {
    const credential = typeof apiKey === 'function' ? await apiKey() : apiKey
    if (credential) headers.set('authorization', `Bearer ${credential}`)
    let response: Response | undefined
    try {
      response = await request(baseUrl.replace(/\/+$/, '') + target, { method: route.method, headers, body, signal })
      if (response.ok) return await read(response)
      const envelope: unknown = await response.json()
      throw isErrorEnvelope(envelope) ? new StepgateError(response.status, envelope) : new SyntaxError('No envelope')
    } catch (error) {
      signal?.throwIfAborted()
      if (!(error instanceof TypeError || error instanceof SyntaxError)) throw error
      throw new ConnectionError(baseUrl, error, error instanceof SyntaxError ? response?.status : undefined)
    }
  }

  for (let retried = 0; ; retried++) {
    try {
      return await attempt()
    } catch (error) {
      const askedMs = error instanceof StepgateError ? error.envelope.error.retry_after_ms : undefined
      const delayMs = askedMs ?? Math.min(retryDelayMs * 2 ** retried * (0.5 + Math.random() / 2), LONGEST_DELAY_MS)
      if (retried >= retries || delayMs > LONGEST_DELAY_MS || !mayRetry(error, route)) throw error
      await pause(delayMs, signal)
    }
  }
}
