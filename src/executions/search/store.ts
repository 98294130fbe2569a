// The queries of a scan. Each looks at a bounded number of rows.
import { type RawBuilder, sql } from 'kysely'
import type { Database } from '../../db/database.js'
import { isPostgres, runSql, type Sql } from '../../db/tables.js'
import { labelKey } from '../reading/metrics.js'
import { UNLISTED } from '../store.js'
import type { Criteria } from './criteria.js'
import { EXCERPT_LENGTHS, NOTHING_USED } from './excerpts.js'
import { positionOf, Prefilter } from './prefilter-store.js'

/** What a scan may ask for. Each column that it does without saves time. */
export interface Columns {
  id: string
  workflowId: string
  status: string
  /** As JSON. */
  summary: string
  usageByModel: string | null
  isForked: number
  /** The start of its log. */
  opening: string | null
  /** The end of its log, if it has completed. */
  ending: string | null
}
export type Column = keyof Columns

const IS_FORKED = 'exists (select 1 from forks where source_id = executions.id)'
const IS_QUEUED = `(summary like '%"queued":true%')`
const START_TIME = '"startTime":"'
/** Later times are written with a sign, and would sort first. */
const LATEST_TIME = Date.UTC(9999, 11, 31)

function columnsOn(db: Sql): Record<Column, string> {
  const { opening, ending } = EXCERPT_LENGTHS
  const log = 'from execution_log where execution_log.execution_id = executions.id'
  const end = isPostgres(db) ? `right(events, ${ending})` : `substr(events, -${ending})`
  return {
    id: 'id',
    workflowId: `ltrim(workflow_id, '${UNLISTED}')`,
    status: 'status',
    summary: 'summary',
    usageByModel: 'usage_by_model',
    isForked: `case when ${IS_FORKED} then 1 else 0 end`,
    opening: `(select substr(events, 1, ${opening}) ${log} and sequence = 0)`,
    ending: `case when status = 'completed' then (select ${end} ${log} order by sequence desc limit 1) end`,
  }
}

const toIso = (time: number): string => new Date(Math.min(time, LATEST_TIME)).toISOString()

/** What the indexes of `executions` hold. */
function indexedConditionsOf({
  workflowIds,
  withSuiteRuns,
  errorKind,
  status = errorKind && 'failed',
}: Criteria): RawBuilder<unknown>[] {
  const ids = workflowIds?.flatMap((id) => (withSuiteRuns ? [id, UNLISTED + id] : id))
  return [
    ...(ids ? [sql`workflow_id in (${sql.join(ids)})`] : []),
    ...(status === undefined ? [] : [sql`status = ${status}`]),
  ]
}

export class SearchStore {
  /** A query to PostgreSQL holds up nothing here, and each one costs a round trip. */
  readonly isRemote: boolean
  readonly #db: Sql
  readonly #columns: Record<Column, string>
  readonly #startTime: RawBuilder<unknown>

  constructor({ reader: db }: Database) {
    this.#db = db
    this.#columns = columnsOn(db)
    this.#startTime = sql`substr(summary, ${positionOf(db, START_TIME, sql`summary`)} + ${sql.lit(START_TIME.length)}, 24)`
    this.isRemote = isPostgres(db)
  }

  /** The id that is `offset` places on from the first below `before`, in the index that suits the criteria best. */
  async idBelow(criteria: Criteria, before: string, offset: number): Promise<string | undefined> {
    const [label] = criteria.labels.map(labelKey)
    const conditions = sql.join([...indexedConditionsOf(criteria), sql`id < ${before}`], sql` and `)
    const ids =
      label === undefined
        ? sql`select id from executions where ${conditions}`
        : sql`select execution_id as id from execution_labels where label = ${label} and execution_id < ${before}`
    const { rows } = await sql<{ id: string }>`${ids} order by id desc limit 1 offset ${offset}`.execute(this.#db)
    return rows[0]?.id
  }

  async startedBefore(rootId: string, time: number): Promise<boolean> {
    const query = sql`select id from executions where id = ${rootId} and ${this.#startTime} < ${toIso(time)}`
    return (await query.execute(this.#db)).rows.length > 0
  }

  /** Those that meet all criteria but the text, newest first, among some ids or from `floor` up to `before`. */
  async matching<Wanted extends Column>(
    criteria: Criteria,
    wanted: Wanted[],
    among: { ids: string[] } | { floor: string; before: string },
  ): Promise<Pick<Columns, Wanted>[]> {
    const { since, until, errorKind, forked, queued, usedModel, withSuiteRuns } = criteria
    const [label, ...labels] = criteria.labels.map(labelKey)
    const conditions = []
    const hasLabel = (key: string): RawBuilder<unknown> =>
      sql`exists (select 1 from execution_labels where execution_id = executions.id and label = ${key})`
    if ('ids' in among) {
      conditions.push(sql`id in (${sql.join(among.ids)})`, ...(label === undefined ? [] : [hasLabel(label)]))
    } else if (label === undefined) {
      conditions.push(sql`id >= ${among.floor} and id < ${among.before}`)
    } else {
      conditions.push(sql`id in (select execution_id from execution_labels
        where label = ${label} and execution_id >= ${among.floor} and execution_id < ${among.before})`)
    }
    conditions.push(...indexedConditionsOf(criteria), ...labels.map(hasLabel))
    if (!withSuiteRuns) conditions.push(sql`workflow_id not like ${`${UNLISTED}%`}`)
    if (since !== undefined) conditions.push(sql`${this.#startTime} >= ${toIso(since)}`)
    if (until !== undefined) conditions.push(sql`${this.#startTime} < ${toIso(until)}`)
    if (errorKind !== undefined) conditions.push(sql`summary like ${`%"error":{"kind":"${errorKind}"%`}`)
    if (forked !== undefined) conditions.push(sql.raw(forked ? IS_FORKED : `not ${IS_FORKED}`))
    if (queued !== undefined) conditions.push(sql.raw(queued ? IS_QUEUED : `not ${IS_QUEUED}`))
    if (usedModel) conditions.push(sql`(usage_by_model is not null or summary not like ${`%${NOTHING_USED}%`})`)
    const columns = sql.raw([...new Set(wanted)].map((name) => `${this.#columns[name]} as "${name}"`).join())
    const query = sql<Pick<Columns, Wanted>>`select ${columns} from executions
      where ${sql.join(conditions, sql` and `)} order by executions.id desc`
    return (await query.execute(this.#db)).rows
  }

  prefilterFor(text: string): Prefilter {
    return new Prefilter(this.#db, text)
  }

  /** The first or the last row of a log, unless it has been erased. */
  async logRow(rootId: string, which: 'first' | 'last'): Promise<string | undefined> {
    const rows = this.#db.selectFrom('execution_log').select('events').where('execution_id', '=', rootId)
    const query = rows.orderBy('sequence', which === 'first' ? 'asc' : 'desc').limit(1)
    return (await query.executeTakeFirst())?.events
  }

  /** The rows of values, each given as its execution's id and its key. One that has been erased is left out. */
  valueRows(wanted: [rootId: string, key: string][]): Promise<{ id: string; body: string }[]> {
    const text = `select execution_id as id, body from (values ${wanted.map(() => '(?,?)').join()}) as wanted
      cross join execution_values where execution_id = wanted.column1 and key = wanted.column2`
    return runSql(this.#db, text, wanted.flat())
  }
}
