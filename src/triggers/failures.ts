// The alert `trigger_failed`. It follows the triggers' rows, so it outlives a restart and stands on every instance.
import { toReportable } from '../kernel/errors.js'
import { Fault } from '../kernel/faults.js'
import { clip, quote } from '../kernel/wording.js'
import type { Alerts } from '../monitoring/alerts.js'
import type { TriggerKey } from './schema.js'
import type { TriggerStore } from './store.js'

const LONGEST_REASON = 500

export function reasonOf(error: unknown): string {
  return clip((error instanceof Fault ? error : toReportable(error)).message, LONGEST_REASON)
}

export class TriggerFailures {
  readonly #store: TriggerStore
  readonly #alerts: Alerts
  readonly #isInCharge: () => boolean
  #subjects = new Set<string>()
  #refreshing: Promise<unknown> = Promise.resolve()

  constructor(store: TriggerStore, alerts: Alerts, isInCharge: () => boolean) {
    this.#store = store
    this.#alerts = alerts
    this.#isInCharge = isInCharge
  }

  get hasAny(): boolean {
    return this.#subjects.size > 0
  }

  /** Raises the alert for a trigger. The commit of the next execution that it starts clears the alert. */
  async raise(key: TriggerKey, error: unknown): Promise<void> {
    await this.#store.setError(key, reasonOf(error))
    await this.refresh()
  }

  /** Refreshes take turns, so that an older reading never replaces a newer one. */
  refresh(): Promise<void> {
    const refreshing = this.#refreshing.then(() => this.#follow())
    this.#refreshing = refreshing.catch(() => {})
    return refreshing
  }

  async #follow(): Promise<void> {
    const messages = new Map(
      (await this.#store.failing()).map(({ workflowId, triggerId, error }) => [
        `${workflowId}/${triggerId}`,
        `The trigger ${quote(triggerId)} cannot start the workflow ${quote(workflowId)}. ${error}`,
      ]),
    )
    const options = { isSilent: !this.#isInCharge() }
    for (const subject of new Set([...this.#subjects, ...messages.keys()]))
      this.#alerts.set('trigger_failed', messages.get(subject) ?? false, subject, options)
    this.#subjects = new Set(messages.keys())
  }
}
