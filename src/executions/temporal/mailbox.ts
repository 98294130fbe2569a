import type { Refusal } from '../core/requests.js'
import type { Message, Refusals } from './contract.js'

const MOST_IN_ONE_UPDATE = 200

interface Pending {
  message: Message
  resolve: (refusal: Refusal | undefined) => void
  reject: (error: unknown) => void
}

/**
 * Sends messages to executions' workflows, in order. Temporal refuses a workflow's eleventh update in flight, so this
 * instance has one for each, and the messages that come meanwhile go together in the next.
 */
export class Mailbox {
  readonly #deliver: (rootId: string, messages: Message[]) => Promise<Refusals>
  readonly #waiting = new Map<string, Pending[]>()

  constructor(deliver: (rootId: string, messages: Message[]) => Promise<Refusals>) {
    this.#deliver = deliver
  }

  /** Resolves once what the message led to is in the log, or with why it was refused. */
  readonly post = (rootId: string, message: Message): Promise<Refusal | undefined> =>
    new Promise((resolve, reject) => {
      const pending = { message, resolve, reject }
      if (this.#waiting.get(rootId)?.push(pending) === undefined) void this.#empty(rootId, [pending])
    })

  async #empty(rootId: string, waiting: Pending[]): Promise<void> {
    this.#waiting.set(rootId, waiting)
    while (waiting.length > 0) {
      const batch = waiting.splice(0, MOST_IN_ONE_UPDATE)
      await this.#deliver(
        rootId,
        batch.map(({ message }) => message),
      ).then(
        (refusals) => batch.forEach(({ resolve }, index) => resolve(refusals[index] ?? undefined)),
        // Those behind them would each wait as long again, for a Temporal that is away.
        (error: unknown) => [...batch, ...waiting.splice(0)].forEach(({ reject }) => reject(error)),
      )
    }
    this.#waiting.delete(rootId)
  }
}
