// Queries on the projections of the log.
import { sql } from 'kysely'
import { readTallies, sumCounts } from '../db/counters.js'
import type { Database } from '../db/database.js'
import type { Sql } from '../db/tables.js'
import { mostFailedSince } from '../gates/hourly-store.js'
import { hourName } from '../kernel/hours.js'
import type { Slice, Window } from '../kernel/paging.js'
import { forkIdsOf, neverForked } from './fork-store.js'
import { ALL_WORKFLOWS, labelKey, LABELS, subjectOf, toMetrics } from './reading/metrics.js'
import { DIRECT_HOURS, HOURS, type Period, startOfSpan, toPeriods } from './reading/overview.js'
import type { Overview, WorkflowMetrics } from './metrics-schema.js'
import type { ExecutionSummary } from './schema.js'

/** Stands before the workflow's id in the row of a suite's run. No list shows such a row. */
export const UNLISTED = '~'

export interface ExecutionFilter {
  /** Any of these. */
  workflowIds?: string[]
  status?: string
  /** Each as `name:value`. An execution must have all. */
  labels: string[]
}

export class ExecutionStore {
  readonly #db: Sql

  constructor(db: Database) {
    this.#db = db.reader
  }

  async list(filter: ExecutionFilter, { after, offset, limit }: Window<string>): Promise<Slice<ExecutionSummary>> {
    const { workflowIds, status } = filter
    if (workflowIds?.length === 0) return { rows: [], total: 0 }
    const [label, ...moreLabels] = filter.labels.map(labelKey)
    // With a label, its index gives the order, so that only a page of its executions is looked at.
    const order = sql.ref<string>(label === undefined ? 'executions.id' : 'first.execution_id')
    let matching = this.#db.selectFrom('executions')
    if (label !== undefined)
      matching = matching
        .innerJoin('execution_labels as first', 'first.execution_id', 'executions.id')
        .where('first.label', '=', label) as typeof matching
    matching = workflowIds
      ? matching.where('workflow_id', 'in', workflowIds)
      : matching.where('workflow_id', 'not like', `${UNLISTED}%`)
    if (status !== undefined) matching = matching.where('status', '=', status)
    for (const other of moreLabels) {
      matching = matching.where((row) =>
        row.exists(
          row
            .selectFrom('execution_labels as other')
            .select('other.label')
            .whereRef('other.execution_id', '=', 'executions.id')
            .where('other.label', '=', other),
        ),
      )
    }
    const older = after === undefined ? matching : matching.where(order, '<', after)
    const rows = await older.select('summary').orderBy(order, 'desc').offset(offset).limit(limit).execute()
    const total =
      (await this.#tallied(filter)) ??
      (await matching.select(({ fn }) => fn.countAll<number>().as('total')).executeTakeFirstOrThrow()).total
    return { rows: rows.map(({ summary }) => JSON.parse(summary) as ExecutionSummary), total }
  }

  /** The totals that grow with the history are kept as counters. */
  #tallied({ workflowIds, status, labels: [label, ...moreLabels] }: ExecutionFilter): Promise<number> | undefined {
    if (label !== undefined)
      return workflowIds || status || moreLabels.length > 0 ? undefined : sumCounts(this.#db, [LABELS], labelKey(label))
    if (status === 'running' || status === 'waiting' || status === 'paused') return undefined
    return sumCounts(this.#db, workflowIds?.map(subjectOf) ?? [ALL_WORKFLOWS], status ?? 'started')
  }

  async workflowIdOf(rootId: string): Promise<string | undefined> {
    const query = this.#db.selectFrom('executions').select('workflow_id').where('id', '=', rootId)
    return (await query.executeTakeFirst())?.workflow_id.replace(UNLISTED, '')
  }

  /** The summary as of the last commit. Only a root has one. */
  async summaryOf(rootId: string): Promise<ExecutionSummary | undefined> {
    const row = await this.#db.selectFrom('executions').select('summary').where('id', '=', rootId).executeTakeFirst()
    return row && (JSON.parse(row.summary) as ExecutionSummary)
  }

  forkIdsOf(rootId: string): Promise<string[]> {
    return forkIdsOf(this.#db, rootId)
  }

  async isUnforked(rootId: string): Promise<boolean> {
    return (await neverForked(this.#db, [rootId])).has(rootId)
  }

  async idsEndedBefore(time: number, limit: number): Promise<string[]> {
    const ended = this.#db.selectFrom('executions').select('id').where('ended_at', '<', time)
    return (await ended.orderBy('ended_at').limit(limit).execute()).map(({ id }) => id)
  }

  findByIdempotencyKey(key: string): Promise<{ id: string; request: string | null } | undefined> {
    return this.#db
      .selectFrom('executions')
      .select(['id', 'request_digest as request'])
      .where('idempotency_key', '=', key)
      .executeTakeFirst()
  }

  async metrics(workflowId: string): Promise<WorkflowMetrics> {
    return toMetrics(await readTallies(this.#db, subjectOf(workflowId)))
  }

  async overview(period: Period, now: number): Promise<Overview> {
    const from = startOfSpan(period, now)
    const hours = await this.#db
      .selectFrom('counters')
      .selectAll()
      .where('subject', 'in', [HOURS, DIRECT_HOURS])
      .where('name', '>=', hourName(from))
      .execute()
    return { periods: toPeriods(hours, period, from), requirements: await mostFailedSince(this.#db, from, 10) }
  }

  /** The roots with commands in flight. */
  async busyIds(among?: string[]): Promise<string[]> {
    const rows = await this.#db
      .selectFrom('executions')
      .select('id')
      .where((row) => row('busy', '=', row.lit(1)))
      .$if(among !== undefined, (query) => query.where('id', 'in', among ?? []))
      .orderBy('id')
      .execute()
    return rows.map(({ id }) => id)
  }

  /** The roots with a timer, the soonest first. */
  async sleepers(offset: number, limit: number, among?: string[]): Promise<{ id: string; wakeAt: number }[]> {
    const sleeping = this.#db
      .selectFrom('executions')
      .select(['id', 'wake_at as wakeAt'])
      .where('wake_at', 'is not', null)
      .$if(among !== undefined, (query) => query.where('id', 'in', among ?? []))
    return sleeping
      .$narrowType<{ wakeAt: number }>()
      .orderBy('wake_at')
      .orderBy('id')
      .offset(offset)
      .limit(limit)
      .execute()
  }
}
