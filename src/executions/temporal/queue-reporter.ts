import type { Hold } from '../../kernel/holds.js'
import { keepTrying } from '../../kernel/keep-trying.js'
import { type QueueListener, Withdrawn } from '../commands/context.js'
import type { Refusal } from '../core/requests.js'

/** Reporting a wait and its end takes two commits, so shorter waits are not reported. */
const SHORTEST_REPORTED_WAIT_MS = 250

/** Tells the workflow when this instance's queue holds a call, and asks it before sending a call that was held. */
export class QueueReporter implements QueueListener {
  /** The call is with the other side, or has come back. */
  isSent = false
  readonly #tell: (reason: Hold | undefined) => Promise<Refusal | undefined>
  readonly #cut: AbortController
  #isWithdrawn = false
  /** The log may say that the call is held. */
  #isHeld: boolean
  #timer?: NodeJS.Timeout

  /** `cut` ends the call, sent or not. */
  constructor(isHeld: boolean, tell: (reason: Hold | undefined) => Promise<Refusal | undefined>, cut: AbortController) {
    this.#isHeld = isHeld
    this.#tell = tell
    this.#cut = cut
  }

  readonly onHeld = (reason: Hold): void => {
    this.#noteUnsent()
    this.#timer = setTimeout(() => {
      this.#isHeld = true
      this.#tell(reason).catch(() => {})
    }, SHORTEST_REPORTED_WAIT_MS)
  }

  readonly beforeSend = async (): Promise<void> => {
    this.#noteUnsent()
    let refusal: Refusal | undefined
    if (this.#isHeld)
      await keepTrying(async () => (refusal = await this.#tell(undefined)), this.#cut.signal).catch(() => {})
    if (refusal ?? this.#cut.signal.aborted) throw new Withdrawn()
    this.#isHeld = false
    this.isSent = true
  }

  /** Cuts off a call that has not been sent. One that has been sent may finish. */
  withdraw(): void {
    this.#isWithdrawn = true
    if (!this.isSent) this.#cut.abort()
  }

  end(): void {
    clearTimeout(this.#timer)
  }

  #noteUnsent(): void {
    this.isSent = false
    this.end()
    if (this.#isWithdrawn) this.#cut.abort()
  }
}
