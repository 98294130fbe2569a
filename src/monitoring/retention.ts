import type { Logger } from 'pino'
import type { Clock } from '../kernel/clock.js'

const DAY_MS = 86_400_000

/** One kind of thing that is removed once it is old. */
interface Perishable {
  /** Small enough that no request waits long for a batch. */
  batch: number
  /** Tells how many it removed. */
  removeOlder: (time: number, limit: number) => Promise<number>
}

interface Dependencies {
  perishables: Record<string, Perishable>
  /** Called after a sweep that removed anything. */
  scrub: () => Promise<void>
  /** Whether this instance is the one that removes. */
  isInCharge: () => boolean
  clock: Clock
  logger: Logger
}

export class Retention {
  readonly #keepMs: number
  readonly #deps: Dependencies
  #cancel?: () => void
  #sweeping?: Promise<void>
  #isStopped = false

  constructor(days: number, dependencies: Dependencies) {
    this.#keepMs = days * DAY_MS
    this.#deps = dependencies
  }

  start(delayMs = 0): void {
    const { clock } = this.#deps
    if (this.#isStopped) return
    this.#cancel = clock.at(clock.now() + delayMs, () => {
      const againAt = clock.now() + Math.min(Math.max(this.#keepMs / 10, 1000), 60_000)
      this.#sweeping = this.#sweep().then(() => this.start(againAt - clock.now()))
    })
  }

  async stop(): Promise<void> {
    this.#isStopped = true
    this.#cancel?.()
    await this.#sweeping
  }

  async #sweep(): Promise<void> {
    const { perishables, scrub, clock, logger } = this.#deps
    const time = Math.floor(clock.now() - this.#keepMs)
    const removed: Record<string, number> = {}
    for (const [name, { batch, removeOlder }] of Object.entries(perishables)) {
      try {
        for (let count = batch; count === batch && !this.#isStopped && this.#deps.isInCharge();) {
          count = await removeOlder(time, batch)
          if (count > 0) removed[name] = (removed[name] ?? 0) + count
        }
      } catch (err) {
        logger.error({ err }, `Old ${name} could not be removed`)
      }
    }
    if (Object.keys(removed).length === 0) return
    await scrub()
    logger.info({ removed }, 'Removed what was past its retention')
  }
}
