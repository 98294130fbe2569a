import type { FaultKind } from '../kernel/faults.js'
import type { BreakerSettings } from './schema.js'

/** Opens after a run of failures. After each cooldown it lets one call through, the probe, to see whether to close. */
export class Breaker {
  /** When the next probe may go. A closed breaker has none. */
  openUntil?: number
  isProbing = false
  readonly #settings: BreakerSettings
  #failures = 0
  #cause?: FaultKind

  constructor(settings: BreakerSettings) {
    this.#settings = settings
  }

  get isOpen(): boolean {
    return this.openUntil !== undefined
  }

  admits(now: number): boolean {
    return this.openUntil === undefined || (this.openUntil <= now && !this.isProbing)
  }

  failed(now: number, kind: FaultKind, wasProbe: boolean): void {
    if (this.isOpen ? !wasProbe : ++this.#failures < this.#settings.failures) return
    this.openUntil = now + this.#settings.cooldown
    this.#cause = kind
  }

  answered(wasProbe: boolean): void {
    // A call that began before an outage may still end well. That disproves only timeouts, which were too short.
    if (this.isOpen && !wasProbe && this.#cause !== 'timeout') return
    this.#failures = 0
    this.openUntil = undefined
  }
}
