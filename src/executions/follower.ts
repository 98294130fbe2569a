import { ServiceError } from '../kernel/errors.js'
import { rootIdOf } from './core/ids.js'
import type { Scope, State } from './core/state.js'
import type { Driver, Notice } from './driver.js'
import { applyAll, type Observer, type Replayer } from './replay.js'

/** A reader that has fallen this far behind loses the live text, and reads the rest from the log. */
const MOST_QUEUED_NOTICES = 10_000

/** While the database is away, a reader goes on waiting. */
function untilNextNotice(error: unknown): void {
  if (!(error instanceof ServiceError && error.code === 'DATABASE_ERROR')) throw error
}

/** A reader's own copy of an execution's state, kept up with what is committed. */
export class Follower {
  readonly #executionId: string
  readonly #replayer: Replayer
  readonly #observe?: Observer
  readonly #unwatch: () => void
  #notices: Notice[] = []
  #wake?: () => void
  #isClosed = false

  /** It watches from now on, so that nothing falls between the replay and the first notice. */
  constructor(executionId: string, driver: Driver, replayer: Replayer, observe?: Observer) {
    this.#executionId = executionId
    this.#replayer = replayer
    this.#observe = observe
    this.#unwatch = driver.watch(rootIdOf(executionId), (notice) => {
      if (notice.type === 'unsure' && this.#notices.at(-1)?.type === 'unsure') return
      if (this.#notices.push(notice) > MOST_QUEUED_NOTICES) this.#notices = [{ type: 'unsure' }]
      this.#wake?.()
    })
  }

  replay(): Promise<{ state: State; scope: Scope }> {
    return this.#replayer.find(this.#executionId, this.#observe)
  }

  /** Waits for the next notice and applies it to `state`. Gives nothing once closed. */
  async next(state: State): Promise<Notice | undefined> {
    while (this.#notices.length === 0 && !this.#isClosed) await new Promise<void>((resolve) => (this.#wake = resolve))
    const notice = this.#isClosed ? undefined : this.#notices.shift()
    if (!notice || notice.type === 'delta') return notice
    if (notice.type === 'unsure' || notice.sequence > state.counts.events)
      await this.#replayer.catchUp(rootIdOf(this.#executionId), state, this.#observe).catch(untilNextNotice)
    else if (notice.sequence === state.counts.events) await applyAll(state, notice.events, this.#observe)
    return notice
  }

  readonly close = (): void => {
    this.#isClosed = true
    this.#unwatch()
    this.#wake?.()
  }
}
