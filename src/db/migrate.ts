import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { sql } from 'kysely'
import { StartupError } from '../kernel/errors.js'
import { isPostgres, type Sql, takeTurn } from './tables.js'

/** The files are written for SQLite. With the collation "C", PostgreSQL sorts text as it does. */
function inDialectOf(db: Sql, statements: string): string {
  return isPostgres(db)
    ? statements.replaceAll(' without rowid', '').replace(/(?<=^ +\w+ )text\b/gm, 'text collate "C"')
    : statements
}

/** Runs the numbered files of `folder` that have not run yet, all or none. Kysely's own migrator uses no transaction on SQLite. */
export async function migrate(db: Sql, folder: string): Promise<void> {
  const names = readdirSync(folder)
    .filter((name) => /^\d+-.*\.sql$/.test(name))
    .sort()
  await db.transaction().execute(async (tx) => {
    await takeTurn(tx)
    await sql`create table if not exists migrations (version integer primary key, name text not null)`.execute(tx)
    const applied = await tx.selectFrom('migrations').select('version').execute()
    if (applied.length > names.length) {
      throw new StartupError(
        `It is in format ${applied.length}, and this Stepgate reads formats up to ${names.length}. Upgrade Stepgate.`,
      )
    }
    for (const name of names.slice(applied.length)) {
      const statements = inDialectOf(tx, readFileSync(join(folder, name), 'utf8')).split(/;\s*$/m)
      for (const statement of statements) if (statement.trim()) await sql.raw(statement).execute(tx)
      await tx
        .insertInto('migrations')
        .values({ version: parseInt(name, 10), name })
        .execute()
    }
  })
}
