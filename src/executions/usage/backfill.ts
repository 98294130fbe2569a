// Release 1.0.0 stored only an execution's total usage. Its models are found by replaying its log, which for a large
// database would hold up the start, so it is done when usage by model is first asked for, and then stored.
import type { Duties, Wake } from '../../kernel/duties.js'
import { isOutage } from '../../kernel/errors.js'
import type { UsageByModel } from '../core/state.js'
import type { Replayer } from '../replay.js'
import type { UsageStore } from './store.js'

const AT_ONCE = 10

interface Dependencies {
  store: UsageStore
  replayer: Replayer
  duties: Duties
}

export class UsageBackfill {
  readonly #deps: Dependencies
  readonly #wake: Wake
  #backlog: string[] = []

  constructor(dependencies: Dependencies) {
    this.#deps = dependencies
    this.#wake = dependencies.duties.add({
      name: 'split the usage of old executions by model',
      isOnEveryInstance: true,
      run: async (stopping) => {
        while (this.#backlog.length > 0 && !stopping.aborted) await this.#splitAll(this.#backlog.splice(0, AT_ONCE))
      },
    })
  }

  /** Gives what it could split by `deadline`, a time of `performance.now()`, and goes on with the rest in the background. */
  async split(rootIds: string[], deadline: number): Promise<Map<string, UsageByModel>> {
    const splits = new Map<string, UsageByModel>()
    let next = 0
    this.#backlog = []
    while (next < rootIds.length && performance.now() < deadline)
      for (const entry of await this.#splitAll(rootIds.slice(next, (next += AT_ONCE)))) splits.set(...entry)
    this.#backlog = rootIds.slice(next)
    if (this.#backlog.length > 0) this.#wake(0)
    return splits
  }

  #splitAll(rootIds: string[]): Promise<[string, UsageByModel][]> {
    const { store, replayer } = this.#deps
    return Promise.all(
      rootIds.map(async (rootId): Promise<[string, UsageByModel]> => {
        // A log that cannot be replayed names no model, and is not tried again.
        const { usageByModel = [] } = await replayer
          .replay(rootId)
          .catch((error: unknown) => (isOutage(error) ? Promise.reject(error) : { usageByModel: [] }))
        await store.fill({ rootId, usageByModel })
        return [rootId, usageByModel]
      }),
    )
  }
}
