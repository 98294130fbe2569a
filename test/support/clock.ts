import type { Clock } from '#src/kernel/clock.js'

/** A clock that moves only when a test moves it. */
export class ManualClock implements Clock {
  #now = Date.UTC(2030, 0, 1)
  readonly #timers = new Set<{ time: number; callback: () => void }>()

  now(): number {
    return this.#now
  }

  at(time: number, callback: () => void): () => void {
    const timer = { time, callback }
    this.#timers.add(timer)
    if (time <= this.#now) setImmediate(() => this.advance(0))
    return () => this.#timers.delete(timer)
  }

  advance(milliseconds: number): void {
    this.#now += milliseconds
    for (const timer of this.#timers) if (timer.time <= this.#now && this.#timers.delete(timer)) timer.callback()
  }
}
