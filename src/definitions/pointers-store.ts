// Which revision of an id is newest, and which is released. Every start of an execution asks.
import type { Database } from '../db/database.js'
import { inBatches, marksFor, runSql, type Tables } from '../db/tables.js'
import { releaseIn, type RevisionPointers } from './live.js'
import { keyOf, type KindName } from './references.js'

type Source = Pick<Database, 'reader' | 'writeCount'>

export class PointersStore {
  readonly #db: Source
  #known = { writeCount: -1, byKey: new Map<string, RevisionPointers>() }

  constructor(db: Source) {
    this.#db = db
  }

  async of(kind: KindName, ids: string[]): Promise<Map<string, RevisionPointers>> {
    const known = this.#stillKnown()
    const found = new Map<string, RevisionPointers>()
    const unknown: string[] = []
    for (const id of ids) {
      const pointers = known?.get(keyOf({ kind, reference: id }))
      if (pointers) found.set(id, pointers)
      else unknown.push(id)
    }
    for (const some of inBatches(unknown)) {
      const text = `select id, revision, release_body from definitions where kind = ? and deleted = 0 and id in ${marksFor(some)}`
      for (const row of await runSql<Tables['definitions']>(this.#db.reader, text, [kind, ...some])) {
        const pointers = { newest: row.revision, release: releaseIn(row.release_body) }
        found.set(row.id, pointers)
        known?.set(keyOf({ kind, reference: row.id }), pointers)
      }
    }
    return found
  }

  /** A write replaces the map, so an answer that was on its way meanwhile goes into one that nobody reads again. */
  #stillKnown(): Map<string, RevisionPointers> | undefined {
    const { writeCount } = this.#db
    if (writeCount === undefined) return undefined
    if (writeCount !== this.#known.writeCount) this.#known = { writeCount, byKey: new Map() }
    return this.#known.byKey
  }
}
