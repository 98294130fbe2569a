import { waitAtMost } from '../../kernel/clock.js'
import type { Flight, Landing } from '../runner.js'
import { Stash } from '../values.js'

const MOST_AT_ONCE = 100

interface Computed {
  flight: Flight
  /** A promise that has already settled. */
  landing: Promise<Landing>
  stash: Stash
}

/** Runs one execution's renders and checks. A slow one keeps running from one call of `next` to another. */
export class Computations {
  readonly #compute: (flight: Flight, stash: Stash) => Promise<Landing>
  readonly #queued = new Set<Flight>()
  readonly #begun = new Set<Flight>()
  readonly #done: Computed[] = []
  #wake?: () => void

  constructor(compute: (flight: Flight, stash: Stash) => Promise<Landing>) {
    this.#compute = compute
  }

  get size(): number {
    return this.#queued.size + this.#begun.size
  }

  add(flight: Flight): void {
    this.#queued.add(flight)
  }

  delete(flight: Flight): void {
    this.#queued.delete(flight)
    this.#begun.delete(flight)
  }

  /** Gives the finished commands, once there is one or after `withinMs`. Each counts in `size` until deleted. */
  async next(withinMs: number): Promise<Computed[]> {
    for (const flight of this.#queued) {
      if (this.#begun.size >= MOST_AT_ONCE) break
      this.#begin(flight)
    }
    if (this.#done.length === 0) await waitAtMost(withinMs, new Promise<void>((resolve) => (this.#wake = resolve)))
    return this.#done.splice(0)
  }

  #begin(flight: Flight): void {
    this.#queued.delete(flight)
    this.#begun.add(flight)
    const stash = new Stash()
    const landing = this.#compute(flight, stash)
    const end = (): void => {
      this.#done.push({ flight, landing, stash })
      this.#wake?.()
    }
    landing.then(end, end)
  }
}
