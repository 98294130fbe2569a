import type { Database } from '../../db/database.js'
import type { UsageByModel } from '../core/state.js'

export class UsageStore {
  /** Fills in a row of release 1.0.0. One that a commit has filled meanwhile is newer, and is left alone. */
  readonly fill: (split: { rootId: string; usageByModel: UsageByModel }) => Promise<void>

  constructor(db: Database) {
    this.fill = db.gather(async (tx, splits: { rootId: string; usageByModel: UsageByModel }[]) => {
      for (const { rootId, usageByModel } of splits) {
        const row = tx.updateTable('executions').where('id', '=', rootId).where('usage_by_model', 'is', null)
        await row.set({ usage_by_model: JSON.stringify(usageByModel) }).execute()
      }
    })
  }
}
