// Caches are bounded in bytes of heap, since one entry may be a million times the size of another.
import { LRUCache } from 'lru-cache'

export const MIB = 1024 * 1024

// About what V8 takes on 64 bits.
const ENTRY_BYTES = 100
const OBJECT_BYTES = 48
const STRING_BYTES = 16
const SLOT_BYTES = 8
const PROPERTY_BYTES = 16
const HASHED_BYTES = 48
/** An object with more keys than this is likely to be a hash table, with names of its own. */
const MOST_SHARED_KEYS = 32

const bytesOfString = (text: string): number => STRING_BYTES + 2 * text.length

/**
 * Estimates the heap that JSON-like data takes, maps and sets included. An object that is met twice counts once.
 * Looking out for those is most of the work, which `isTree` saves for a value that has just been parsed.
 */
export function heapBytesOf(value: unknown, { isTree = false } = {}): number {
  if (typeof value === 'string') return bytesOfString(value)
  let bytes = 0
  const found: object[] = []
  const seen = isTree ? undefined : new Set<object>()
  function add(member: unknown, slotBytes: number): void {
    bytes += slotBytes
    if (typeof member === 'string') bytes += bytesOfString(member)
    else if (typeof member === 'object' && member !== null && !seen?.has(member)) {
      seen?.add(member)
      found.push(member)
    }
  }
  add(value, SLOT_BYTES)
  for (const holder of found) {
    bytes += OBJECT_BYTES
    if (Array.isArray(holder)) for (const member of holder) add(member, SLOT_BYTES)
    else if (holder instanceof Map || holder instanceof Set)
      for (const member of holder.values()) add(member, HASHED_BYTES)
    else {
      const keys = Object.keys(holder)
      for (const key of keys) {
        const slotBytes = keys.length > MOST_SHARED_KEYS ? HASHED_BYTES : PROPERTY_BYTES
        add((holder as Record<string, unknown>)[key], slotBytes + key.length)
      }
    }
  }
  return bytes
}

const constants = new WeakMap<object, number>()

/** `heapBytesOf`, remembered for an object that never changes. */
export function heapBytesOfConstant(value: object): number {
  const bytes = constants.get(value) ?? heapBytesOf(value)
  constants.set(value, bytes)
  return bytes
}

/** Keeps the entries that were used last. An entry that is heavier than the whole cache is kept alone. */
export class ByteCache<Value extends object> {
  readonly #entries: LRUCache<string, Value>

  constructor(maxBytes: number, maxEntries?: number) {
    this.#entries = new LRUCache({ maxSize: maxBytes, max: maxEntries })
  }

  get(key: string): Value | undefined {
    return this.#entries.get(key)
  }

  /** `bytes` is the value's weight. The key's is added here. */
  set(key: string, value: Value, bytes: number): void {
    // Deleted first, since the LRU keeps the old size for a value that it already holds.
    this.#entries.delete(key)
    const size = Math.min(Math.ceil(bytes) + bytesOfString(key) + ENTRY_BYTES, this.#entries.maxSize)
    this.#entries.set(key, value, { size })
  }

  delete(key: string): void {
    this.#entries.delete(key)
  }
}
