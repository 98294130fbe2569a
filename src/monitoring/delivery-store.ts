import type { Database } from '../db/database.js'
import { inBatches, insertRows, type Sql } from '../db/tables.js'

export interface Delivery {
  id: string
  webhook: string
  createdAt: number
  attempts: number
  body: string
}

export interface NewDelivery extends Omit<Delivery, 'attempts'> {
  /** The root execution that it is erased with. */
  rootId?: string
}

/** Takes a transaction, so that the messages about an event commit with it. */
export async function insertDeliveries(tx: Sql, deliveries: NewDelivery[]): Promise<void> {
  const rows = deliveries.map(({ rootId = null, createdAt, ...message }) => ({
    ...message,
    execution_id: rootId,
    created_at: createdAt,
    due_at: createdAt,
    attempts: 0,
  }))
  await insertRows(tx, 'deliveries', rows)
}

export class DeliveryStore {
  readonly remove: (id: string) => Promise<void>
  readonly #db: Database

  constructor(db: Database) {
    this.#db = db
    this.remove = db.gather(
      async (tx, all: string[]) => {
        for (const ids of inBatches(all)) await tx.deleteFrom('deliveries').where('id', 'in', ids).execute()
      },
      (id) => [`delivery ${id}`],
    )
  }

  add(deliveries: NewDelivery[]): Promise<void> {
    return this.#db.write((tx) => insertDeliveries(tx, deliveries))
  }

  /** The soonest first, whether or not they are due yet. */
  upcoming(webhook: string, limit: number): Promise<(Delivery & { dueAt: number })[]> {
    return this.#pending(webhook)
      .select(['id', 'webhook', 'created_at as createdAt', 'due_at as dueAt', 'attempts', 'body'])
      .$narrowType<{ dueAt: number }>()
      .orderBy('due_at')
      .orderBy('id')
      .limit(limit)
      .execute()
  }

  async countPending(webhook: string): Promise<number> {
    const counted = this.#pending(webhook).select(({ fn }) => fn.countAll<number>().as('total'))
    return (await counted.executeTakeFirstOrThrow()).total
  }

  /** With null, it is given up. */
  async postpone({ id, attempts }: Delivery, dueAt: number | null): Promise<void> {
    const change = { attempts: attempts + 1, due_at: dueAt }
    await this.#db.write((tx) => tx.updateTable('deliveries').set(change).where('id', '=', id).execute())
  }

  readonly removeOlder = (time: number, limit: number): Promise<number> =>
    this.#db.write(async (tx) => {
      const old = tx.selectFrom('deliveries').select('id').where('created_at', '<', time).limit(limit)
      return (await tx.deleteFrom('deliveries').where('id', 'in', old).returning('id').execute()).length
    })

  #pending(webhook: string) {
    return this.#db.reader.selectFrom('deliveries').where('webhook', '=', webhook).where('due_at', 'is not', null)
  }
}
