// The runs of each suite, as a projection of their logs.
import type { Database } from '../../db/database.js'
import { countOf, insertRows, overwriting, type Sql } from '../../db/tables.js'
import type { Pins } from '../../definitions/catalog.js'
import type { Slice, Window } from '../../kernel/paging.js'
import type { SuiteRun } from '../core/stored.js'
import type { RunReport } from './schema.js'

/** A run's first commit holds this, and so does its last, with the `report`. */
export interface SuiteRunChange {
  run: SuiteRun
  /** The revisions of the suite's own gates. */
  judgePins: Pins
  report?: RunReport
}

export async function projectSuiteRuns(
  tx: Sql,
  commits: { rootId: string; suiteRun?: SuiteRunChange }[],
): Promise<void> {
  const rows = commits.flatMap(({ rootId, suiteRun }) => {
    if (!suiteRun) return []
    const { run, judgePins, report } = suiteRun
    const last = run.variants.at(-1)
    return {
      run_id: rootId,
      suite_id: run.id,
      suite_revision: run.revision,
      passed: Number(report?.passed ?? false),
      pins: JSON.stringify(last?.pins ?? {}),
      judge_pins: JSON.stringify(judgePins),
      model: last?.model ?? null,
      report: report ? JSON.stringify(report) : null,
    }
  })
  await insertRows(tx, 'suite_runs', rows, overwriting('run_id', ['passed', 'report']))
}

export class SuiteRunStore {
  readonly #db: Sql

  constructor(db: Database) {
    this.#db = db.reader
  }

  /** The newest first. One that has not ended has no report. */
  async list(
    suiteId: string,
    { after, offset, limit }: Window<string>,
  ): Promise<Slice<{ runId: string; report?: RunReport }>> {
    const all = this.#db.selectFrom('suite_runs').where('suite_id', '=', suiteId)
    const older = after === undefined ? all : all.where('run_id', '<', after)
    const rows = await older
      .select(['run_id', 'report'])
      .orderBy('run_id', 'desc')
      .offset(offset)
      .limit(limit)
      .execute()
    const total = await countOf(all)
    const runs = rows.map(({ run_id: runId, report }) => ({
      runId,
      report: report === null ? undefined : (JSON.parse(report) as RunReport),
    }))
    return { rows: runs, total }
  }
}
