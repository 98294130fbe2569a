import { addTallies, readTallies, type Tally } from '../db/counters.js'
import { type Database, NO_LOCKS } from '../db/database.js'
import { insertRows, type Sql } from '../db/tables.js'
import type { Window } from '../kernel/paging.js'
import { hourlyTalliesOf } from './hourly-store.js'
import { type GateMetrics, subjectOf, talliesOf, toMetrics } from './metrics.js'
import type { PastEvaluation } from './schema.js'

export interface EvaluationRecord {
  evaluation: PastEvaluation
  /** The root execution that it is erased with. */
  rootId?: string
}

const allTalliesOf = (evaluation: PastEvaluation): Tally[] => [...talliesOf(evaluation), ...hourlyTalliesOf(evaluation)]

/** Takes a transaction, so that an execution's evaluations commit with its events. */
export async function insertEvaluations(tx: Sql, records: EvaluationRecord[]): Promise<void> {
  const rows = records.map(({ evaluation, rootId = null }) => ({
    id: evaluation.evaluationId,
    gate_id: evaluation.gateId,
    execution_id: rootId,
    created_at: Date.parse(evaluation.timestamp),
    body: JSON.stringify(evaluation),
  }))
  await insertRows(tx, 'evaluations', rows)
  await addTallies(
    tx,
    records.flatMap(({ evaluation }) => allTalliesOf(evaluation)),
  )
}

function takeBackTallies(tx: Sql, erased: { body: string }[]): Promise<void> {
  const tallies = erased.flatMap(({ body }) => allTalliesOf(JSON.parse(body) as PastEvaluation))
  return addTallies(tx, tallies, -1)
}

export async function eraseEvaluations(tx: Sql, rootId: string): Promise<void> {
  await takeBackTallies(
    tx,
    await tx.deleteFrom('evaluations').where('execution_id', '=', rootId).returning('body').execute(),
  )
}

export class EvaluationStore {
  readonly record: (record: EvaluationRecord) => Promise<void>
  readonly #db: Database

  constructor(db: Database) {
    this.#db = db
    this.record = db.gather(insertEvaluations, NO_LOCKS)
  }

  async list(gateId: string, { after, offset, limit }: Window<string>): Promise<PastEvaluation[]> {
    const all = this.#db.reader.selectFrom('evaluations').select('body').where('gate_id', '=', gateId)
    const older = after === undefined ? all : all.where('id', '<', after)
    const rows = await older.orderBy('id', 'desc').offset(offset).limit(limit).execute()
    return rows.map(({ body }) => JSON.parse(body) as PastEvaluation)
  }

  /** Those made inside an execution go when it does. */
  readonly removeOlder = (time: number, limit: number): Promise<number> =>
    this.#db.write(async (tx) => {
      const lone = tx.selectFrom('evaluations').select('id').where('execution_id', 'is', null)
      const old = lone.where('created_at', '<', time).limit(limit)
      const erased = await tx.deleteFrom('evaluations').where('id', 'in', old).returning('body').execute()
      await takeBackTallies(tx, erased)
      return erased.length
    })

  async metrics(gateId: string): Promise<GateMetrics> {
    return toMetrics(await readTallies(this.#db.reader, subjectOf(gateId)))
  }
}
