import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { sql } from 'kysely'
import { StartupError } from '../kernel/errors.js'
import { lockAllWrites } from './locks.js'
import { isPostgres, type Sql } from './tables.js'

/**
 * The default export of a `.mjs` migration. It must await nothing but SQL on `tx`, and PostgreSQL cuts it off if it
 * sends no statement for 10 seconds.
 */
type CodeMigration = (tx: Sql) => Promise<void>

/** The SQL files are written for SQLite. With the collation "C", PostgreSQL sorts text as it does. */
function inDialectOf(db: Sql, statements: string): string {
  return isPostgres(db)
    ? statements.replaceAll(' without rowid', '').replace(/(?<=^ +\w+ )text\b/gm, 'text collate "C"')
    : statements
}

async function runStatements(tx: Sql, path: string): Promise<void> {
  const statements = inDialectOf(tx, readFileSync(path, 'utf8')).split(/;\s*$/m)
  for (const statement of statements) if (statement.trim()) await sql.raw(statement).execute(tx)
}

async function runCode(tx: Sql, path: string): Promise<void> {
  const { default: run } = (await import(pathToFileURL(path).href)) as { default: CodeMigration }
  await run(tx)
}

/** Runs the numbered files of `folder` that have not run yet, all or none. Kysely's own migrator uses no transaction on SQLite. */
export async function migrate(db: Sql, folder: string): Promise<void> {
  const names = readdirSync(folder)
    .filter((name) => /^\d+-.*\.(?:sql|mjs)$/.test(name))
    .sort()
  await db.transaction().execute(async (tx) => {
    await lockAllWrites(tx)
    await sql`create table if not exists migrations (version integer primary key, name text not null)`.execute(tx)
    const applied = await tx.selectFrom('migrations').select('version').execute()
    if (applied.length > names.length) {
      throw new StartupError(
        `It is in format ${applied.length}, and this Stepgate reads formats up to ${names.length}. Upgrade Stepgate.`,
      )
    }
    const due = names.slice(applied.length)
    for (const name of due) if (name.endsWith('.sql')) await runStatements(tx, join(folder, name))
    // Code goes last, since it calls today's stores, and they know only today's tables. A new database has nothing to fill.
    if (applied.length > 0) for (const name of due) if (name.endsWith('.mjs')) await runCode(tx, join(folder, name))
    for (const name of due) {
      await tx
        .insertInto('migrations')
        .values({ version: parseInt(name, 10), name })
        .execute()
    }
  })
}
