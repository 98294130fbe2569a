// The table of open tasks, which is a projection of the log.
import { hash } from 'node:crypto'
import type { Database } from '../db/database.js'
import type { Sql, Tables } from '../db/tables.js'
import { newId } from '../kernel/ids.js'
import type { Slice, Window } from '../kernel/paging.js'
import { labelKey } from './reading/metrics.js'
import { parseTaskRecord, type TaskRecord } from './reading/tasks.js'

interface TaskFilter {
  /** Any of these, as are `workflowIds`. */
  kinds?: string[]
  workflowIds?: string[]
  rootId?: string
  /** Each as `name:value`. The task's execution must have all. */
  labels: string[]
  /** Leaves out the tasks that name their approvers, and not this one. */
  approver?: string
}

export interface ListedTask extends TaskRecord {
  position: string
}

/** A name may hold any character, and its digest none that means something to LIKE. */
const approverKey = (name: string): string => hash('sha256', JSON.stringify(name)).slice(0, 32)

function approversColumnOf({ approvers }: TaskRecord['task']): string | null {
  return approvers?.map(approverKey).join(' ') ?? null
}

export function taskRowOf(record: TaskRecord): Tables['tasks'] {
  const { task } = record
  return {
    id: task.taskId,
    position: newId('at'),
    execution_id: task.executionId,
    workflow_id: task.workflowId,
    kind: task.kind,
    body: JSON.stringify(record),
    approvers: approversColumnOf(task),
  }
}

/** A migration, for the tasks that release 1.0.0 left open. */
export async function fillApprovers(tx: Sql): Promise<void> {
  const named = tx.selectFrom('tasks').select(['id', 'body']).where('body', 'like', '%"approvers":%')
  for (let after: string | undefined = ''; after !== undefined;) {
    const rows: { id: string; body: string }[] = await named.where('id', '>', after).orderBy('id').limit(500).execute()
    for (const { id, body } of rows) {
      const approvers = approversColumnOf(parseTaskRecord(body).task)
      await tx.updateTable('tasks').set({ approvers }).where('id', '=', id).execute()
    }
    after = rows.at(-1)?.id
  }
}

export class TaskStore {
  readonly #db: Sql

  constructor(db: Database) {
    this.#db = db.reader
  }

  async list(
    { kinds, workflowIds, rootId, labels, approver }: TaskFilter,
    { after = '', offset, limit }: Window<string>,
  ): Promise<Slice<ListedTask>> {
    // PostgreSQL refuses `in ()`.
    if (kinds?.length === 0 || workflowIds?.length === 0) return { rows: [], total: 0 }
    let matching = this.#db.selectFrom('tasks')
    if (workflowIds) matching = matching.where('workflow_id', 'in', workflowIds)
    if (kinds) matching = matching.where('kind', 'in', kinds)
    if (rootId !== undefined) matching = matching.where('execution_id', '=', rootId)
    if (approver !== undefined)
      matching = matching.where((row) =>
        row('approvers', 'is', null).or('approvers', 'like', `%${approverKey(approver)}%`),
      )
    for (const label of labels) {
      matching = matching.where((row) =>
        row.exists(
          row
            .selectFrom('execution_labels')
            .select('label')
            .whereRef('execution_labels.execution_id', '=', 'tasks.execution_id')
            .where('label', '=', labelKey(label)),
        ),
      )
    }
    const rows = await matching
      .select(['position', 'body'])
      .where('position', '>', after)
      .orderBy('position')
      .offset(offset)
      .limit(limit)
      .execute()
    const { total } = await matching.select(({ fn }) => fn.countAll<number>().as('total')).executeTakeFirstOrThrow()
    return { rows: rows.map(({ position, body }) => ({ ...parseTaskRecord(body), position })), total }
  }

  async find(taskId: string): Promise<TaskRecord | undefined> {
    const row = await this.#db.selectFrom('tasks').select('body').where('id', '=', taskId).executeTakeFirst()
    return row && parseTaskRecord(row.body)
  }
}
