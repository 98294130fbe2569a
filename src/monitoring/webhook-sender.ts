// Delivers one webhook's stored messages, as Standard Webhooks, until each has had a 2xx.
import { createHmac } from 'node:crypto'
import { setMaxListeners } from 'node:events'
import type { Logger } from 'pino'
import type { Clock } from '../kernel/clock.js'
import type { Duties, Wake } from '../kernel/duties.js'
import { HOUR_MS } from '../kernel/hours.js'
import { keepTrying } from '../kernel/keep-trying.js'
import { Deadline, type Fetch, rootCauseOf } from '../tools/outbound.js'
import type { Delivery, DeliveryStore } from './delivery-store.js'
import { base64Of, type Webhook } from './schema.js'

const FIRST_DELAY_MS = 1000
const GIVE_UP_AFTER_MS = 72 * HOUR_MS
const TIMEOUT_MS = 15_000
const AT_ONCE = 16

export interface WebhookSenderDependencies {
  store: DeliveryStore
  fetch: Fetch
  clock: Clock
  logger: Logger
  duties: Duties
  attempted: (outcome: 'delivered' | 'failed' | 'abandoned') => void
}

/** When to try again after a failure at `now`, or null to give up. */
export function nextAttemptAt(
  { attempts, createdAt }: Pick<Delivery, 'attempts' | 'createdAt'>,
  now: number,
): number | null {
  const time = now + Math.min(FIRST_DELAY_MS * 2 ** attempts, HOUR_MS)
  return time > createdAt + GIVE_UP_AFTER_MS ? null : time
}

export class WebhookSender {
  /** What its messages are stored under. */
  readonly key: string
  readonly webhook: Webhook
  readonly #deps: WebhookSenderDependencies
  readonly #stopping = new AbortController()
  readonly #inFlight = new Map<string, Promise<void>>()
  #lookBy?: Wake

  constructor(key: string, webhook: Webhook, dependencies: WebhookSenderDependencies) {
    this.key = key
    this.webhook = webhook
    this.#deps = dependencies
    setMaxListeners(AT_ONCE, this.#stopping.signal)
  }

  start(): void {
    this.#lookBy = this.#deps.duties.add({ name: 'send webhook messages', run: (stopping) => this.#look(stopping) })
  }

  readonly wake = (): void => this.#lookBy?.(this.#deps.clock.now())

  /** A message that is cut off is sent again at the next start, under the same id. */
  async stop(graceMs: number): Promise<void> {
    const timer = setTimeout(() => this.#stopping.abort(), graceMs)
    await Promise.all(this.#inFlight.values())
    clearTimeout(timer)
  }

  async #look(stopping: AbortSignal): Promise<void> {
    if (this.#inFlight.size >= AT_ONCE) return
    // As of before the read, in which one that has just been settled may still show.
    const taken = new Set(this.#inFlight.keys())
    for (const delivery of await this.#deps.store.upcoming(this.key, AT_ONCE + 1)) {
      if (taken.has(delivery.id)) continue
      if (stopping.aborted || this.#inFlight.size >= AT_ONCE) return
      if (delivery.dueAt > this.#deps.clock.now()) return this.#lookBy?.(delivery.dueAt)
      this.#inFlight.set(delivery.id, this.#deliver(delivery))
    }
  }

  async #deliver(delivery: Delivery): Promise<void> {
    const failure = await this.#send(delivery)
    // While the disk is full only the record is tried again, not the message.
    await keepTrying(() => this.#record(delivery, failure), this.#stopping.signal).catch(() => {})
    this.#inFlight.delete(delivery.id)
    this.wake()
  }

  async #record(delivery: Delivery, failure: string | undefined): Promise<void> {
    const { store, clock, logger, attempted } = this.#deps
    if (failure === undefined) return store.remove(delivery.id).then(() => attempted('delivered'))
    const dueAt = nextAttemptAt(delivery, clock.now())
    await store.postpone(delivery, dueAt)
    attempted(dueAt === null ? 'abandoned' : 'failed')
    // The rest of the URL may be a secret.
    const about = { host: new URL(this.webhook.url).host, id: delivery.id, attempts: delivery.attempts + 1, failure }
    if (dueAt === null) logger.error(about, 'A webhook message is given up')
    else logger.warn(about, 'A webhook message was not delivered')
  }

  /** Gives what went wrong, if anything did. */
  async #send({ id, body }: Delivery): Promise<string | undefined> {
    const timestamp = String(Math.floor(Date.now() / 1000))
    const signer = createHmac('sha256', Buffer.from(base64Of(this.webhook), 'base64'))
    const headers = {
      'content-type': 'application/json',
      'webhook-id': id,
      'webhook-timestamp': timestamp,
      'webhook-signature': `v1,${signer.update(`${id}.${timestamp}.${body}`).digest('base64')}`,
    }
    const deadline = new Deadline(this.#stopping.signal, TIMEOUT_MS)
    try {
      const response = await this.#deps.fetch(this.webhook.url, {
        method: 'POST',
        headers,
        body,
        signal: deadline.signal,
      })
      await response.body?.cancel().catch(() => {})
      return response.ok ? undefined : `It answered ${response.status}.`
    } catch (error) {
      return deadline.hasPassed ? `It did not answer within ${TIMEOUT_MS} ms.` : rootCauseOf(error)
    } finally {
      deadline.release()
    }
  }
}
