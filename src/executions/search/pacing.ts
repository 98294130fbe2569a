// How a scan shares the process with other requests.
import { setImmediate as nextTurn } from 'node:timers/promises'
import { ServiceError } from '../../kernel/errors.js'

/** Lets one scan go on in each turn of the event loop, so that many at once hold a request up no longer than one. */
export class Pacer {
  #last: Promise<void> = Promise.resolve()

  /** Rejects once the caller has hung up, or the service stops. */
  async wait(signal: AbortSignal): Promise<void> {
    await (this.#last = this.#last.then(() => nextTurn()))
    if (signal.aborted)
      throw new ServiceError('UNAVAILABLE', 'The search was stopped before its end. Try again shortly.')
  }
}

const FEWEST_ROWS = 32

/** How many rows a scan's next query looks at. It follows the time that the last one took, since rows differ in size. */
export class SliceSize {
  rows = FEWEST_ROWS
  readonly #target: { queryMs: number; most: number }

  constructor(target: { queryMs: number; most: number }) {
    this.#target = target
  }

  async timed<Result>(query: () => Promise<Result>): Promise<Result> {
    const { queryMs, most } = this.#target
    const beganAt = performance.now()
    const result = await query()
    const growth = Math.min(Math.max(queryMs / (performance.now() - beganAt), 0.5), 2)
    this.rows = Math.min(Math.max(Math.round(this.rows * growth), FEWEST_ROWS), most)
    return result
  }
}
