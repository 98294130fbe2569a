import { existsSync, mkdirSync, realpathSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import Sqlite from 'better-sqlite3'
import { Kysely, SqliteDialect, type SqliteStatement } from 'kysely'
import { ByteCache, MIB } from '../kernel/cache.js'
import { DatabaseInUse } from '../kernel/errors.js'
import type { Sql, Tables } from './tables.js'

/**
 * Holds an operating-system lock, which ends with the process however that ends. It is on a file of its own, so that
 * other programs can still read the database.
 */
function lock(path: string): Sqlite.Database {
  const holder = new Sqlite(`${existsSync(path) ? realpathSync(path) : path}.lock`, { timeout: 0 })
  try {
    holder.pragma('journal_mode = MEMORY')
    return holder.exec('begin exclusive')
  } catch (error) {
    holder.close()
    if (!(error instanceof Sqlite.SqliteError && error.code === 'SQLITE_BUSY')) throw error
    throw new DatabaseInUse('Another Stepgate process is using it. Stop that one, or set another `database.path`.')
  }
}

const STATEMENT_BYTES = 4000
/** Each parameter is three characters of text, and an instruction and two cells of SQLite's own memory. */
const BYTES_PER_CHARACTER = 50

function rememberingStatements(connection: Sqlite.Database): (text: string) => SqliteStatement {
  const statements = new ByteCache<SqliteStatement>(32 * MIB)
  return (text) => {
    const cached = statements.get(text)
    if (cached) return cached
    const statement = connection.prepare(text)
    statements.set(text, statement, STATEMENT_BYTES + BYTES_PER_CHARACTER * text.length)
    return statement
  }
}

export const IN_MEMORY = ':memory:'

export function openSqlite(path: string): Sql {
  if (path === IN_MEMORY) return new Kysely<Tables>({ dialect: new SqliteDialect({ database: new Sqlite(path) }) })
  mkdirSync(dirname(path), { recursive: true })
  const holder = lock(path)
  try {
    // The file holds prompts and answers, so only its owner may read it. SQLite gives its journal the same mode.
    if (!existsSync(path)) writeFileSync(path, '', { mode: 0o600 })
    // Waiting for another program's write lock would stall every request, so the wait is short.
    const connection = new Sqlite(path, { timeout: 250 })
    connection.pragma('journal_mode = WAL')
    // WAL's default, NORMAL, can lose the last commits when the power fails.
    connection.pragma('synchronous = FULL')
    // An erased execution's text must not linger in free pages.
    connection.pragma('secure_delete = ON')
    // Each checkpoint writes the same few pages of each index again, so rarer ones cost less. This is 16 MB of log.
    connection.pragma('wal_autocheckpoint = 4000')
    // The operating system caches the file too, so the binding's default of 16 MB saves little.
    connection.pragma('cache_size = -2000')
    // This keeps the undo records of a large statement out of a temporary file.
    connection.pragma('temp_store = MEMORY')
    const prepare = rememberingStatements(connection)
    const database = {
      // SQLite rolls back by itself when the disk is full, and the error of a second rollback would hide that one.
      prepare: (text: string) => prepare(text === 'rollback' && !connection.inTransaction ? 'select 1' : text),
      close: () => [connection, holder].forEach((each) => each.close()),
    }
    return new Kysely<Tables>({ dialect: new SqliteDialect({ database }) })
  } catch (error) {
    holder.close()
    throw error
  }
}
