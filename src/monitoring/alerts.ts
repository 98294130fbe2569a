import type { Logger } from 'pino'
import type { Announcement } from '../kernel/announcement.js'
import { type Clock, isoTime } from '../kernel/clock.js'
import type { Alert } from './schema.js'

/** The alerts that stand. Each is announced once when it is raised, and once when it clears. */
export class Alerts {
  readonly #active = new Map<string, Alert>()
  readonly #clock: Clock
  readonly #logger: Logger
  readonly #announce: (announcement: Announcement) => void

  constructor(clock: Clock, logger: Logger, announce: (announcement: Announcement) => void) {
    this.#clock = clock
    this.#logger = logger
    this.#announce = announce
  }

  get active(): Alert[] {
    return [...this.#active.values()]
  }

  has(alert: Alert['alert'], subject?: string): boolean {
    return this.#active.has(`${alert} ${subject}`)
  }

  /** With a `message` the alert stands, and without one it does not. It `isSilent` when another instance announces it. */
  set(alert: Alert['alert'], message: string | false, subject?: string, { isSilent = false } = {}): void {
    const key = `${alert} ${subject}`
    const raised = this.#active.get(key)
    if (message && !raised) {
      const since = isoTime(this.#clock.now())
      this.#active.set(key, { alert, subject, message, since })
      if (isSilent) return
      this.#logger.warn({ alert, subject }, message)
      this.#announce({ type: 'alert.raised', time: since, alert, subject, message, since })
    } else if (raised && !message) {
      this.#active.delete(key)
      if (isSilent) return
      this.#logger.info({ alert, subject }, 'An alert has cleared')
      this.#announce({ type: 'alert.cleared', time: isoTime(this.#clock.now()), ...raised })
    }
  }
}
