import type { Announcement } from '../kernel/announcement.js'
import { digest, newId } from '../kernel/ids.js'
import { WebhookSender, type WebhookSenderDependencies } from './webhook-sender.js'
import type { NewDelivery } from './delivery-store.js'
import type { Webhook } from './schema.js'

/** An outage of the database must not keep its alerts in memory without end. */
const MOST_UNSTORED = 1000

function wants({ events }: Webhook, { type, root }: Announcement): boolean {
  return !root && (events?.some((each) => each === type) ?? true)
}

export class Webhooks {
  readonly #deps: WebhookSenderDependencies
  readonly #senders: WebhookSender[]
  #unstored: NewDelivery[] = []

  constructor(webhooks: Webhook[], dependencies: WebhookSenderDependencies) {
    this.#deps = dependencies
    // By a digest of the URL, so that messages outlive a change of secret or order, and no token in it is stored.
    this.#senders = webhooks.map((webhook, index) => {
      const twins = webhooks.slice(0, index).filter(({ url }) => url === webhook.url).length
      return new WebhookSender(digest(`${twins} ${webhook.url}`).slice(0, 16), webhook, dependencies)
    })
  }

  /** The messages to store for what has happened. */
  readonly address = (announcements: Announcement[]): NewDelivery[] =>
    this.#senders.flatMap(({ key, webhook }) =>
      announcements
        .filter((each) => wants(webhook, each))
        .map((each) => ({
          id: newId('msg'),
          webhook: key,
          rootId: each.executionId,
          createdAt: this.#deps.clock.now(),
          body: JSON.stringify(each),
        })),
    )

  /** Wakes the senders, once the messages about `announcements` are on disk. */
  stored(announcements: Announcement[]): void {
    for (const { webhook, wake } of this.#senders) if (announcements.some((each) => wants(webhook, each))) wake()
  }

  /** Stores and sends the messages about what has no commit of its own, such as an alert. */
  send(announcements: Announcement[]): Promise<void> {
    this.#unstored.push(...this.address(announcements))
    return this.catchUp()
  }

  /** Stores the messages that could not be stored before, and looks for any that another instance has stored. */
  async catchUp(): Promise<void> {
    const deliveries = this.#unstored.splice(0)
    try {
      if (deliveries.length > 0) await this.#deps.store.add(deliveries)
      for (const { wake } of this.#senders) wake()
    } catch {
      this.#unstored = [...deliveries, ...this.#unstored].slice(-MOST_UNSTORED)
    }
  }

  async countPending(): Promise<number> {
    const counts = await Promise.all(this.#senders.map(({ key }) => this.#deps.store.countPending(key)))
    return counts.reduce((sum, count) => sum + count, 0)
  }

  start(): void {
    for (const sender of this.#senders) sender.start()
  }

  async stop(graceMs: number): Promise<void> {
    await Promise.all(this.#senders.map((sender) => sender.stop(graceMs)))
  }
}
