import type { Clock } from '../../kernel/clock.js'
import type { ExecutionStore } from '../store.js'

const WOKEN_AT_ONCE = 100
export const RETRY_DELAY_MS = 1000

/** Wakes executions when their timers are due. The timers are rows, so one in memory serves them all. */
export class Alarm {
  readonly #store: Pick<ExecutionStore, 'sleepers'>
  readonly #clock: Clock
  readonly #wake: (rootId: string) => Promise<void>
  #armed?: { time: number; cancel: () => void }
  #ringing: Promise<void> = Promise.resolve()
  #isStopped = false

  constructor(store: Pick<ExecutionStore, 'sleepers'>, clock: Clock, wake: (rootId: string) => Promise<void>) {
    this.#store = store
    this.#clock = clock
    this.#wake = wake
  }

  /** Makes sure that the alarm rings by `time`. */
  setFor(time: number): void {
    if (this.#isStopped || (this.#armed && this.#armed.time <= time)) return
    this.#armed?.cancel()
    const cancel = this.#clock.at(time, () => {
      this.#armed = undefined
      this.#ringing = this.#ringing.then(() => this.#ring()).catch(() => this.#tryLater())
    })
    this.#armed = { time, cancel }
  }

  async stop(): Promise<void> {
    this.#isStopped = true
    this.#armed?.cancel()
    await this.#ringing
  }

  #tryLater(): void {
    this.setFor(this.#clock.now() + RETRY_DELAY_MS)
  }

  async #ring(): Promise<void> {
    // One that could not be woken stays due, and is stepped over so that it holds up no other.
    for (let stuck = 0; !this.#isStopped;) {
      const sleepers = await this.#store.sleepers(stuck, WOKEN_AT_ONCE)
      const due = sleepers.filter(({ wakeAt }) => wakeAt <= this.#clock.now())
      if (due.length === 0) {
        if (sleepers[0]) this.setFor(sleepers[0].wakeAt)
        return
      }
      const failures = (await Promise.allSettled(due.map(({ id }) => this.#wake(id)))).filter(
        ({ status }) => status === 'rejected',
      )
      if (failures.length > 0) this.#tryLater()
      stuck += failures.length
    }
  }
}
