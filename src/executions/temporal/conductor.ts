// Hosts the runner inside a Temporal workflow. It holds no rule of the engine, only when to commit and what to send where.
import {
  ActivityCancellationType,
  CancellationScope,
  proxyActivities,
  proxyLocalActivities,
} from '@temporalio/workflow'
import { reachesOutside } from '../core/pending.js'
import type { Refusal } from '../core/requests.js'
import type { State } from '../core/state.js'
import type { Event } from '../core/stored.js'
import { type Flight, type Host, Runner } from '../runner.js'
import type { Activities, Message, Receipt, Result, Timed } from './contract.js'

/** Temporal allows a workflow 2,000 pending activities. */
const MOST_CALLS = 500
const COMPUTED_AT_ONCE = 100
const NOT_WANTED: Refusal = { code: 'CONFLICT', message: 'The call is no longer wanted.' }

/** These run in the workflow's own worker, with no trip to the server, and are repeated for as long as the database is away. */
export const local = proxyLocalActivities<Activities>({
  startToCloseTimeout: '10 minutes',
  retry: { initialInterval: '200ms', maximumInterval: '2s' },
})

/** A step's own timeout and retries are the core's. Here an activity fails only by being lost. */
const { callOutside } = proxyActivities<Activities>({
  startToCloseTimeout: '365 days',
  heartbeatTimeout: '4s',
  retry: { maximumAttempts: 1 },
  cancellationType: ActivityCancellationType.TRY_CANCEL,
})

export class Conductor implements Host {
  readonly state: State
  /** How many events are in the log. */
  committed: number
  /** The log has grown behind its back, as when a workflow task was lost after its commit. It must be loaded anew. */
  isOutrun = false
  /** Nothing new is begun, so that the workflow can continue as new. */
  isDraining = false
  activitiesBegun = 0
  readonly #rootId: string
  readonly #runner: Runner
  /** The flights that have not begun, each with how long the log must be before it may. */
  readonly #queued = new Map<Flight, number>()
  readonly #calls = new Map<Flight, CancellationScope>()
  readonly #uncommitted: Event[] = []
  readonly #receipts: Receipt[] = []
  #latestTime = 0
  #isCommitting = false
  #isComputing = false

  constructor(rootId: string, state: State, { now }: Timed) {
    this.#rootId = rootId
    this.state = state
    this.#runner = new Runner(state, this)
    this.committed = state.counts.events
    this.#latestTime = now
  }

  get isSettled(): boolean {
    const hasWork = this.#calls.size > 0 || (this.#queued.size > 0 && !this.isDraining)
    return !this.#isCommitting && !this.#isComputing && (this.isOutrun || (!hasWork && this.#uncommitted.length === 0))
  }

  now(): number {
    return Math.max(this.#latestTime, Date.now())
  }

  record(event: Event): void {
    this.#uncommitted.push(event)
  }

  launch(flight: Flight): void {
    this.#queued.set(flight, flight.isRecovered || reachesOutside(flight.command) ? this.state.counts.events : 0)
  }

  drop(flight: Flight): void {
    this.#queued.delete(flight)
    this.#calls.get(flight)?.cancel()
    this.#calls.delete(flight)
  }

  resume(isClean: boolean): void {
    this.#runner.resume(isClean)
    this.#goOn()
  }

  tick(time: Timed): void {
    this.#noteTime(time)
    if (!this.isOutrun) this.#runner.apply({ type: 'tick' })
    this.#goOn()
  }

  drain(): void {
    this.isDraining = true
    this.#goOn()
  }

  /** Gives why each message is refused, if it is. With an `id`, that is stored with the events. */
  take(messages: Message[], id: string | undefined, time: Timed): Receipt['refusals'] {
    this.#noteTime(time)
    const eventsBefore = this.state.counts.events
    const refusals = messages.map((message) => (this.isOutrun ? null : (this.#takeOne(message) ?? null)))
    if (id && this.state.counts.events > eventsBefore) this.#receipts.push({ id, refusals })
    this.#goOn()
    return refusals
  }

  #takeOne(message: Message): Refusal | undefined {
    if (message.type !== 'queue') return this.#runner.take(message)
    const flight = this.#runner.flights.get(message.path)
    if (flight?.command.epoch !== message.epoch || !this.#calls.has(flight)) return NOT_WANTED
    this.#runner.hold(flight, message.reason)
    return undefined
  }

  #noteTime({ now }: Timed): void {
    this.#latestTime = Math.max(this.#latestTime, now)
  }

  #goOn(): void {
    if (this.isOutrun) return
    if (this.isDraining) this.#recallHeld()
    else this.#begin()
    if (!this.#isCommitting && this.#uncommitted.length > 0) void this.#commit()
  }

  /** A held call may wait for an hour, and the next run can wait in its place. */
  #recallHeld(): void {
    for (const flight of this.#calls.keys())
      if (this.#runner.isHeld(flight)) this.#runner.apply({ type: 'recover', paths: [flight.command.path] })
  }

  #begin(): void {
    const harmless: Flight[] = []
    for (const [flight, after] of this.#queued) {
      const isOutside = reachesOutside(flight.command)
      const hasRoom = isOutside
        ? this.#calls.size < MOST_CALLS
        : !this.#isComputing && harmless.length < COMPUTED_AT_ONCE
      if (isOutside && !hasRoom && !this.#runner.isHeld(flight)) this.#runner.hold(flight, 'queue')
      if (after > this.committed || !hasRoom) continue
      this.#queued.delete(flight)
      if (isOutside) void this.#call(flight)
      else harmless.push(flight)
    }
    if (harmless.length > 0) void this.#compute(harmless)
  }

  async #commit(): Promise<void> {
    const events = this.#uncommitted.splice(0)
    this.#isCommitting = true
    this.activitiesBegun++
    this.isOutrun = !(await local.commit(this.#rootId, this.committed, events, this.#receipts.splice(0)))
    this.#isCommitting = false
    if (this.isOutrun) for (const scope of this.#calls.values()) scope.cancel()
    else this.committed += events.length
    this.#goOn()
  }

  async #compute(flights: Flight[]): Promise<void> {
    this.#isComputing = true
    this.activitiesBegun++
    const results = await local.compute(
      this.#rootId,
      flights.map(({ command }) => command),
    )
    this.#isComputing = false
    for (const [index, flight] of flights.entries()) this.#land(flight, results[index])
    this.#goOn()
  }

  async #call(flight: Flight): Promise<void> {
    this.activitiesBegun++
    const scope = new CancellationScope()
    const isHeld = this.#runner.isHeld(flight)
    this.#calls.set(flight, scope)
    const result = await scope.run(() => callOutside(this.#rootId, flight.command, isHeld)).catch(() => undefined)
    this.#calls.delete(flight)
    if (result === 'unsent' && !this.isOutrun) this.#runner.hold(flight, 'queue')
    this.#land(flight, result === 'unsent' ? undefined : result)
    this.#goOn()
  }

  #land(flight: Flight, result: Result | undefined): void {
    if (result) this.#noteTime(result)
    if (!this.isOutrun) this.#runner.land(flight, result)
  }
}
