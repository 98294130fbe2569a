// Whether the service can be reached, and whether it wants fewer requests.
import { shared } from './shared.js'

const PROBE_EVERY_MS = 2000

export const serviceUrl = new URL('..', document.baseURI).href
export const isOnline = shared(true)
/** Set from a 429 until its delay has passed. Nothing is polled meanwhile. */
export const isRateLimited = shared(false)
let rateTimer: ReturnType<typeof setTimeout> | undefined

function noteConnection(isThere: boolean): void {
  if (isThere === isOnline.get()) return
  isOnline.set(isThere)
  if (isThere) return
  const timer = setInterval(
    () => (isOnline.get() ? clearInterval(timer) : void watchedFetch(`${serviceUrl}health`, {}).catch(() => {})),
    PROBE_EVERY_MS,
  )
}

function noteRateLimit({ headers }: Response): void {
  isRateLimited.set(true)
  clearTimeout(rateTimer)
  rateTimer = setTimeout(() => isRateLimited.set(false), 1000 * (Number(headers.get('retry-after')) || 1))
}

export async function watchedFetch(url: string, init: RequestInit): Promise<Response> {
  try {
    const response = await fetch(url, init)
    // Every reply of the service has a request id, and a gateway's own error page has none.
    noteConnection(response.status < 500 || response.headers.has('x-request-id'))
    if (response.status === 429) noteRateLimit(response)
    return response
  } catch (error) {
    if (!init.signal?.aborted) noteConnection(false)
    throw error
  }
}
