// Which transactions may run side by side on PostgreSQL. Stores are written for one writer at a time, as SQLite has it,
// so a transaction runs alone unless it names all that it shares with others.
import { hash } from 'node:crypto'
import { isPostgres, runSql, type Sql } from './tables.js'

/** PostgreSQL has room for 64 locks for each connection that it allows, and most connections hold none. */
const MOST_LOCKS = 200
const ALL_WRITES = "hashtext('stepgate writes')"
const NAMED = "hashtext('stepgate names')"

/**
 * An instance that hangs with its locks would keep others from writing, so it is cut off. That is set here and not for
 * the connection, where PgBouncer would refuse it.
 */
const LIMIT_IDLING = "set_config('idle_in_transaction_session_timeout', '10s', true)"

/** Waits until no other transaction writes, and keeps them all out until this one ends. */
export async function lockAllWrites(tx: Sql): Promise<void> {
  if (isPostgres(tx)) await runSql(tx, `select ${LIMIT_IDLING}, pg_advisory_xact_lock(${ALL_WRITES})`, [])
}

/** Waits only for those that run alone or have one of the names. All take theirs first and in one order, so none deadlocks. */
export async function lockNames(tx: Sql, names: Set<string>): Promise<void> {
  if (names.size > MOST_LOCKS) return lockAllWrites(tx)
  const locks = [...names]
    .map((name) => parseInt(hash('sha1', name).slice(0, 7), 16))
    .sort((a, b) => a - b)
    .map((key) => `pg_advisory_xact_lock(${NAMED}, ${key})`)
  await runSql(tx, `select ${[LIMIT_IDLING, `pg_advisory_xact_lock_shared(${ALL_WRITES})`, ...locks].join()}`, [])
}
