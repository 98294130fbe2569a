// Turns the references of one execution into values.
import { type ByteCache, heapBytesOf, MIB } from '../kernel/cache.js'
import type { JsonObject } from '../kernel/json.js'
import type { Ref } from './core/stored.js'

export const CACHE_BYTES = 64 * MIB
/** The most that one value counts for. A loop's items would otherwise push out a large input, which each of them reads. */
const HEAVIEST_BYTES = CACHE_BYTES / 4
/** Most executions' values fit in this. They then go with their reader, and never burden the shared cache. */
const OWN_BYTES = 64 * 1024
const SHORTEST_CACHED_LIST = 128

export interface Parsed {
  value: unknown
}

/** The values that a read needs, by key. One that is not in memory is undefined until it has been loaded. */
type Found = Map<string, Parsed | undefined>

export class ValueReader {
  readonly #shared: ByteCache<Parsed>
  readonly #bodyAtHand: (key: string) => string | undefined
  readonly #load: (keys: string[]) => Promise<Map<string, string>>
  readonly #own = new Map<string, Parsed>()
  #ownBytes = 0
  /** Caches the long lists that have been put together, so that a loop which reads another loop stays linear. */
  #lists?: WeakMap<object, unknown[]>

  constructor(
    shared: ByteCache<Parsed>,
    bodyAtHand: (key: string) => string | undefined,
    load: (keys: string[]) => Promise<Map<string, string>>,
  ) {
    this.#shared = shared
    this.#bodyAtHand = bodyAtHand
    this.#load = load
  }

  readonly read = async (refs: Ref[]): Promise<unknown[]> => {
    const found: Found = new Map()
    if (!this.#findAll(refs, found)) {
      const missing = [...found.keys()].filter((key) => !found.get(key))
      for (const [key, body] of await this.#load(missing)) found.set(key, this.#parse(key, body, false))
    }
    return refs.map((ref) => this.#assemble(ref, found))
  }

  /** Gives nothing if any of them would have to be loaded. */
  readNow(refs: Ref[]): unknown[] | undefined {
    const found: Found = new Map()
    return this.#findAll(refs, found) ? refs.map((ref) => this.#assemble(ref, found)) : undefined
  }

  /** Tells whether all are in memory. */
  #findAll(refs: Ref[], found: Found): boolean {
    let hasAll = true
    for (const ref of refs) if (!this.#find(ref, found)) hasAll = false
    return hasAll
  }

  #find(ref: Ref, found: Found): boolean {
    if (!ref || 'value' in ref) return true
    if ('list' in ref) return this.#lists?.has(ref) === true || this.#findAll(ref.list, found)
    if ('fields' in ref) {
      let hasAll = true
      for (const field of ref.fields) if (!this.#find(field[1], found)) hasAll = false
      return hasAll
    }
    const parsed = found.get(ref.key) ?? this.#inMemory(ref.key)
    found.set(ref.key, parsed)
    return parsed !== undefined
  }

  #inMemory(key: string): Parsed | undefined {
    const known = this.#own.get(key) ?? this.#shared.get(key)
    const body = known ? undefined : this.#bodyAtHand(key)
    return body === undefined ? known : this.#parse(key, body, true)
  }

  #parse(key: string, body: string, wasAtHand: boolean): Parsed {
    const parsed = { value: JSON.parse(body) as unknown }
    const bytes = heapBytesOf(parsed.value, { isTree: true })
    if (wasAtHand && this.#ownBytes + bytes <= OWN_BYTES) {
      this.#own.set(key, parsed)
      this.#ownBytes += bytes
    } else this.#shared.set(key, parsed, Math.min(bytes, HEAVIEST_BYTES))
    return parsed
  }

  #assemble(ref: Ref, found: Found): unknown {
    if (!ref) return null
    if ('value' in ref) return ref.value
    if ('key' in ref) return found.get(ref.key)?.value
    if ('list' in ref) {
      const list = this.#lists?.get(ref) ?? ref.list.map((each) => this.#assemble(each, found))
      if (list.length >= SHORTEST_CACHED_LIST) (this.#lists ??= new WeakMap()).set(ref, list)
      return list
    }
    // The names are ours, or the ids of steps, so none is `__proto__`.
    const whole: JsonObject = {}
    for (const field of ref.fields) whole[field[0]] = this.#assemble(field[1], found)
    return whole
  }
}
