// Caches this instance's replicas, and lets each advance for one caller at a time.
import { ByteCache, MIB } from '../../kernel/cache.js'
import { ROOT } from '../core/state.js'
import type { Launch } from '../driver.js'
import { bytesOfState } from '../weight.js'
import { Overtaken } from './committing.js'
import type { News, Progress } from './contract.js'
import { type OwnAnswer, Replica, type ReplicaDependencies } from './replica.js'

function unlessOvertaken(error: unknown): undefined {
  if (!(error instanceof Overtaken)) throw error
}

export class LogWriter {
  readonly #deps: ReplicaDependencies
  /** A replica is removed while it advances, so a cached one never holds events that the log lacks. */
  readonly #replicas = new ByteCache<Replica>(96 * MIB, 2000)
  readonly #advancing = new Map<string, Promise<Progress>>()

  constructor(dependencies: ReplicaDependencies) {
    this.#deps = dependencies
  }

  /** Stores a new execution, and tells how many events it has. It gives nothing when its idempotency key is taken. */
  async begin(launch: Launch): Promise<number | undefined> {
    const replica = await Replica.begin(launch, this.#deps).catch(unlessOvertaken)
    if (replica) this.#keep(launch.executionId, replica)
    return replica?.state.counts.events
  }

  async advance(rootId: string, news: News, answer?: OwnAnswer): Promise<Progress> {
    // A workflow task that timed out may still be writing when its successor begins.
    while (this.#advancing.has(rootId)) await this.#advancing.get(rootId)?.catch(() => {})
    const advancing = this.#advance(rootId, news, answer).finally(() => this.#advancing.delete(rootId))
    this.#advancing.set(rootId, advancing)
    return advancing
  }

  async #advance(rootId: string, news: News, answer?: OwnAnswer): Promise<Progress> {
    for (let isFirstTry = true; ; isFirstTry = false) {
      const kept = this.#replicas.get(rootId)
      this.#replicas.delete(rootId)
      // An answer always leads to a commit, which fails by itself if the log has grown.
      if (!answer || kept?.state.counts.events !== news.sequence) await kept?.catchUp()
      const replica = kept ?? (await Replica.load(rootId, this.#deps))
      // Events that the workflow has not heard of are from a task that died with its instance, or was only slow. A busy
      // machine repeats tasks again and again, so an instance that has run the execution and lived suspects nothing.
      const suspectsCrash = isFirstTry && !kept && replica.state.counts.events > (news.sequence ?? Infinity)
      const progress = await replica.advance(news, answer, suspectsCrash).catch(unlessOvertaken)
      if (!progress) continue
      this.#keep(rootId, replica)
      return progress
    }
  }

  #keep(rootId: string, replica: Replica): void {
    if (!replica.state.scopes[ROOT]?.end) this.#replicas.set(rootId, replica, bytesOfState(replica.state))
  }
}
