import { existsSync } from 'node:fs'
import { sql } from 'kysely'
import { StartupError } from '../kernel/errors.js'
import { type Database, openDatabase } from './database.js'
import { lockAllWrites } from './locks.js'
import { countOf, insertRows, type Sql, type Tables } from './tables.js'

/** A batch ends at either of these, so that memory stays level whatever the rows hold. */
const BATCH = { rows: 500, characters: 8_000_000 }

type CopyProgress = (table: string, copied: number, total: number) => void

async function copyTable(from: Sql, to: Sql, table: keyof Tables, report: CopyProgress): Promise<void> {
  const total = await countOf(from.selectFrom(table))
  const batch: Tables[keyof Tables][] = []
  let [copied, characters] = [0, 0]
  async function flush(): Promise<void> {
    report(table, (copied += batch.length), total)
    await insertRows(to, table, batch.splice(0))
    characters = 0
  }
  for await (const row of from.selectFrom(table).selectAll().stream()) {
    for (const value of Object.values(row)) characters += String(value).length
    if (batch.push(row as Tables[keyof Tables]) >= BATCH.rows || characters >= BATCH.characters) await flush()
  }
  if (batch.length > 0 || total === 0) await flush()
}

/** Copies in one transaction, so a failure leaves the target empty. Opening the source fails if a service uses it. */
export async function copyDatabase(sqlitePath: string, postgresUrl: string, report: CopyProgress): Promise<void> {
  if (!existsSync(sqlitePath)) throw new StartupError(`There is no database at ${sqlitePath}.`)
  const source = await openDatabase(sqlitePath)
  let target: Database | undefined
  try {
    target = await openDatabase(postgresUrl)
    const tables = (await source.reader.introspection.getTables())
      .map(({ name }) => name as keyof Tables)
      .filter((name) => name !== 'migrations')
    await target.reader.transaction().execute(async (tx) => {
      await lockAllWrites(tx)
      await sql`set local idle_in_transaction_session_timeout = 0`.execute(tx)
      for (const table of tables)
        if (await countOf(tx.selectFrom(table)))
          throw new StartupError(
            `The PostgreSQL database must be empty, and has rows in "${table}". Starting a service on it stores some.`,
          )
      for (const table of tables) await copyTable(source.reader, tx, table, report)
    })
  } finally {
    await Promise.all([source.close(), target?.close()])
  }
}
