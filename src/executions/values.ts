import { hash } from 'node:crypto'
import { ByteCache, heapBytesOf, MIB } from '../kernel/cache.js'
import { ServiceError } from '../kernel/errors.js'
import { canonicalJson, type JsonObject } from '../kernel/json.js'
import type { Message } from '../kernel/shapes.js'
import type { Ref, Stored } from './core/stored.js'
import { sharedBytesOf } from './file-rows.js'

/** The results of the longest loop that is allowed by default, and as many again. */
const MOST_CACHED = 20_000
const CACHE_BYTES = 64 * MIB
/** The most that one value counts for. A loop's items would otherwise push out a large input, which each of them reads. */
const HEAVIEST_BYTES = CACHE_BYTES / 4

/** A value whose JSON is no longer than a key stays in its event, and needs no row. */
const KEY_LENGTH = 22

function holds(value: unknown, text: string): boolean {
  return typeof value === 'object' && value !== null
    ? Object.values(value).some((each) => holds(each, text))
    : value === text
}

/** New values on their way to the store. They go in with the events that refer to them, or not at all. */
export class Stash {
  /** JSON text, by key. */
  readonly bodies = new Map<string, string>()
  bytes = 0

  /** The key is a digest of the value. Equal values are then stored once, and the core can tell that they are equal. */
  put(value: unknown): Ref {
    const body = JSON.stringify(value ?? null)
    if (body.length > KEY_LENGTH) return this.adopt(hash('sha256', body, 'base64url').slice(0, KEY_LENGTH), body)
    this.bytes += body.length
    return { value: JSON.parse(body) as unknown }
  }

  /** An attachment that `variables` hold is stored already, and so takes no more room. */
  putMessages(messages: Message[], variables: JsonObject): Ref {
    for (const { attachments = [] } of messages)
      for (const file of attachments) if (holds(variables, file)) this.bytes -= sharedBytesOf(file)
    return this.put(messages)
  }

  /** Reads with `read` what is not one of its own values. */
  async read(refs: Ref[], read: ReadValues): Promise<unknown[]> {
    const bodies = refs.map((ref) => (ref && 'key' in ref ? this.bodies.get(ref.key) : undefined))
    const others = await read(refs.map((ref, index) => (bodies[index] === undefined ? ref : null)))
    return bodies.map((body, index) => (body === undefined ? others[index] : (JSON.parse(body) as unknown)))
  }

  adopt(key: string, body: string): Stored {
    const bytes = Buffer.byteLength(body)
    this.bodies.set(key, body)
    this.bytes += bytes
    return { key, bytes }
  }
}

/** A digest of each item's value. Equal items are told apart by their order. A fork's log holds these. */
export function identitiesOf(items: unknown[]): string[] {
  const counts = new Map<string, number>()
  return items.map((item) => {
    const digest = hash('sha256', canonicalJson(item ?? null), 'base64url').slice(0, KEY_LENGTH)
    const earlier = counts.get(digest) ?? 0
    counts.set(digest, earlier + 1)
    return earlier === 0 ? digest : `${digest}.${earlier}`
  })
}

/** The values share their parts with a cache, so they must not be changed. */
export type ReadValues = (refs: Ref[]) => Promise<unknown[]>
type LoadBodies = (rootId: string, keys: string[]) => Promise<Map<string, string>>

export class Values {
  readonly #load: LoadBodies
  /** A stored value never changes. */
  readonly #cache = new ByteCache<{ value: unknown }>(CACHE_BYTES, MOST_CACHED)

  constructor(load: LoadBodies) {
    this.#load = load
  }

  /** `unflushed` is for the execution's owner alone. Everyone else reads what is committed. */
  readerFor(rootId: string, unflushed?: ReadonlyMap<string, string>): ReadValues {
    // Or each item of one loop would put together all the results of another.
    const lists = new WeakMap<object, unknown[]>()

    return async (refs) => {
      const found = new Map<string, unknown>()
      const missing: string[] = []
      for (const key of keysOfRows(refs, lists, new Set())) {
        const [cached, body] = [this.#cache.get(key), unflushed?.get(key)]
        if (cached) found.set(key, cached.value)
        else if (body === undefined) missing.push(key)
        else found.set(key, this.#keep(key, body))
      }
      if (missing.length > 0)
        for (const [key, body] of await this.#load(rootId, missing)) found.set(key, this.#keep(key, body))
      return refs.map((ref) => assemble(ref, found, lists))
    }
  }

  /** For the values of another execution, which gives nothing if it has been erased. */
  readUnlessErased(rootId: string, refs: Ref[]): Promise<unknown[] | undefined> {
    return this.readerFor(rootId)(refs).catch((error: unknown) => {
      if (error instanceof ServiceError && error.code === 'NOT_FOUND') return undefined
      throw error
    })
  }

  #keep(key: string, body: string): unknown {
    const value: unknown = JSON.parse(body)
    this.#cache.set(key, { value }, Math.min(heapBytesOf(value), HEAVIEST_BYTES))
    return value
  }
}

/** The lists that have been put together, by their references. */
type Lists = WeakMap<object, unknown[]>

function keysOfRows(refs: Ref[], lists: Lists, keys: Set<string>): Set<string> {
  for (const ref of refs) {
    if (!ref || 'value' in ref) continue
    if ('fields' in ref)
      keysOfRows(
        ref.fields.map((field) => field[1]),
        lists,
        keys,
      )
    else if ('list' in ref) keysOfRows(lists.has(ref) ? [] : ref.list, lists, keys)
    else keys.add(ref.key)
  }
  return keys
}

function assemble(ref: Ref, found: Map<string, unknown>, lists: Lists): unknown {
  if (!ref) return null
  if ('value' in ref) return ref.value
  if ('key' in ref) return found.get(ref.key)
  if ('list' in ref) {
    if (!lists.has(ref))
      lists.set(
        ref,
        ref.list.map((each) => assemble(each, found, lists)),
      )
    return lists.get(ref)
  }
  // The names are ours, or the ids of steps, so none is `__proto__`.
  const whole: JsonObject = {}
  for (const field of ref.fields) whole[field[0]] = assemble(field[1], found, lists)
  return whole
}
