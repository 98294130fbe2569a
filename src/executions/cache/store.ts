// The cache's entries. A row refers to the values of the execution that got the answer, and goes with that execution.
import type { Database } from '../../db/database.js'
import { inBatches, insertRows, overwriting, type Sql, type Tables } from '../../db/tables.js'
import type { Clock } from '../../kernel/clock.js'
import type { Duty } from '../../kernel/duties.js'
import { digest } from '../../kernel/ids.js'
import type { CachedAnswer, CacheHit, Ref } from '../core/stored.js'
import type { CacheChange } from './changes.js'

type Entry = Tables['cached_answers']

/** Few enough that no request waits long for one write. */
const REMOVED_AT_ONCE = 500
const EXPIRE_EVERY_MS = 5000
const REPLACE = overwriting('key', ['execution_id', 'answer', 'created_at', 'expires_at', 'body'])

const answerIdOf = (result: Ref): string => digest(JSON.stringify(result)).slice(0, 32)

/** A drop names its answer, since another execution may have put a better one under the key. */
export async function projectCache(
  tx: Sql,
  commits: { rootId: string; cacheChanges?: CacheChange[] }[],
): Promise<void> {
  const kept = new Map<string, Entry>()
  const dropped: Pick<Entry, 'key' | 'answer'>[] = []
  for (const { rootId, cacheChanges = [] } of commits) {
    for (const { key, result, keep } of cacheChanges) {
      const answer = answerIdOf(result)
      if (keep) {
        const time = Math.floor(keep.time)
        const owners = { workflow_id: keep.workflowId, execution_id: rootId }
        const times = { created_at: time, expires_at: time + keep.ttl }
        kept.set(key, { key, answer, ...owners, ...times, body: JSON.stringify(keep.answer) })
      } else {
        dropped.push({ key, answer })
        if (kept.get(key)?.answer === answer) kept.delete(key)
      }
    }
  }
  for (const some of inBatches(dropped)) {
    const pairs = some.map(({ key, answer }) => key + answer)
    await tx
      .deleteFrom('cached_answers')
      .where(
        'key',
        'in',
        some.map(({ key }) => key),
      )
      .where((row) => row(row('key', '||', row.ref('answer')), 'in', pairs))
      .execute()
  }
  await insertRows(tx, 'cached_answers', [...kept.values()], REPLACE)
}

export class CacheStore {
  readonly #db: Database

  constructor(db: Database) {
    this.#db = db
  }

  /** A hit refers to the values of the execution that it is `from`. `ttl` is that of the step which asks. */
  async find(key: string, now: number, ttl: number): Promise<CacheHit | undefined> {
    const query = this.#db.reader.selectFrom('cached_answers').selectAll().where('key', '=', key)
    const entry = await query.executeTakeFirst()
    if (!entry || now >= Math.min(entry.expires_at, entry.created_at + ttl)) return undefined
    return { ...(JSON.parse(entry.body) as CachedAnswer), from: entry.execution_id }
  }

  /** Tells how many entries it removed. */
  empty(workflowId: string): Promise<number> {
    return this.#removeWhere('workflow_id', '=', workflowId)
  }

  expiryDuty(clock: Clock): Duty {
    const run = async (stopping: AbortSignal): Promise<void> => {
      await this.#removeWhere('expires_at', '<=', Math.floor(clock.now()), stopping)
    }
    return { name: 'remove expired answers from the cache', everyMs: EXPIRE_EVERY_MS, run }
  }

  /** Reads before it deletes, so that there is no write when there is nothing to remove. */
  async #removeWhere(
    column: 'workflow_id' | 'expires_at',
    operator: '=' | '<=',
    value: string | number,
    stopping?: AbortSignal,
  ): Promise<number> {
    const some = this.#db.reader.selectFrom('cached_answers').select('key').where(column, operator, value)
    let removed = 0
    for (let count = REMOVED_AT_ONCE; count === REMOVED_AT_ONCE && !stopping?.aborted; removed += count) {
      const keys = (await some.limit(REMOVED_AT_ONCE).execute()).map(({ key }) => key)
      count = keys.length
      // The condition is repeated, for an entry that has been renewed since it was read.
      if (count > 0)
        await this.#db.write((tx) =>
          tx.deleteFrom('cached_answers').where('key', 'in', keys).where(column, operator, value).execute(),
        )
    }
    return removed
  }
}
