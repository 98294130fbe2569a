import { EventEmitter } from 'node:events'
import { dirname } from 'node:path'
import type { Logger } from 'pino'
import type { Announcement } from '../kernel/announcement.js'
import { MIB } from '../kernel/cache.js'
import { type Clock, waitAtMost } from '../kernel/clock.js'
import type { Duties } from '../kernel/duties.js'
import type { Fault } from '../kernel/faults.js'
import type { Limits } from '../kernel/limits.js'
import type { Span } from '../kernel/span.js'
import { quote } from '../kernel/wording.js'
import { type Peer, PEER_LABELS, type PeerObserver } from '../tools/caller.js'
import type { Fetch } from '../tools/outbound.js'
import { Alerts } from './alerts.js'
import type { DeliveryStore } from './delivery-store.js'
import { Feed } from './feed.js'
import { Metrics } from './metrics.js'
import { Recent } from './recent.js'
import type { Alert, AlertSettings, Webhook } from './schema.js'
import type { Tracing } from './tracing.js'
import { Vitals } from './vitals.js'
import { Webhooks } from './webhooks.js'

const CHECK_EVERY_MS = 2000
const FAILURE_SPAN_MINUTES = 5
/** The failure rate needs this many executions, since a share of fewer says little. */
const FEWEST_FOR_A_RATE = 20
/** An alert clears only well short of where it was raised, so that it does not flap. */
const CLEARS_AT = 0.9
const TRACE_FLUSH_MS = 1000

interface Settings {
  limits: Limits
  database: { path: string; url?: string }
  webhooks: Webhook[]
  alerts: AlertSettings
}

interface Dependencies {
  deliveries: DeliveryStore
  tracing?: Tracing
  duties: Duties
  fetch: Fetch
  clock: Clock
  logger: Logger
}

/** Hears of all that happens, and passes it on to metrics, alerts, `/events`, webhooks and traces. */
export class Monitor implements PeerObserver {
  readonly metrics = new Metrics()
  readonly feed = new Feed()
  /** Emits `announced` with what has happened, on this instance or on another. */
  readonly news = new EventEmitter()
  readonly replies = new Recent(60_000)
  readonly alerts: Alerts
  readonly vitals: Vitals
  readonly webhooks: Webhooks
  activeRequests = 0
  readonly #ends = new Recent(FAILURE_SPAN_MINUTES * 60_000)
  readonly #settings: AlertSettings
  readonly #deps: Dependencies

  constructor({ limits, database, webhooks, alerts }: Settings, dependencies: Dependencies) {
    const { deliveries: store, fetch, clock, logger, duties } = dependencies
    this.#settings = alerts
    this.#deps = dependencies
    this.vitals = new Vitals(limits, database.url ? undefined : dirname(database.path))
    const attempted = (outcome: string): void => this.metrics.delivered(outcome)
    this.webhooks = new Webhooks(webhooks, { store, fetch, clock, logger, attempted, duties })
    this.alerts = new Alerts(clock, logger, (announcement) => {
      this.news.emit('announced', [announcement])
      void this.webhooks.send([announcement])
    })
    this.news.on('announced', (announcements: Announcement[]) => {
      this.feed.publish(announcements)
      this.webhooks.stored(announcements)
    })
  }

  /** Leaves out the alerts about workflows, whose failures say nothing about the service itself. */
  get isDegraded(): boolean {
    return this.alerts.active.some(({ alert }) => alert !== 'failure_rate' && alert !== 'trigger_failed')
  }

  /** What an execution's commit holds, once it is on disk. */
  readonly report = ({ announcements, spans }: { announcements: Announcement[]; spans: Span[] }): void => {
    this.announce(announcements)
    for (const span of spans) this.#deps.tracing?.record(span)
    const { status } = announcements.find((each) => each.status && !each.root) ?? {}
    if (status === 'completed' || status === 'failed') this.#ends.add(this.#deps.clock.now(), status === 'failed')
    if (status === 'failed') this.#checkFailures()
  }

  readonly announce = (announcements: Announcement[]): void => {
    this.metrics.announced(announcements)
    if (announcements.length > 0) this.news.emit('announced', announcements)
  }

  /** Returns the function to call when the request is over. */
  requested(operation: string): (status: number, elapsedMs: number) => void {
    this.activeRequests++
    return (status, elapsedMs) => {
      this.activeRequests--
      this.replies.add(this.#deps.clock.now(), status >= 500, elapsedMs)
      this.metrics.replied(operation, status, elapsedMs)
    }
  }

  called(peer: Peer, fault: Fault | undefined, elapsedMs: number): void {
    this.metrics.called(peer, fault, elapsedMs)
  }

  breakerChanged({ kind, name }: Peer, isOpen: boolean): void {
    const message = `The ${PEER_LABELS[kind]} ${quote(name)} keeps failing, and its breaker has opened.`
    this.alerts.set('breaker_open', isOpen && message, `${kind}/${name}`)
  }

  readonly temporalChecked = (isReached: boolean): void => {
    this.alerts.set('temporal_unreachable', !isReached && 'Temporal does not answer, so no execution can go on.')
  }

  async start(): Promise<void> {
    this.vitals.start()
    this.webhooks.start()
    await this.#check()
    const duty = { name: 'check for alerts', everyMs: CHECK_EVERY_MS, isOnEveryInstance: true }
    this.#deps.duties.add({ ...duty, run: () => this.#check() })
  }

  /** Call it once the work has stopped. */
  async stop(): Promise<void> {
    this.vitals.stop()
    await waitAtMost(TRACE_FLUSH_MS, this.#deps.tracing?.close())
  }

  async #check(): Promise<void> {
    await this.vitals.lookAtDisk()
    this.#checkFailures()
    this.#checkVitals()
    await this.webhooks.catchUp()
  }

  #checkFailures(): void {
    const { count, failures } = this.#ends.totals(this.#deps.clock.now())
    const message = `${failures} of the ${count} executions that ended in the last ${FAILURE_SPAN_MINUTES} minutes failed.`
    const share = count < FEWEST_FOR_A_RATE ? 0 : failures / count
    this.#compareWithThreshold('failure_rate', share, this.#settings.failureRate ?? 0.5, message)
  }

  #checkVitals(): void {
    const { lagMs, memory, disk } = this.vitals
    const { lagMs: mostLagMs = 200, memoryShare = 0.7, diskBytes } = this.#settings
    const inMib = (bytes: number): string => `${Math.round(bytes / MIB)} MiB`
    this.#compareWithThreshold('event_loop_lag', lagMs, mostLagMs, `The event loop is ${lagMs} ms behind.`)
    const usage = `${inMib(memory.usedBytes)} of ${inMib(memory.limitBytes)} of memory are in use.`
    this.#compareWithThreshold('low_memory', memory.usedBytes / memory.limitBytes, memoryShare, usage)
    if (!disk) return
    const wantedBytes = diskBytes ?? Math.min(1024 * MIB, disk.totalBytes / 10)
    this.#compareWithThreshold(
      'low_disk',
      wantedBytes,
      disk.freeBytes,
      `The database's disk has ${inMib(disk.freeBytes)} left.`,
    )
  }

  #compareWithThreshold(alert: Alert['alert'], reading: number, threshold: number, message: string): void {
    this.alerts.set(alert, reading >= threshold * (this.alerts.has(alert) ? CLEARS_AT : 1) && message)
  }
}
