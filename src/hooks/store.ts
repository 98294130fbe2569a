// What is kept of a delivery: its digest, and a ticket for each trigger that it fired.
import type { Database } from '../db/database.js'
import { inBatches, insertRows, marksFor, runSql, type Sql, type Tables } from '../db/tables.js'
import type { ErrorCode } from '../kernel/errors.js'
import { newId } from '../kernel/ids.js'
import type { TriggerKey } from '../triggers/schema.js'

/** Lets one trigger start one execution, once. */
export interface Ticket extends TriggerKey {
  id: string
  executionId?: string
  /** The code alone, since a message may quote the body. */
  failure?: ErrorCode
}

const OPEN = 'execution_id is null and failure is null'

export const isOpen = ({ executionId, failure }: Ticket): boolean => !executionId && !failure

/** A delivery that was cut off before it started anything has not been answered, and so may be taken as a new one. */
export function isBinding(tickets: Ticket[]): boolean {
  return !tickets.some(isOpen) || tickets.some(({ executionId }) => executionId)
}

export function isSameTrigger(one: TriggerKey, other: TriggerKey): boolean {
  return one.workflowId === other.workflowId && one.triggerId === other.triggerId
}

export async function ticketsOpenAmong(tx: Sql, ticketIds: string[]): Promise<Set<string>> {
  const open = new Set<string>()
  for (const ids of inBatches(ticketIds)) {
    const text = `select id from hook_tickets where id in ${marksFor(ids)} and ${OPEN}`
    for (const { id } of await runSql<{ id: string }>(tx, text, ids)) open.add(id)
  }
  return open
}

/** Called in the execution's first commit, so that no crash leaves one of the two without the other. */
export async function redeemTicket(tx: Sql, ticketId: string, executionId: string): Promise<void> {
  await runSql(tx, 'update hook_tickets set execution_id = ? where id = ?', [executionId, ticketId])
}

async function ticketsOf(db: Sql, digest: string): Promise<Ticket[] | undefined> {
  const text = `select id, workflow_id, trigger_id, execution_id, failure from hook_deliveries
    left join hook_tickets on delivery = digest where digest = ?`
  const rows = await runSql<Tables['hook_tickets']>(db, text, [digest])
  if (rows.length === 0) return undefined
  return rows
    .filter(({ id }) => id)
    .sort((a, b) => (a.id < b.id ? -1 : 1))
    .map((row) => ({
      id: row.id,
      workflowId: row.workflow_id,
      triggerId: row.trigger_id,
      executionId: row.execution_id ?? undefined,
      failure: (row.failure as ErrorCode | null) ?? undefined,
    }))
}

async function remove(tx: Sql, digests: string[]): Promise<void> {
  await tx.deleteFrom('hook_tickets').where('delivery', 'in', digests).execute()
  await tx.deleteFrom('hook_deliveries').where('digest', 'in', digests).execute()
}

export class HookStore {
  readonly #db: Database

  constructor(db: Database) {
    this.#db = db
  }

  /** Nothing for a delivery that has not been seen, as opposed to no tickets for one that fired no trigger. */
  ticketsOf(digest: string): Promise<Ticket[] | undefined> {
    return ticketsOf(this.#db.reader, digest)
  }

  /** Gives the delivery a ticket for each of `fired`, unless it has those already, or others that bind. */
  issue(digest: string, fired: TriggerKey[], now: number): Promise<Ticket[]> {
    return this.#db.write(async (tx) => {
      const earlier = await ticketsOf(tx, digest)
      const isSame =
        earlier?.length === fired.length &&
        earlier.every((ticket) => fired.some((trigger) => isSameTrigger(trigger, ticket)))
      if (earlier && (isSame || isBinding(earlier))) return earlier
      if (earlier) await remove(tx, [digest])
      const tickets = fired.map(({ workflowId, triggerId }) => ({ id: newId('ticket'), workflowId, triggerId }))
      await insertRows(tx, 'hook_deliveries', [{ digest, received_at: now }])
      const rows = tickets.map(({ id, workflowId, triggerId }) => ({
        id,
        delivery: digest,
        workflow_id: workflowId,
        trigger_id: triggerId,
        execution_id: null,
        failure: null,
      }))
      await insertRows(tx, 'hook_tickets', rows)
      return tickets
    })
  }

  /** Closes a ticket, unless another request has. */
  async fail(ticketId: string, failure: ErrorCode): Promise<void> {
    const text = `update hook_tickets set failure = ? where id = ? and ${OPEN}`
    await this.#db.write((tx) => runSql(tx, text, [failure, ticketId]))
  }

  /** Forgets up to `limit` deliveries from before `time`, and tells how many. */
  readonly removeOlder = async (time: number, limit: number): Promise<number> => {
    async function findOld(db: Sql): Promise<string[]> {
      const text = 'select digest from hook_deliveries where received_at < ? order by received_at limit ?'
      return (await runSql<{ digest: string }>(db, text, [time, limit])).map(({ digest }) => digest)
    }
    // A service without hooks is spared a write at each sweep.
    if ((await findOld(this.#db.reader)).length === 0) return 0
    return this.#db.write(async (tx) => {
      const digests = await findOld(tx)
      if (digests.length > 0) await remove(tx, digests)
      return digests.length
    })
  }
}
