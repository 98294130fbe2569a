// Temporal holds no payload over 2 MB, and many calls or answers together may be more. So it gets a key in their place.
import type { DataConverter } from '@temporalio/client'
import type { Database } from '../../db/database.js'
import { digest } from '../../kernel/ids.js'

type PayloadCodec = NonNullable<DataConverter['payloadCodecs']>[number]
export type Payloads = Parameters<PayloadCodec['encode']>[0]
type Context = Parameters<PayloadCodec['decode']>[1]

const LARGEST_INLINE_BYTES = 32 * 1024
const STORED = 'stepgate-stored'
/** A payload is needed for as long as its run may be replayed. Only a very slow call or a long stop takes longer. */
const KEEP_MS = 2 * 86_400_000

export class PayloadStore implements PayloadCodec {
  readonly #db: Database
  readonly #save: (row: { key: string; body: string }) => Promise<void>
  readonly #onMissing: (workflowId: string) => void

  /** `onMissing` hears of a workflow that needs a payload which has been removed. */
  constructor(db: Database, onMissing: (workflowId: string) => void) {
    this.#db = db
    this.#onMissing = onMissing
    this.#save = db.gather(
      async (tx, rows: { key: string; body: string }[]) => {
        const created = { created_at: Date.now() }
        for (const row of rows)
          await tx
            .insertInto('payloads')
            .values({ ...created, ...row })
            .onConflict((conflict) => conflict.column('key').doUpdateSet(created))
            .execute()
      },
      ({ key }) => [`payload ${key}`],
    )
  }

  encode(payloads: Payloads): Promise<Payloads> {
    return Promise.all(
      payloads.map(async (payload) => {
        if (!payload.data || payload.data.length <= LARGEST_INLINE_BYTES) return payload
        // Stepgate's payloads are all JSON, and so are safe to store as text.
        const body = Buffer.from(payload.data).toString()
        const key = digest(body)
        await this.#save({ key, body })
        return { metadata: { ...payload.metadata, [STORED]: Buffer.from(key) } }
      }),
    )
  }

  decode(payloads: Payloads, context?: Context): Promise<Payloads> {
    return Promise.all(
      payloads.map(async (payload) => {
        const { [STORED]: key, ...metadata } = payload.metadata ?? {}
        if (!key) return payload
        const query = this.#db.reader
          .selectFrom('payloads')
          .select('body')
          .where('key', '=', Buffer.from(key).toString())
        const row = await query.executeTakeFirst()
        if (row) return { metadata, data: Buffer.from(row.body) }
        if (context && 'workflowId' in context && context.workflowId) this.#onMissing(context.workflowId)
        throw new Error('A payload of the workflow is no longer stored.')
      }),
    )
  }

  async removeOld(): Promise<void> {
    await this.#db.write((tx) =>
      tx
        .deleteFrom('payloads')
        .where('created_at', '<', Date.now() - KEEP_MS)
        .execute(),
    )
  }
}
