import { createClient, type OperationName, type Output, StepgateError } from '../../client/index.js'
import { shared } from './shared.js'

const KEY = `stepgate key ${document.baseURI}`
const PROBE_EVERY_MS = 2000

export type Identity = Output<'getIdentity'>

/** Undefined until it is known, and null for someone who must sign in. */
export const identity = shared<Identity | null | undefined>(undefined)
export const isOnline = shared(true)

export const storedKey = (): string | undefined => sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY) ?? undefined

function noteConnection(isThere: boolean): void {
  if (isThere === isOnline.get()) return
  isOnline.set(isThere)
  if (isThere) return
  const timer = setInterval(
    () => (isOnline.get() ? clearInterval(timer) : void client.getHealth().catch(() => {})),
    PROBE_EVERY_MS,
  )
}

async function watchedFetch(url: string, init: RequestInit): Promise<Response> {
  try {
    const response = await fetch(url, init)
    // Every reply of the service has a request id, and a gateway's own error page has none.
    noteConnection(response.status < 500 || response.headers.has('x-request-id'))
    if (response.status === 401) identity.set(null)
    return response
  } catch (error) {
    if (!init.signal?.aborted) noteConnection(false)
    throw error
  }
}

export const serviceUrl = new URL('..', document.baseURI).href
export const client = createClient({
  baseUrl: serviceUrl,
  apiKey: storedKey,
  fetch: watchedFetch,
  retries: 1,
  reconnectMs: Infinity,
})

export function signOut(): void {
  for (const storage of [sessionStorage, localStorage]) storage.removeItem(KEY)
  identity.set(null)
}

/** With no key that is a gateway's user, or anyone where there is no `auth`. */
export async function identify(): Promise<void> {
  try {
    identity.set((await client.getIdentity()).data)
  } catch (error) {
    if (!(error instanceof StepgateError && error.status === 401)) throw error
  }
}

export async function signIn(key: string, isRemembered: boolean): Promise<void> {
  if (!/^[\x21-\x7e]+$/.test(key)) throw new Error('A key has only letters, digits and ASCII signs.')
  const { data } = await createClient({ baseUrl: serviceUrl, apiKey: key, retries: 0 }).getIdentity()
  signOut()
  ;(isRemembered ? localStorage : sessionStorage).setItem(KEY, key)
  identity.set(data)
}

export function may(name: OperationName): boolean {
  return identity.get()?.operations.includes(name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)) ?? false
}

/** An editor and an admin may do what any lower role may. */
export function actsAs(role: 'approver' | 'runner' | 'editor'): boolean {
  return identity.get()?.roles.some((held) => [role, 'editor', 'admin'].includes(held)) ?? false
}
