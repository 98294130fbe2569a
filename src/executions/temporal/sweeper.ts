import type { ExecutionStore } from '../store.js'

const ASK_AGAIN_MS = 30_000
const DUE_AT_ONCE = 500

/**
 * Finds executions that should be moving and may have no workflow: one whose instance died between storing and starting
 * it, or that came with a copied database. Starting a workflow that is running changes nothing.
 */
export class Sweeper {
  /** How many executions had work under way at the last look. */
  busy = 0
  readonly #store: ExecutionStore
  /** When each may next be started. One that is new here most likely has a workflow, and waits for a sweep. */
  #candidates = new Map<string, number>()

  constructor(store: ExecutionStore) {
    this.#store = store
  }

  async findPossiblyStalled(now: number): Promise<string[]> {
    const busyIds = await this.#store.busyIds()
    const due = (await this.#store.sleepers(0, DUE_AT_ONCE)).filter(({ wakeAt }) => wakeAt <= now)
    const ids = [...new Set([...busyIds, ...due.map(({ id }) => id)])]
    const found = new Set(ids.filter((id) => (this.#candidates.get(id) ?? Infinity) <= now))
    this.busy = busyIds.length
    this.#candidates = new Map(
      ids.map((id) => [id, found.has(id) ? now + ASK_AGAIN_MS : (this.#candidates.get(id) ?? now)]),
    )
    return [...found]
  }

  /** Makes the next sweep try this execution, as after its workflow could not be started. */
  askAgain(rootId: string): void {
    this.#candidates.set(rootId, 0)
  }
}
