// Who is signed in. The key and the name on the screen only ever change together, and in all tabs.
import { createClient, isErrorEnvelope, type OperationName, type Output } from '../../client/index.js'
import { serviceUrl, watchedFetch } from './connection.js'
import { dropDrafts } from './drafts.js'
import { hasStatus } from './requests.js'
import { shared } from './shared.js'

const KEY = `stepgate key ${document.baseURI}`

export type Identity = Output<'getIdentity'>

/** A session is empty when nobody is signed in. */
interface Session {
  key?: string
  who?: Identity
  isRemembered?: boolean
}

/** Undefined until it is known, and null for someone who must sign in. */
export const identity = shared<Identity | null | undefined>(undefined)
/** Why the name on the screen has changed or gone, when the person did not do that here. */
export const identityNotice = shared<string | undefined>(undefined)

let heldKey = sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY) ?? undefined
export const hasKey = (): boolean => heldKey !== undefined

function adopt({ key, who, isRemembered }: Session): void {
  heldKey = key
  if (key === undefined || isRemembered) sessionStorage.removeItem(KEY)
  else sessionStorage.setItem(KEY, key)
  identityNotice.set(undefined)
  identity.set(who ?? null)
}

const otherTabs = new BroadcastChannel(KEY)
otherTabs.addEventListener('message', ({ data }: MessageEvent<Session>) => adopt(data))

function adoptInAllTabs(session: Session): void {
  if (session.key !== undefined && session.isRemembered) localStorage.setItem(KEY, session.key)
  else localStorage.removeItem(KEY)
  adopt(session)
  otherTabs.postMessage(session)
}

async function noteRefusal(response: Response): Promise<void> {
  const envelope: unknown = await response.json().catch(() => undefined)
  if (hasKey())
    identityNotice.set(isErrorEnvelope(envelope) ? envelope.error.message : 'Your key is no longer accepted.')
  else if (identity.get()) identityNotice.set('Your session has ended. Reload the page to sign in again.')
  identity.set(null)
}

export const client = createClient({
  baseUrl: serviceUrl,
  apiKey: () => heldKey,
  async fetch(url, init) {
    const sentKey = heldKey
    const response = await watchedFetch(url, init)
    if (response.status === 401 && sentKey === heldKey) await noteRefusal(response.clone())
    return response
  },
  retries: 1,
  reconnectMs: Infinity,
})

/** The drafts go too, since the next person at this screen may be someone else. */
export function signOut(): void {
  dropDrafts()
  adoptInAllTabs({})
}

/** Asks the service who is calling. Without a key that is a gateway's user, or "anonymous" where there is no `auth`. */
export async function identify(): Promise<void> {
  const sentKey = heldKey
  try {
    const { data: who } = await client.getIdentity()
    if (sentKey !== heldKey || JSON.stringify(who) === JSON.stringify(identity.get())) return
    const before = identity.get()
    if (before && before.name !== who.name) identityNotice.set(`You are now ${who.name}, and no longer ${before.name}.`)
    identity.set(who)
  } catch (error) {
    if (!hasStatus(error, 401)) throw error
  }
}

/** Throws if the user is no longer the one shown. A gateway's cookie can be changed by another tab at any time. */
export async function confirmIdentity(): Promise<void> {
  const shown = identity.get()
  if (hasKey() || !shown || shown.name === 'anonymous') return
  await identify()
  if (identity.get()?.name === shown.name) return
  identityNotice.set(`${identityNotice.get()} Nothing was sent.`)
  throw new Error(identityNotice.get())
}

export async function signIn(key: string, isRemembered: boolean): Promise<void> {
  if (!/^[\x21-\x7e]+$/.test(key)) throw new Error('A key has only letters, digits and ASCII signs.')
  const { data: who } = await createClient({ baseUrl: serviceUrl, apiKey: key, retries: 0 }).getIdentity()
  adoptInAllTabs({ key, who, isRemembered })
}

export function may(name: OperationName): boolean {
  return identity.get()?.operations.includes(name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)) ?? false
}

/** An editor and an admin may do what any lower role may. */
export function actsAs(role: 'approver' | 'runner' | 'editor' | 'admin'): boolean {
  const enough = role === 'admin' ? [role] : [role, 'editor', 'admin']
  return identity.get()?.roles.some((held) => enough.includes(held)) ?? false
}
