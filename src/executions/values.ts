import { hash } from 'node:crypto'
import { ByteCache } from '../kernel/cache.js'
import { ServiceError } from '../kernel/errors.js'
import { canonicalJson, type JsonObject } from '../kernel/json.js'
import type { Message } from '../kernel/shapes.js'
import { bytesOf } from './core/refs.js'
import type { Ref, Stored } from './core/stored.js'
import { sharedBytesOf } from './file-rows.js'
import { CACHE_BYTES, type Parsed, ValueReader } from './value-reader.js'

/** The results of the longest loop that is allowed by default, and as many again. */
const MOST_CACHED = 20_000

/** A value whose JSON is no longer than a key stays in its event, and needs no row. */
const KEY_LENGTH = 22

function holds(value: unknown, text: string): boolean {
  return typeof value === 'object' && value !== null
    ? Object.values(value).some((each) => holds(each, text))
    : value === text
}

/**
 * `keep` takes a value that needs a row. Its key is a digest, so that equal values are stored once, and the core can
 * tell that they are equal.
 */
export function toRef(value: unknown, keep: (key: string, body: string) => void): Stored | { value: unknown } {
  if (Number.isSafeInteger(value) && !Object.is(value, -0)) return { value }
  const body = JSON.stringify(value ?? null)
  if (body.length <= KEY_LENGTH) return { value: JSON.parse(body) as unknown }
  const key = hash('sha256', body, 'base64url').slice(0, KEY_LENGTH)
  keep(key, body)
  return { key, bytes: Buffer.byteLength(body) }
}

/** New values on their way to the store. They go in with the events that refer to them, or not at all. */
export class Stash {
  /** JSON text, by key. */
  readonly bodies = new Map<string, string>()
  bytes = 0

  put(value: unknown): Ref {
    const ref = toRef(value, (key, body) => this.bodies.set(key, body))
    this.bytes += bytesOf(ref)
    return ref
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
  readonly #cache = new ByteCache<Parsed>(CACHE_BYTES, MOST_CACHED)

  constructor(load: LoadBodies) {
    this.#load = load
  }

  /** Reads what is committed. */
  readerFor(rootId: string): ReadValues {
    return this.readerWith(rootId, () => undefined).read
  }

  /** A reader for a caller that has the JSON text of some values in memory. Only an execution's owner may read uncommitted ones. */
  readerWith(rootId: string, bodyAtHand: (key: string) => string | undefined): ValueReader {
    return new ValueReader(this.#cache, bodyAtHand, (keys) => this.#load(rootId, keys))
  }

  /** Reads the values of another execution, and gives nothing if that has been erased. */
  readUnlessErased(rootId: string, refs: Ref[]): Promise<unknown[] | undefined> {
    return this.readerFor(rootId)(refs).catch((error: unknown) => {
      if (error instanceof ServiceError && error.code === 'NOT_FOUND') return undefined
      throw error
    })
  }
}
