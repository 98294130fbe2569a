// Every label comes from a fixed list or from the configuration. A workflow's id is neither, and has its own route.
import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from 'prom-client'
import type { Announcement } from '../kernel/announcement.js'
import type { Fault } from '../kernel/faults.js'
import type { Usage } from '../kernel/shapes.js'
import type { Peer } from '../tools/caller.js'
import { type Alert, ALERT_NAMES } from './schema.js'

const QUICK_SECONDS = [0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60]
const SLOW_SECONDS = [0.1, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 3600]
/** Gauges whose names end as only a counter's may. */
const MISNAMED_DEFAULTS = ['handles', 'requests', 'resources'].map((what) => `nodejs_active_${what}_total`)

interface Readings {
  running: number
  lagMs: number
  freeDiskBytes?: number
  pendingDeliveries: number
  alerts: Alert[]
}

export class Metrics {
  readonly #registry = new Registry()
  readonly #requests = this.#counter('http_requests', 'Replies.', ['operation', 'status'])
  readonly #requestTime = this.#histogram('http_request_duration', 'Time to reply.', ['operation'], QUICK_SECONDS)
  readonly #started = this.#counter('executions_started', 'Root executions that began.')
  readonly #ended = this.#counter('executions', 'Root executions that ended.', ['status'])
  readonly #executionTime = this.#histogram(
    'execution_duration',
    'From start to end, waits included.',
    [],
    SLOW_SECONDS,
  )
  readonly #steps = this.#counter('steps', 'Steps and loop items that settled.', ['status'])
  readonly #retries = this.#counter('step_retries', 'Attempts after the first.', ['reason'])
  readonly #evaluations = this.#counter('gate_evaluations', 'Verdicts of gates.', ['result'])
  readonly #tasks = this.#counter('tasks_created', 'Tasks that opened.', ['kind'])
  readonly #tokens = this.#counter('tokens', 'Tokens of root executions that ended, and of direct calls.', [
    'direction',
  ])
  readonly #cachedTokens = this.#counter('cached_tokens', 'The input tokens that a provider had cached.')
  readonly #cost = this.#counter('cost', 'Cost of the tokens, in the unit of the prices.')
  readonly #calls = this.#counter('outbound_calls', 'Calls to providers, services and MCP servers.', [
    'kind',
    'name',
    'outcome',
  ])
  readonly #callTime = this.#histogram('outbound_call_duration', 'Time of one call.', ['kind', 'name'], SLOW_SECONDS)
  readonly #deliveries = this.#counter('webhook_attempts', 'Attempts to deliver a webhook message.', ['outcome'])
  readonly #running = this.#gauge('executions_running', 'Executions with work in memory.')
  readonly #lag = this.#gauge('event_loop_lag_seconds', 'How late timers have lately been.')
  readonly #disk = this.#gauge('disk_free_bytes', "Room on the database's disk.")
  readonly #pending = this.#gauge('webhook_pending', 'Webhook messages that are still to be delivered.')
  readonly #alerts = this.#gauge('alerts', 'Alerts that stand.', ['alert'])
  #hasDefaults = false

  constructor() {
    // A series that begins at 1 would hide its first event from `rate`.
    for (const status of ['completed', 'failed', 'cancelled']) this.#ended.inc({ status }, 0)
  }

  replied(operation: string, status: number, elapsedMs: number): void {
    this.#requests.inc({ operation, status })
    this.#requestTime.observe({ operation }, elapsedMs / 1000)
  }

  called({ kind, name }: Peer, fault: Fault | undefined, elapsedMs: number): void {
    this.#calls.inc({ kind, name, outcome: fault?.kind ?? 'ok' })
    this.#callTime.observe({ kind, name }, elapsedMs / 1000)
  }

  delivered(outcome: string): void {
    this.#deliveries.inc({ outcome })
  }

  announced(announcements: Announcement[]): void {
    // Most are of completed steps, and a counter with labels is slow to raise.
    let completed = 0
    for (const announcement of announcements) {
      if (announcement.type === 'step.completed') completed++
      else if (announcement.type !== 'step.started') this.#count(announcement)
    }
    if (completed > 0) this.#steps.inc({ status: 'completed' }, completed)
  }

  #count(announcement: Announcement): void {
    const { type, status, root } = announcement
    if (type === 'step.failed' || type === 'step.skipped') this.#steps.inc({ status: type.slice('step.'.length) })
    else if (type === 'step.retrying') this.#retries.inc({ reason: String(announcement.reason) })
    else if (type === 'gate.evaluated') this.#evaluations.inc({ result: announcement.passed ? 'passed' : 'failed' })
    else if (type === 'task.created') this.#tasks.inc({ kind: String(announcement.kind) })
    else if (type === 'execution.started' && !root) this.#started.inc()
    if (!status || root) return
    this.#ended.inc({ status })
    this.#executionTime.observe(Number(announcement.duration) / 1000)
    this.spent(announcement.usage as Usage)
  }

  spent({ inputTokens, outputTokens, cachedTokens = 0, cost }: Usage): void {
    this.#tokens.inc({ direction: 'input' }, inputTokens)
    this.#tokens.inc({ direction: 'output' }, outputTokens)
    this.#cachedTokens.inc(cachedTokens)
    this.#cost.inc(cost)
  }

  text({ running, lagMs, freeDiskBytes, pendingDeliveries, alerts }: Readings): Promise<string> {
    // The default metrics' collectors cannot be stopped, so a process that nobody scrapes never starts them.
    if (!this.#hasDefaults) collectDefaultMetrics({ register: this.#registry })
    this.#hasDefaults = true
    for (const name of MISNAMED_DEFAULTS) this.#registry.removeSingleMetric(name)
    this.#running.set(running)
    this.#lag.set(lagMs / 1000)
    if (freeDiskBytes === undefined) this.#disk.remove()
    else this.#disk.set(freeDiskBytes)
    this.#pending.set(pendingDeliveries)
    for (const alert of ALERT_NAMES) this.#alerts.set({ alert }, alerts.filter((each) => each.alert === alert).length)
    return this.#registry.metrics()
  }

  #counter(name: string, help: string, labelNames: string[] = []): Counter {
    return new Counter({ name: `stepgate_${name}_total`, help, labelNames, registers: [this.#registry] })
  }

  #gauge(name: string, help: string, labelNames: string[] = []): Gauge {
    return new Gauge({ name: `stepgate_${name}`, help, labelNames, registers: [this.#registry] })
  }

  #histogram(name: string, help: string, labelNames: string[], buckets: number[]): Histogram {
    return new Histogram({ name: `stepgate_${name}_seconds`, help, labelNames, buckets, registers: [this.#registry] })
  }
}
