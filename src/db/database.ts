import { setImmediate as nextTurn } from 'node:timers/promises'
import { sql } from 'kysely'
import { isPostgresUrl } from '../kernel/database-url.js'
import { DatabaseInUse, ServiceError, StartupError } from '../kernel/errors.js'
import { packagePath } from '../kernel/package.js'
import { messageOf } from '../kernel/wording.js'
import { addTallies, withTalliesLast } from './counters.js'
import { toStorageFailure } from './failures.js'
import { lockNames, lockAllWrites } from './locks.js'
import { migrate } from './migrate.js'
import { openSqlite } from './sqlite.js'
import { isPostgres, type Sql } from './tables.js'

/** Called at named places on the way to the disk. Tests throw from it to stand in for a failure there. */
export type FaultPoint = (name: 'before commit' | 'after commit') => void

/** A write must await nothing but SQL on `tx`, since all other writes and reads wait for it. It may be run again. */
export type Write<Result> = (tx: Sql) => Promise<Result>
type WriteAll = (tx: Sql, items: unknown[]) => Promise<unknown>

/**
 * Names what an item shares with other instances' writes, besides counters. It then waits only for those that have one
 * of its names. An item without a list runs while no other instance writes.
 */
type LocksOf<Item> = (item: Item) => string[] | undefined

/** For an item that only adds rows and tallies. */
export const NO_LOCKS: LocksOf<unknown> = () => []

/** The items of one commit that one function writes together. */
interface Group {
  writeAll: WriteAll
  items: unknown[]
  /** The write may throw a `ServiceError`, and so always runs in a savepoint of its own. */
  mayRefuse: boolean
  locksOf?: LocksOf<unknown>
}

type Outcome = { result: unknown } | { error: unknown }

interface Batch {
  groups: Map<unknown, Group>
  /** For each group, the outcome of each of its items. */
  outcomes: Promise<Map<Group, Outcome[]>>
}

/** Reads see committed rows. Writes queue, and those that come together are committed together. */
export class Database {
  readonly reader: Sql
  /**
   * Changes with each commit that holds a `write`, so that what only those change can be cached until then. It is
   * undefined on PostgreSQL, where other instances write too.
   */
  writeCount?: number
  readonly #faultPoint?: FaultPoint
  #open?: Batch
  #lastCommit: Promise<unknown> = Promise.resolve()
  #isFailing = false

  constructor(connection: Sql, faultPoint?: FaultPoint) {
    this.reader = connection
    this.writeCount = isPostgres(connection) ? undefined : 0
    this.#faultPoint = faultPoint
  }

  /** Resolves once the write is on disk. What it throws undoes this write alone. */
  write<Result>(write: Write<Result>): Promise<Result> {
    return this.#enqueue({}, { writeAll: write, mayRefuse: true }, undefined) as Promise<Result>
  }

  /** Makes a write that gathers the items of one commit, so that their rows go in with a few statements. */
  gather<Item, Result>(
    writeAll: (tx: Sql, items: Item[]) => Promise<Result>,
    locksOf?: LocksOf<Item>,
  ): (item: Item) => Promise<Result> {
    const writing = { writeAll: writeAll as WriteAll, mayRefuse: false, locksOf: locksOf as Group['locksOf'] }
    return (item) => this.#enqueue(writeAll, writing, item) as Promise<Result>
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

  async #enqueue(key: unknown, writing: Omit<Group, 'items'>, item: unknown): Promise<unknown> {
    const { groups, outcomes } = (this.#open ??= this.#openBatch())
    const group = groups.get(key) ?? { ...writing, items: [] }
    groups.set(key, group)
    const index = group.items.push(item) - 1
    const outcome = (await outcomes).get(group)?.[index] as Outcome
    if ('error' in outcome) throw outcome.error
    return outcome.result
  }

  #openBatch(): Batch {
    const groups = new Map<unknown, Group>()
    const outcomes = this.#lastCommit
      .then(() => waitForMoreWrites(groups))
      .then(() => this.#commit([...groups.values()]))
    this.#lastCommit = outcomes.catch(() => {})
    return { groups, outcomes }
  }

  async #commit(groups: Group[]): Promise<Map<Group, Outcome[]>> {
    this.#open = undefined
    try {
      // A defect in one item fails its whole group. Then each item is written apart, so that it fails no other.
      const outcomes = await this.#transact(groups, false).catch((error: unknown) =>
        toStorageFailure(error) ? Promise.reject(error) : this.#transact(groups, true),
      )
      this.#faultPoint?.('after commit')
      this.#isFailing = false
      return outcomes
    } catch (error) {
      this.#isFailing = true
      throw toStorageFailure(error) ?? error
    } finally {
      if (this.writeCount !== undefined && groups.some(({ mayRefuse }) => mayRefuse)) this.writeCount++
    }
  }

  #transact(groups: Group[], isEachApart: boolean): Promise<Map<Group, Outcome[]>> {
    const locks = isPostgres(this.reader) && !isEachApart ? locksOfAll(groups) : undefined
    return this.reader.transaction().execute(async (tx) => {
      const outcomes = new Map<Group, Outcome[]>()
      async function writeAll(): Promise<void> {
        for (const group of groups) outcomes.set(group, await writeGroup(tx, group, isEachApart || group.mayRefuse))
      }
      await (locks ? lockNames(tx, locks) : lockAllWrites(tx))
      await (locks ? withTalliesLast(tx, writeAll) : writeAll())
      this.#faultPoint?.('before commit')
      return outcomes
    })
  }
}

/** One request writes a start and its audit entry, so a batch of this size is no sign of load. */
const ITEMS_OF_ONE_REQUEST = 2
const MOST_TURNS_TO_FILL = 4

/** Waits for a turn of the event loop, and for a few more while each adds to the batch, so that they share one sync. */
async function waitForMoreWrites(groups: Map<unknown, Group>): Promise<void> {
  for (let turns = 0, before = ITEMS_OF_ONE_REQUEST; turns < MOST_TURNS_TO_FILL; turns++) {
    await nextTurn()
    const count = [...groups.values()].reduce((sum, { items }) => sum + items.length, 0)
    if (count <= before) return
    before = count
  }
}

/** All the items' locks, or undefined if one of them must run alone. */
function locksOfAll(groups: Group[]): Set<string> | undefined {
  const lists = groups.flatMap(({ items, locksOf }) => items.map((item) => locksOf?.(item)))
  return lists.every((names) => names !== undefined) ? new Set(lists.flat()) : undefined
}

const SAVEPOINT = sql`savepoint one_write`
const UNDO = sql`rollback to one_write`
const RELEASE = sql`release one_write`

async function writeGroup(tx: Sql, { writeAll, items }: Group, isEachApart: boolean): Promise<Outcome[]> {
  if (!isEachApart) return Array<Outcome>(items.length).fill({ result: await writeAll(tx, items) })
  const outcomes: Outcome[] = []
  for (const item of items) {
    await SAVEPOINT.execute(tx)
    try {
      outcomes.push({ result: await writeAll(tx, [item]) })
    } catch (error) {
      if (toStorageFailure(error)) throw error
      await UNDO.execute(tx)
      outcomes.push({ error })
    }
    await RELEASE.execute(tx)
  }
  return outcomes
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
