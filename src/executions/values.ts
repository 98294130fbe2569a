import { hash } from 'node:crypto'
import { LRUCache } from 'lru-cache'
import type { Ref, Stored } from './core/refs.js'

/** The results of the longest loop that is allowed by default, and as many again. */
const MOST_CACHED = 20_000

/** A value whose JSON is no longer than a digest is its own key, behind this mark, and needs no row. */
const SHORT_MARK = '='
const KEY_LENGTH = 22

export const hasRow = ({ key }: Stored): boolean => !key.startsWith(SHORT_MARK)

/** New values on their way to the store. They go in with the events that refer to them, or not at all. */
export class Stash {
  /** JSON text, by key. */
  readonly bodies = new Map<string, string>()
  bytes = 0

  /** The key is a digest of the value. Equal values are then stored once, and the core can tell that they are equal. */
  put(value: unknown): Stored {
    const body = JSON.stringify(value ?? null)
    if (body.length > KEY_LENGTH) return this.adopt(hash('sha256', body, 'base64url').slice(0, KEY_LENGTH), body)
    const bytes = Buffer.byteLength(body)
    this.bytes += bytes
    return { key: SHORT_MARK + body, bytes }
  }

  adopt(key: string, body: string): Stored {
    const bytes = Buffer.byteLength(body)
    this.bodies.set(key, body)
    this.bytes += bytes
    return { key, bytes }
  }
}

/** The values share their parts with a cache, so they must not be changed. */
export type ReadValues = (refs: Ref[]) => Promise<unknown[]>
export type LoadBodies = (rootId: string, keys: string[]) => Promise<Map<string, string>>

export class Values {
  readonly #load: LoadBodies
  /**
   * A stored value never changes. Room for several of the largest, or a loop's items would push its inputs out.
   * A small one takes far more memory than its text, so their number is bounded too.
   */
  readonly #cache = new LRUCache<string, { value: unknown }>({ maxSize: 32 * 1024 * 1024, max: MOST_CACHED })

  constructor(load: LoadBodies) {
    this.#load = load
  }

  /** `unflushed` is for the execution's owner alone. Everyone else reads what is committed. */
  readerFor(rootId: string, unflushed?: ReadonlyMap<string, string>): ReadValues {
    // Or each item of one loop would put together all the results of another.
    const lists = new WeakMap<object, unknown[]>()

    return async (refs) => {
      const found = new Map<string, unknown>()
      const missing = new Set<string>()
      const keep = (key: string, body: string): void => {
        found.set(key, JSON.parse(body))
        this.#cache.set(key, { value: found.get(key) }, { size: body.length + 100 })
      }
      const gather = (ref: Ref): void => {
        if (!ref || 'value' in ref || lists.has(ref)) return
        if ('list' in ref) return ref.list.forEach(gather)
        if ('fields' in ref) return ref.fields.forEach(([, each]) => gather(each))
        if (!hasRow(ref)) return
        const [cached, body] = [this.#cache.get(ref.key), unflushed?.get(ref.key)]
        if (cached) found.set(ref.key, cached.value)
        else if (body === undefined) missing.add(ref.key)
        else keep(ref.key, body)
      }
      const assemble = (ref: Ref): unknown => {
        if (!ref) return null
        if ('value' in ref) return ref.value
        if ('key' in ref) return hasRow(ref) ? found.get(ref.key) : JSON.parse(ref.key.slice(1))
        if ('fields' in ref) return Object.fromEntries(ref.fields.map(([name, each]) => [name, assemble(each)]))
        if (!lists.has(ref)) lists.set(ref, ref.list.map(assemble))
        return lists.get(ref)
      }

      refs.forEach(gather)
      if (missing.size > 0) for (const [key, body] of await this.#load(rootId, [...missing])) keep(key, body)
      return refs.map(assemble)
    }
  }
}
