import type { Logger } from 'pino'
import type { Clock } from '../kernel/clock.js'
import type { Duty } from '../kernel/duties.js'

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
  scrub?: () => Promise<void>
  clock: Clock
  logger: Logger
}

export function retentionDuty(days: number, { perishables, scrub, clock, logger }: Dependencies): Duty {
  const keepMs = days * DAY_MS

  async function sweep(stopping: AbortSignal): Promise<void> {
    const time = Math.floor(clock.now() - keepMs)
    const removed: Record<string, number> = {}
    for (const [name, { batch, removeOlder }] of Object.entries(perishables)) {
      try {
        for (let count = batch; count === batch && !stopping.aborted;) {
          count = await removeOlder(time, batch)
          if (count > 0) removed[name] = (removed[name] ?? 0) + count
        }
      } catch (err) {
        logger.error({ err }, `Old ${name} could not be removed`)
      }
    }
    if (Object.keys(removed).length === 0) return
    await scrub?.()
    logger.info({ removed }, 'Removed what was past its retention')
  }

  return { name: 'remove what is old', everyMs: Math.min(Math.max(keepMs / 10, 1000), 60_000), run: sweep }
}
