// Which revision of an id is newest, and which is released. Every start of an execution asks.
import type { Database } from '../db/database.js'
import { inBatches, marksFor, runSql, type Tables } from '../db/tables.js'
import { releaseIn, type Standing } from './live.js'
import { keyOf, type KindName } from './references.js'

type Source = Pick<Database, 'reader' | 'writeCount'>

export class Standings {
  readonly #db: Source
  #known = { writeCount: -1, byKey: new Map<string, Standing>() }

  constructor(db: Source) {
    this.#db = db
  }

  async of(kind: KindName, ids: string[]): Promise<Map<string, Standing>> {
    const known = this.#stillKnown()
    const found = new Map<string, Standing>()
    const unknown: string[] = []
    for (const id of ids) {
      const standing = known?.get(keyOf({ kind, reference: id }))
      if (standing) found.set(id, standing)
      else unknown.push(id)
    }
    for (const some of inBatches(unknown)) {
      const text = `select id, revision, release_body from definitions where kind = ? and deleted = 0 and id in ${marksFor(some)}`
      for (const row of await runSql<Tables['definitions']>(this.#db.reader, text, [kind, ...some])) {
        const standing = { newest: row.revision, release: releaseIn(row.release_body) }
        found.set(row.id, standing)
        known?.set(keyOf({ kind, reference: row.id }), standing)
      }
    }
    return found
  }

  /** A write replaces the map, so an answer that was on its way meanwhile goes into one that nobody reads again. */
  #stillKnown(): Map<string, Standing> | undefined {
    const { writeCount } = this.#db
    if (writeCount === undefined) return undefined
    if (writeCount !== this.#known.writeCount) this.#known = { writeCount, byKey: new Map() }
    return this.#known.byKey
  }
}
