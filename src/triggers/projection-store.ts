// What the commits of definitions and of executions write to the rows of triggers.
import type { Nullable, SelectQueryBuilder, UpdateQueryBuilder, UpdateResult } from 'kysely'
import { insertRows, type Sql, type Tables } from '../db/tables.js'
import type { Trigger, Triggering, TriggerKey } from './schema.js'
import { timeAfter } from './times.js'

type Row = Tables['triggers']
export type JoinedRow = Row & { status: string | null; ended_at: number | null }
type JoinedTables = Omit<Tables, 'executions'> & { executions: Nullable<Tables['executions']> }

/** Holds or lets go the executions that a hook's trigger has queued. */
export type HoldQueued = (tx: Sql, key: TriggerKey, isHeld: boolean) => Promise<void>

/** The part of an execution's summary that concerns its trigger. */
interface Triggered {
  executionId: string
  workflowId: string
  status: string
  trigger?: Triggering
}

interface Commit {
  sequence: number
  summary: Triggered
}

export const triggerOf = ({ body }: Pick<Row, 'body'>): Trigger => JSON.parse(body) as Trigger

export function updateRow(
  tx: Sql,
  { workflowId, triggerId }: TriggerKey,
): UpdateQueryBuilder<Tables, 'triggers', 'triggers', UpdateResult> {
  return tx.updateTable('triggers').where('workflow_id', '=', workflowId).where('trigger_id', '=', triggerId)
}

/** Rows, each with the status and the end of its last execution. */
export function selectRows(db: Sql): SelectQueryBuilder<JoinedTables, 'triggers' | 'executions', JoinedRow> {
  return db
    .selectFrom('triggers')
    .leftJoin('executions', 'executions.id', 'last_execution_id')
    .selectAll('triggers')
    .select(['status', 'ended_at'])
}

export function findRow(db: Sql, { workflowId, triggerId }: TriggerKey): Promise<JoinedRow | undefined> {
  const ofWorkflow = selectRows(db).where('triggers.workflow_id', '=', workflowId)
  return ofWorkflow.where('trigger_id', '=', triggerId).executeTakeFirst()
}

/** Whether its last execution keeps the schedule from starting another. */
export function isOverlapping(row: JoinedRow): boolean {
  return row.status !== null && row.ended_at === null && triggerOf(row).overlap !== 'allow'
}

/** The cursor of a schedule that begins now. It is past the last start too, which a clock that is behind may not be. */
export function freshCursor(row: Pick<Row, 'body' | 'paused' | 'last_time'>, now: number): number | null {
  const trigger = triggerOf(row)
  return trigger.cron === undefined || row.paused ? null : timeAfter(trigger, Math.max(now, row.last_time ?? 0))
}

/**
 * Makes a workflow's rows those of its live definition, in the commit that changes which one that is. A workflow that
 * is deleted has no triggers. A trigger that keeps its id and kind keeps its pause and its history.
 */
export async function followDefinition(
  tx: Sql,
  { workflowId, triggers }: { workflowId: string; triggers: Trigger[] },
  { now, hold }: { now: number; hold: HoldQueued },
): Promise<void> {
  const added = new Map(triggers.map((trigger) => [trigger.id, trigger]))
  for (const row of await tx.selectFrom('triggers').selectAll().where('workflow_id', '=', workflowId).execute()) {
    const key = { workflowId, triggerId: row.trigger_id }
    const [before, after] = [triggerOf(row), added.get(row.trigger_id)]
    if (!after || (after.cron === undefined) !== (before.cron === undefined)) {
      await tx
        .deleteFrom('triggers')
        .where('workflow_id', '=', workflowId)
        .where('trigger_id', '=', before.id)
        .execute()
      // The trigger is gone and cannot be resumed, so the executions that it holds are let go.
      if (row.paused) await hold(tx, key, false)
      continue
    }
    added.delete(after.id)
    const body = JSON.stringify(after)
    if (body === row.body) continue
    const hasSameTimes = after.cron === before.cron && after.timezone === before.timezone
    const cursor = hasSameTimes ? row.next_time : freshCursor({ ...row, body }, now)
    await updateRow(tx, key).set({ body, next_time: cursor, error: null }).execute()
  }
  const rows = [...added.values()].map((trigger): Row => {
    const paused = Number(trigger.startPaused === true)
    const row = { workflow_id: workflowId, trigger_id: trigger.id, body: JSON.stringify(trigger), paused }
    const history = { last_time: null, last_completed_time: null, last_execution_id: null, error: null }
    return { ...row, ...history, next_time: freshCursor({ ...row, ...history }, now) }
  })
  await insertRows(tx, 'triggers', rows)
}

/** Moves the cursor past the execution's time, unless that is no longer there to be started. */
async function claimTime(tx: Sql, { workflowId }: Triggered, { id, time }: Triggering): Promise<boolean> {
  const [key, due] = [{ workflowId, triggerId: id }, Date.parse(time)]
  const row = await findRow(tx, key)
  if (!row || row.next_time === null || row.next_time > due || isOverlapping(row)) return false
  await updateRow(tx, key)
    .set({ next_time: timeAfter(triggerOf(row), due) })
    .execute()
  return true
}

/**
 * Leaves out each new execution of a schedule whose time has been taken, or which has been paused, changed or removed
 * since it was read. A trigger's writers take turns, so of any number of instances one gets a time.
 */
export async function claimDueTimes<Each extends Commit>(tx: Sql, commits: Each[]): Promise<Each[]> {
  const refused = new Set<Each>()
  for (const commit of commits) {
    const { trigger } = commit.summary
    if (commit.sequence === 0 && trigger?.kind === 'schedule' && !(await claimTime(tx, commit.summary, trigger)))
      refused.add(commit)
  }
  return refused.size === 0 ? commits : commits.filter((commit) => !refused.has(commit))
}

export async function projectTriggers(tx: Sql, commits: Commit[]): Promise<void> {
  for (const { sequence, summary } of commits) {
    const { trigger, workflowId, executionId, status } = summary
    if (!trigger) continue
    const [row, time] = [updateRow(tx, { workflowId, triggerId: trigger.id }), Date.parse(trigger.time)]
    if (sequence === 0) await row.set({ last_time: time, last_execution_id: executionId, error: null }).execute()
    if (status !== 'completed' || trigger.kind !== 'schedule') continue
    // Executions that overlap may complete in any order.
    await row
      .set({ last_completed_time: time })
      .where((where) => where.or([where('last_completed_time', 'is', null), where('last_completed_time', '<', time)]))
      .execute()
  }
}

/** The times stay, so that an erased execution's is not started again. */
export async function forgetExecution(tx: Sql, { trigger, workflowId, executionId }: Triggered): Promise<void> {
  if (!trigger) return
  const row = updateRow(tx, { workflowId, triggerId: trigger.id })
  await row.set({ last_execution_id: null }).where('last_execution_id', '=', executionId).execute()
}
