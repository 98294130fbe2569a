import type { Database } from '../db/database.js'
import { runSql } from '../db/tables.js'
import type { Slice, Window } from '../kernel/paging.js'
import type { StoredKey } from './schema.js'

const toKey = ({ body }: { body: string }): StoredKey => JSON.parse(body) as StoredKey

export class KeyStore {
  readonly #db: Database

  constructor(db: Database) {
    this.#db = db
  }

  async add(key: StoredKey, digest: string): Promise<void> {
    const row = { id: key.keyId, digest, body: JSON.stringify(key) }
    await this.#db.write((tx) => tx.insertInto('api_keys').values(row).execute())
  }

  async findByDigest(digest: string): Promise<StoredKey | undefined> {
    const [row] = await runSql<{ body: string }>(this.#db.reader, 'select body from api_keys where digest = ?', [
      digest,
    ])
    return row && toKey(row)
  }

  async list({ after = '', offset, limit }: Window<string>): Promise<Slice<StoredKey>> {
    const all = this.#db.reader.selectFrom('api_keys')
    const rows = await all.select('body').where('id', '>', after).orderBy('id').offset(offset).limit(limit).execute()
    const { total } = await all.select(({ fn }) => fn.countAll<number>().as('total')).executeTakeFirstOrThrow()
    return { rows: rows.map(toKey), total }
  }

  async remove(keyId: string): Promise<StoredKey | undefined> {
    const row = await this.#db.write((tx) =>
      tx.deleteFrom('api_keys').where('id', '=', keyId).returning('body').executeTakeFirst(),
    )
    return row && toKey(row)
  }
}
