import { addTallies, type Tally } from '../db/counters.js'
import { type Database, NO_LOCKS } from '../db/database.js'
import { hourName } from '../kernel/hours.js'
import { DIRECT_HOURS } from './reading/overview.js'

/** Keeps for the overview what calls outside executions cost, as one sum for each hour. */
export class DirectCostStore {
  readonly #db: Database
  readonly #add: (tally: Tally) => Promise<void>

  constructor(db: Database) {
    this.#db = db
    this.#add = db.gather(addTallies, NO_LOCKS)
  }

  add(cost: number, time: number): Promise<void> {
    return this.#add({ subject: DIRECT_HOURS, name: `${hourName(time)}/cost`, count: 1, total: cost })
  }

  /** An hour goes once all of it is older than `time`. */
  readonly removeOlder = (time: number, limit: number): Promise<number> =>
    this.#db.write(async (tx) => {
      const hours = tx.selectFrom('counters').select('name').where('subject', '=', DIRECT_HOURS)
      const old = hours.where('name', '<', hourName(time)).limit(limit)
      const all = tx.deleteFrom('counters').where('subject', '=', DIRECT_HOURS)
      return (await all.where('name', 'in', old).returning('name').execute()).length
    })
}
