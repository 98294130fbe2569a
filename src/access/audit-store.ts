import { addTallies, readTallies } from '../db/counters.js'
import { type Database, NO_LOCKS } from '../db/database.js'
import { insertRows, type Sql } from '../db/tables.js'
import type { Slice, Window } from '../kernel/paging.js'
import type { AuditEntry } from './schema.js'

const SUBJECT = 'audit'

function tally(tx: Sql, count: number, sign: 1 | -1): Promise<void> {
  return addTallies(tx, [{ subject: SUBJECT, name: 'entries', count, total: 0 }], sign)
}

export class AuditStore {
  /** The entry is asked for when the transaction begins, so that it holds all that is known by then. */
  readonly add: (take: () => AuditEntry) => Promise<void>
  readonly amend: (entry: AuditEntry) => Promise<void>
  readonly #db: Database

  constructor(db: Database) {
    this.#db = db
    this.add = db.gather(async (tx, takes: (() => AuditEntry)[]) => {
      const rows = takes
        .map((take) => take())
        .map((entry) => ({ id: entry.id, created_at: Date.parse(entry.time), body: JSON.stringify(entry) }))
      await insertRows(tx, 'audit', rows)
      await tally(tx, rows.length, 1)
    }, NO_LOCKS)
    // Only the instance that added an entry amends it.
    this.amend = db.gather(async (tx, entries: AuditEntry[]) => {
      for (const entry of entries)
        await tx
          .updateTable('audit')
          .set({ body: JSON.stringify(entry) })
          .where('id', '=', entry.id)
          .execute()
    }, NO_LOCKS)
  }

  async list({ after, offset, limit }: Window<string>): Promise<Slice<AuditEntry>> {
    const all = this.#db.reader.selectFrom('audit').select('body')
    const older = after === undefined ? all : all.where('id', '<', after)
    const rows = await older.orderBy('id', 'desc').offset(offset).limit(limit).execute()
    const [entries] = await readTallies(this.#db.reader, SUBJECT)
    return { rows: rows.map(({ body }) => JSON.parse(body) as AuditEntry), total: entries?.count ?? 0 }
  }

  readonly removeOlder = (time: number, limit: number): Promise<number> =>
    this.#db.write(async (tx) => {
      // Ids are in the order of time, which spares every entry a second index.
      const oldest = tx.selectFrom('audit').select('id').orderBy('id').limit(limit)
      const { length } = await tx
        .deleteFrom('audit')
        .where('id', 'in', oldest)
        .where('created_at', '<', time)
        .returning('id')
        .execute()
      if (length > 0) await tally(tx, length, -1)
      return length
    })
}
