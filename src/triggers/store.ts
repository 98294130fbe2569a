import type { Database } from '../db/database.js'
import { countOf, type Sql } from '../db/tables.js'
import { type Clock, isoTime } from '../kernel/clock.js'
import type { Slice, Window } from '../kernel/paging.js'
import { insertDeliveries, type NewDelivery } from '../monitoring/delivery-store.js'
import {
  findRow,
  followDefinition,
  freshCursor,
  type HoldQueued,
  isOverlapping,
  type JoinedRow,
  selectRows,
  triggerOf,
  updateRow,
} from './projection-store.js'
import type { Trigger, TriggerKey, TriggerState } from './schema.js'

/** A schedule whose cursor has come. */
export interface DueSchedule extends TriggerKey {
  trigger: Trigger
  cursor: number
  lastCompletedTime: string | null
  /** The execution that makes it skip. */
  blockedBy?: string
}

const timeOrNull = (time: number | null): string | null => (time === null ? null : isoTime(time))

function describe(row: JoinedRow): TriggerState {
  const { cron, timezone = 'UTC', hook } = triggerOf(row)
  return {
    workflowId: row.workflow_id,
    triggerId: row.trigger_id,
    ...(cron === undefined ? { kind: 'hook', hook } : { kind: 'schedule', cron, timezone }),
    paused: row.paused === 1,
    nextTime: timeOrNull(row.next_time),
    lastTime: timeOrNull(row.last_time),
    lastExecutionId: row.last_execution_id,
    lastStatus: row.status ?? undefined,
    error: row.error ?? undefined,
  }
}

/** A trigger's id has no dot, so the last one parts the two. */
export const sortKeyOf = ({ workflowId, triggerId }: TriggerKey): string => `${workflowId}.${triggerId}`

export class TriggerStore {
  readonly #db: Database
  readonly #clock: Clock
  readonly #hold: HoldQueued

  constructor(db: Database, clock: Clock, hold: HoldQueued) {
    this.#db = db
    this.#clock = clock
    this.#hold = hold
  }

  follow(tx: Sql, workflowId: string, triggers: Trigger[]): Promise<void> {
    return followDefinition(tx, { workflowId, triggers }, { now: this.#clock.now(), hold: this.#hold })
  }

  /** In the order of their cursors, from the one behind `after`. */
  async due(now: number, limit: number, after?: DueSchedule): Promise<DueSchedule[]> {
    const { cursor = 0, workflowId = '', triggerId = '' } = after ?? {}
    const order = ['next_time', 'triggers.workflow_id', 'trigger_id'] as const
    const rows = await selectRows(this.#db.reader)
      .where((where) => where(where.refTuple(...order), '>', where.tuple(cursor, workflowId, triggerId)))
      .where('next_time', '<=', now)
      .orderBy('next_time')
      .orderBy('triggers.workflow_id')
      .orderBy('trigger_id')
      .limit(limit)
      .execute()
    return rows.map((row) => ({
      workflowId: row.workflow_id,
      triggerId: row.trigger_id,
      trigger: triggerOf(row),
      cursor: row.next_time ?? now,
      lastCompletedTime: timeOrNull(row.last_completed_time),
      blockedBy: (isOverlapping(row) && row.last_execution_id) || undefined,
    }))
  }

  async soonestAfter(time: number): Promise<number | undefined> {
    const later = this.#db.reader.selectFrom('triggers').select('next_time').where('next_time', '>', time)
    return (await later.orderBy('next_time').limit(1).executeTakeFirst())?.next_time ?? undefined
  }

  /** Moves the cursor with no execution, and stores what tells of that. False when it has been moved meanwhile. */
  passOver(
    schedule: DueSchedule,
    nextTime: number | null,
    { error, deliveries = [] }: { error?: string; deliveries?: NewDelivery[] } = {},
  ): Promise<boolean> {
    return this.#db.write(async (tx) => {
      const unmoved = updateRow(tx, schedule).where('next_time', '=', schedule.cursor)
      const moved = await unmoved.set({ next_time: nextTime, error }).returning('trigger_id').executeTakeFirst()
      if (moved) await insertDeliveries(tx, deliveries)
      return moved !== undefined
    })
  }

  /** Writes only what is new, so that a failure which repeats costs no commit. */
  async setError(key: TriggerKey, error: string): Promise<void> {
    if ((await findRow(this.#db.reader, key))?.error === error) return
    await this.#db.write((tx) => updateRow(tx, key).set({ error }).execute())
  }

  failing(): Promise<(TriggerKey & { error: string | null })[]> {
    const all = this.#db.reader.selectFrom('triggers').where('error', 'is not', null)
    return all.select(['workflow_id as workflowId', 'trigger_id as triggerId', 'error']).execute()
  }

  /** Gives nothing when there is no such trigger. A schedule that is resumed begins anew from now. */
  setPaused(key: TriggerKey, isPaused: boolean): Promise<TriggerState | undefined> {
    const paused = Number(isPaused)
    return this.#db.write(async (tx) => {
      const row = await findRow(tx, key)
      if (!row || row.paused === paused) return row && describe(row)
      const change = { paused, next_time: freshCursor({ ...row, paused }, this.#clock.now()) }
      await updateRow(tx, key).set(change).execute()
      await this.#hold(tx, key, isPaused)
      return describe({ ...row, ...change })
    })
  }

  async list(
    workflowIds: string[] | undefined,
    { after = '.', offset, limit }: Window<string>,
  ): Promise<Slice<TriggerState>> {
    if (workflowIds?.length === 0) return { rows: [], total: 0 }
    const dot = after.lastIndexOf('.')
    const [workflowId, triggerId] = [after.slice(0, dot), after.slice(dot + 1)]
    const rows = await selectRows(this.#db.reader)
      .$if(workflowIds !== undefined, (query) => query.where('triggers.workflow_id', 'in', workflowIds ?? []))
      .where((where) =>
        where(where.refTuple('triggers.workflow_id', 'trigger_id'), '>', where.tuple(workflowId, triggerId)),
      )
      .orderBy('triggers.workflow_id')
      .orderBy('trigger_id')
      .offset(offset)
      .limit(limit)
      .execute()
    const all = this.#db.reader.selectFrom('triggers')
    const total = await countOf(workflowIds ? all.where('workflow_id', 'in', workflowIds) : all)
    return { rows: rows.map(describe), total }
  }
}
