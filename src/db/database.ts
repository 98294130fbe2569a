import { setImmediate as nextTurn } from 'node:timers/promises'
import { sql } from 'kysely'
import { isPostgresUrl } from '../kernel/database-url.js'
import { DatabaseInUse, ServiceError, StartupError } from '../kernel/errors.js'
import { packagePath } from '../kernel/package.js'
import { messageOf } from '../kernel/wording.js'
import { addTallies } from './counters.js'
import { migrate } from './migrate.js'
import { openSqlite } from './sqlite.js'
import { isPostgres, type Sql, takeTurn } from './tables.js'

/** Called at named places on the way to the disk. Tests throw from it to stand in for a failure there. */
export type FaultPoint = (name: 'before commit' | 'after commit') => void

/** It must await nothing but SQL on `tx`: every other write, and every read, waits for it. */
export type Write<Result> = (tx: Sql) => Promise<Result>

type Outcome<Result> = { result: Result } | { refusal: ServiceError }

/** Reads see committed rows. Writes queue, and are committed together once for each turn of the event loop. */
export class Database {
  readonly reader: Sql
  readonly #faultPoint?: FaultPoint
  #open?: { writes: Write<unknown>[]; outcomes: Promise<unknown[]> }
  #lastCommit: Promise<unknown> = Promise.resolve()
  #isFailing = false

  constructor(connection: Sql, faultPoint?: FaultPoint) {
    this.reader = connection
    this.#faultPoint = faultPoint
  }

  /** Resolves once the write is on disk. A `ServiceError` from it undoes this write alone. */
  async write<Result>(write: Write<Result>): Promise<Result> {
    const outcome = await this.#enqueue((tx) => isolate(tx, write))
    if ('refusal' in outcome) throw outcome.refusal
    return outcome.result
  }

  /** Makes a write that gathers the items of one commit, so that their rows go in with a few statements. It may not refuse. */
  gather<Item, Result>(writeAll: (tx: Sql, items: Item[]) => Promise<Result>): (item: Item) => Promise<Result> {
    const gathered = new WeakMap<object, { items: Item[]; result: Promise<Result> }>()
    return (item) => {
      const batch = (this.#open ??= this.#openBatch())
      let group = gathered.get(batch)
      if (!group) {
        const items: Item[] = []
        gathered.set(batch, (group = { items, result: this.#enqueue((tx) => writeAll(tx, items)) }))
      }
      group.items.push(item)
      return group.result
    }
  }

  /** Rejects while the database cannot be read or written. */
  async check(): Promise<void> {
    await this.reader.selectFrom('migrations').select('version').limit(1).execute()
    // With no traffic, nothing else would find out that the disk has room again. The write must change a value,
    // or SQLite leaves the disk alone.
    if (this.#isFailing)
      await this.write((tx) => addTallies(tx, [{ subject: 'database', name: 'probes', count: 1, total: 0 }]))
  }

  /** Empties the write-ahead log, where the text of deleted rows would stay until it was written over. */
  async scrub(): Promise<void> {
    if (!isPostgres(this.reader)) await sql`pragma wal_checkpoint(truncate)`.execute(this.reader).catch(() => {})
  }

  async close(): Promise<void> {
    await this.#lastCommit
    await this.reader.destroy()
  }

  async #enqueue<Result>(write: Write<Result>): Promise<Result> {
    this.#open ??= this.#openBatch()
    const index = this.#open.writes.push(write) - 1
    return (await this.#open.outcomes)[index] as Result
  }

  #openBatch(): { writes: Write<unknown>[]; outcomes: Promise<unknown[]> } {
    const writes: Write<unknown>[] = []
    const outcomes = this.#lastCommit.then(() => nextTurn()).then(() => this.#commit(writes))
    this.#lastCommit = outcomes.catch(() => {})
    return { writes, outcomes }
  }

  async #commit(writes: Write<unknown>[]): Promise<unknown[]> {
    this.#open = undefined
    try {
      const outcomes = await this.reader.transaction().execute(async (tx) => {
        await takeTurn(tx)
        const each: unknown[] = []
        for (const write of writes) each.push(await write(tx))
        this.#faultPoint?.('before commit')
        return each
      })
      this.#faultPoint?.('after commit')
      this.#isFailing = false
      return outcomes
    } catch (error) {
      this.#isFailing = true
      const message =
        'The database could not be written: its disk may be full, or it cannot be reached. Try again later.'
      throw new ServiceError('DATABASE_ERROR', message, { cause: error })
    }
  }
}

const SAVEPOINT = sql`savepoint one_write`
const UNDO = sql`rollback to one_write`
const RELEASE = sql`release one_write`

async function isolate<Result>(tx: Sql, write: Write<Result>): Promise<Outcome<Result>> {
  await SAVEPOINT.execute(tx)
  let outcome: Outcome<Result>
  try {
    outcome = { result: await write(tx) }
  } catch (error) {
    if (!(error instanceof ServiceError)) throw error
    await UNDO.execute(tx)
    outcome = { refusal: error }
  }
  await RELEASE.execute(tx)
  return outcome
}

/** A URL is named without its password. */
function nameOf(place: string): string {
  return isPostgresUrl(place) ? place.replace(/(?<=\/\/).*@|\?.*/g, '') : place
}

/** `place` is the path of a SQLite file, or the URL of a PostgreSQL database. */
export async function openDatabase(place: string, faultPoint?: FaultPoint): Promise<Database> {
  let connection: Sql | undefined
  try {
    connection = isPostgresUrl(place) ? (await import('./postgres.js')).openPostgres(place) : openSqlite(place)
    await migrate(connection, packagePath('migrations'))
    return new Database(connection, faultPoint)
  } catch (error) {
    await connection?.destroy()
    const reason = messageOf(error instanceof ServiceError ? error.cause : error)
    throw new (error instanceof DatabaseInUse ? DatabaseInUse : StartupError)(
      `Cannot open the database ${nameOf(place)}. ${reason}`,
      { cause: error },
    )
  }
}
