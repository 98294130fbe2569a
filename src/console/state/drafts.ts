// What has been typed and not yet sent. It is kept for the tab, so it outlives the page, a reload and a new sign-in.
import { shared } from './shared.js'

const PREFIX = `stepgate draft ${document.baseURI} `

/** Drafts that the browser had no room for. They last until the page is reloaded. */
const inMemory = new Map<string, string>()
const changes = shared(0)

addEventListener('beforeunload', (event) => inMemory.size > 0 && event.preventDefault())

export function readDraft<Value>(name: string): Value | undefined {
  const json = inMemory.get(name) ?? sessionStorage.getItem(PREFIX + name)
  return json === null ? undefined : (JSON.parse(json) as Value)
}

/** With no value, the draft is dropped. */
export function writeDraft(name: string, value: unknown): void {
  inMemory.delete(name)
  sessionStorage.removeItem(PREFIX + name)
  try {
    if (value !== undefined) sessionStorage.setItem(PREFIX + name, JSON.stringify(value))
  } catch {
    inMemory.set(name, JSON.stringify(value))
  }
  changes.set(changes.get() + 1)
}

function namesFrom(start: string): string[] {
  const stored = Object.keys(sessionStorage).flatMap((key) => (key.startsWith(PREFIX) ? key.slice(PREFIX.length) : []))
  return [...stored, ...inMemory.keys()].filter((name) => name.startsWith(start))
}

export const hasDrafts = (start: string): boolean => namesFrom(start).length > 0

/** Drops the drafts whose names begin with `start`. */
export function dropDrafts(start = ''): void {
  for (const name of namesFrom(start)) writeDraft(name, undefined)
}

/** Like `useState`. The value is undefined while there is no draft. */
export function useDraft<Value>(name: string): [Value | undefined, (value: Value | undefined) => void] {
  changes.use()
  return [readDraft<Value>(name), (value) => writeDraft(name, value)]
}
