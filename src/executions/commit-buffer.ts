import { noteCacheChanges } from './cache/changes.js'
import type { Uncommitted } from './commit.js'
import type { State } from './core/state.js'
import type { Event } from './core/stored.js'
import type { Reporter } from './reporter.js'

const nothingUncommitted = (): Uncommitted => ({ events: [], bodies: new Map(), announcements: [], spans: [] })

/** Collects what a root's next commit will hold. Its values can be read here until that commit is on disk. */
export class CommitBuffer {
  readonly #state: State
  readonly #reporter: Reporter
  readonly #unstored = new Map<string, string>()
  #next = nothingUncommitted()

  /** `reporter` has seen every event of `state`. */
  constructor(state: State, reporter: Reporter) {
    this.#state = state
    this.#reporter = reporter
  }

  get hasEvents(): boolean {
    return this.#next.events.length > 0
  }

  /** The state has just had `event` applied. */
  record(event: Event): void {
    this.#next.events.push(event)
    this.#reporter.see(this.#state, event, this.#next)
    noteCacheChanges(this.#state, event, this.#next)
  }

  keep(key: string, body: string): void {
    this.#next.bodies.set(key, body)
    this.#unstored.set(key, body)
  }

  bodyOf(key: string): string | undefined {
    return this.#unstored.get(key)
  }

  /** Gives all that has been collected, and begins the commit after it. */
  take(): Uncommitted {
    const taken = this.#next
    this.#next = nothingUncommitted()
    return taken
  }

  /** Lets go of the values of a commit that is on disk. */
  stored({ bodies }: Pick<Uncommitted, 'bodies'>): void {
    for (const key of bodies.keys()) this.#unstored.delete(key)
  }
}
