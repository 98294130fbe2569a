/**
 * For entries that come and go with each request. A plain `Map` leaves its values in the tables that it has outgrown,
 * and V8 then keeps them, with all that they refer to, until a full collection.
 */
export class ShortLivedMap<Key, Value> {
  readonly #cells = new Map<Key, { value?: Value }>()

  get size(): number {
    return this.#cells.size
  }

  has(key: Key): boolean {
    return this.#cells.has(key)
  }

  get(key: Key): Value | undefined {
    return this.#cells.get(key)?.value
  }

  set(key: Key, value: Value): void {
    const cell = this.#cells.get(key)
    if (cell) cell.value = value
    else this.#cells.set(key, { value })
  }

  /** Gives the value that it removes. */
  delete(key: Key): Value | undefined {
    const cell = this.#cells.get(key)
    if (!cell) return undefined
    const { value } = cell
    cell.value = undefined
    this.#cells.delete(key)
    return value
  }

  *[Symbol.iterator](): Generator<[Key, Value]> {
    for (const [key, { value }] of this.#cells) yield [key, value as Value]
  }
}
