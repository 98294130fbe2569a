// Writes releases, and reads the runs of suites that they go by.
import { readTallies, type Tally } from '../db/counters.js'
import type { Database } from '../db/database.js'
import type { Sql, Tables } from '../db/tables.js'
import type { Pins } from '../definitions/catalog.js'
import type { Release } from '../definitions/live.js'
import { keyOf, type KindName } from '../definitions/references.js'
import { bodyOf, revisions } from '../definitions/revision-store.js'
import { DefinitionStore, type FollowLive } from '../definitions/store.js'
import { subjectOf } from './figures.js'

export interface Target {
  kind: KindName
  id: string
}

export const keyOfTarget = ({ kind, id }: Target): string => keyOf({ kind, reference: id })

/** A suite's run, with the `pins` and the `model` of its last variant. */
export interface StoredRun {
  suiteId: string
  suiteRevision: number
  hasPassed: boolean
  pins: Pins
  judgePins: Pins
  model?: string
}

/** What a release reads and writes, all in one transaction. */
export interface Transaction {
  definitions: DefinitionStore
  /** The pins of the runs that passed with no `model`. */
  passedRuns: (suiteId: string, revision: number) => Promise<Pick<StoredRun, 'pins' | 'judgePins'>[]>
  /** Makes `live` the revision that triggers follow. Without a `release`, it must be the newest. */
  put: (target: Target, live: number, release?: Release) => Promise<void>
}

function pinsIn(row: Pick<Tables['suite_runs'], 'pins' | 'judge_pins'>): Pick<StoredRun, 'pins' | 'judgePins'> {
  return { pins: JSON.parse(row.pins) as Pins, judgePins: JSON.parse(row.judge_pins ?? '{}') as Pins }
}

function transactionOn(tx: Sql, followLive: FollowLive): Transaction {
  return {
    definitions: new DefinitionStore({ reader: tx, write: (work) => work(tx) }),
    async passedRuns(suiteId, revision) {
      const ofSuite = tx.selectFrom('suite_runs').where('suite_id', '=', suiteId).where('suite_revision', '=', revision)
      const passed = ofSuite.where('passed', '=', 1).where('model', 'is', null)
      return (await passed.select(['pins', 'judge_pins']).execute()).map(pinsIn)
    },
    async put({ kind, id }, live, release) {
      await tx
        .updateTable('definitions')
        .set({ released: release ? live : null, release_body: release ? JSON.stringify(release) : null })
        .where('kind', '=', kind)
        .where('id', '=', id)
        .execute()
      if (release) {
        const ofId = tx.updateTable('definition_revisions').where('kind', '=', kind).where('id', '=', id)
        await ofId.set({ was_released: 1 }).where('revision', '=', live).execute()
      }
      await tx
        .deleteFrom('counters')
        .where('subject', '=', subjectOf(keyOfTarget({ kind, id })))
        .execute()
      await followLive(tx, { kind, id, definition: JSON.parse(await bodyOf(tx, kind, id, live)) })
    },
  }
}

export class ReleaseStore {
  readonly #db: Database
  readonly #followLive: FollowLive

  constructor(db: Database, followLive: FollowLive) {
    this.#db = db
    this.#followLive = followLive
  }

  /** All or none: `work` throws to refuse. */
  transact<Result>(work: (transaction: Transaction) => Promise<Result>): Promise<Result> {
    return this.#db.write((tx) => work(transactionOn(tx, this.#followLive)))
  }

  talliesOf(target: Target): Promise<Tally[]> {
    return readTallies(this.#db.reader, subjectOf(keyOfTarget(target)))
  }

  /** The nearest revision below `revision` that has been released. */
  async releasedBefore({ kind, id }: Target, revision: number): Promise<number | undefined> {
    const older = revisions(this.#db.reader, kind, id).where('revision', '<', revision).where('was_released', '=', 1)
    return (await older.select('revision').orderBy('revision', 'desc').limit(1).executeTakeFirst())?.revision
  }

  async findRun(runId: string): Promise<StoredRun | undefined> {
    const row = await this.#db.reader
      .selectFrom('suite_runs')
      .selectAll()
      .where('run_id', '=', runId)
      .executeTakeFirst()
    if (!row) return undefined
    const { suite_id: suiteId, suite_revision: suiteRevision, passed, model } = row
    return { suiteId, suiteRevision, hasPassed: passed === 1, model: model ?? undefined, ...pinsIn(row) }
  }
}
