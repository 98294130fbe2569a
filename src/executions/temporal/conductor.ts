// Feeds the core inside a Temporal workflow. It holds no rule of the engine, only when to commit and what to send where.
import {
  ActivityCancellationType,
  CancellationScope,
  proxyActivities,
  proxyLocalActivities,
} from '@temporalio/workflow'
import { decide } from '../core/decide.js'
import type { Event, Path } from '../core/events.js'
import { evolve } from '../core/evolve.js'
import type { Occurrence } from '../core/inputs.js'
import { type Command, pending, reachesOutside } from '../core/pending.js'
import type { State } from '../core/state.js'
import type { Activities, Result, Timed } from './contract.js'

/** Temporal allows a workflow 2,000 pending activities. */
const MOST_CALLS = 500
const COMPUTED_AT_ONCE = 100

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

interface Flight {
  command: Command
  /** How long the log must be before it may begin. */
  after: number
  scope?: CancellationScope
}

export class Conductor {
  readonly state: State
  /** How many events are in the log. */
  committed: number
  /** The log has grown behind its back, as when a workflow task was lost after its commit. It must be loaded anew. */
  isOutrun = false
  /** Nothing new is begun, so that the workflow can continue as new. */
  isDraining = false
  activitiesBegun = 0
  readonly #rootId: string
  readonly #queued = new Map<Path, Flight>()
  readonly #flying = new Map<Path, Flight>()
  readonly #uncommitted: Event[] = []
  readonly #requestIds: string[] = []
  #latestTime = 0
  #isCommitting = false
  #isComputing = false

  constructor(rootId: string, state: State, { now }: Timed) {
    this.#rootId = rootId
    this.state = state
    this.committed = state.counts.events
    this.#latestTime = now
  }

  get now(): number {
    return Math.max(this.#latestTime, Date.now())
  }

  get isSettled(): boolean {
    const hasWork = this.#flying.size > 0 || (this.#queued.size > 0 && !this.isDraining)
    return !this.#isCommitting && !this.#isComputing && (this.isOutrun || (!hasWork && this.#uncommitted.length === 0))
  }

  noteTime({ now }: Timed): void {
    this.#latestTime = Math.max(this.#latestTime, now)
  }

  /** Takes up the errands that the log shows. */
  begin(isClean: boolean): void {
    if (!isClean && this.state.errands > 0) this.apply({ type: 'recover' })
    else this.#reconcile(Object.keys(this.state.runs), false)
    this.advance()
  }

  /** Call `advance` afterwards. */
  apply(occurrence: Occurrence, requestId?: string): void {
    if (this.isOutrun) return
    const touched = new Set<Path>()
    for (const event of decide(this.state, { now: this.now, random: Math.random(), ...occurrence })) {
      evolve(this.state, event)
      touched.add(event.path)
      this.#uncommitted.push(event)
    }
    if (requestId && touched.size > 0) this.#requestIds.push(requestId)
    // After a loss even a harmless command waits for the commit, or one that kills its process would never be counted.
    this.#reconcile(touched, occurrence.type === 'recover')
  }

  advance(): void {
    if (this.isOutrun) return
    if (!this.#isCommitting && this.#uncommitted.length > 0) void this.#commit()
    if (this.isDraining) return
    const harmless: Flight[] = []
    for (const [path, flight] of this.#queued) {
      const isOutside = reachesOutside(flight.command)
      const hasRoom = isOutside
        ? this.#flying.size < MOST_CALLS
        : !this.#isComputing && harmless.length < COMPUTED_AT_ONCE
      if (flight.after > this.committed || !hasRoom) continue
      this.#queued.delete(path)
      this.#flying.set(path, flight)
      if (isOutside) void this.#call(flight)
      else harmless.push(flight)
    }
    if (harmless.length > 0) void this.#compute(harmless)
  }

  #reconcile(paths: Set<Path> | Path[], mustWait: boolean): void {
    for (const flights of [this.#queued, this.#flying]) {
      for (const path of paths) {
        const flight = flights.get(path)
        if (!flight || flight.command.turn === this.state.runs[path]?.turn) continue
        flights.delete(path)
        flight.scope?.cancel()
      }
    }
    for (const command of pending(this.state, paths).commands) {
      if (this.#queued.has(command.path) || this.#flying.has(command.path)) continue
      this.#queued.set(command.path, {
        command,
        after: mustWait || reachesOutside(command) ? this.state.counts.events : 0,
      })
    }
  }

  async #commit(): Promise<void> {
    const events = this.#uncommitted.splice(0)
    this.#isCommitting = true
    this.activitiesBegun++
    this.isOutrun = !(await local.commit(this.#rootId, this.committed, events, this.#requestIds.splice(0)))
    this.#isCommitting = false
    if (this.isOutrun) for (const { scope } of this.#flying.values()) scope?.cancel()
    else this.committed += events.length
    this.advance()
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
    this.advance()
  }

  async #call(flight: Flight): Promise<void> {
    this.activitiesBegun++
    flight.scope = new CancellationScope()
    this.#land(flight, await flight.scope.run(() => callOutside(this.#rootId, flight.command)).catch(() => undefined))
    this.advance()
  }

  /** With no result, the command was lost. */
  #land(flight: Flight, result: Result | undefined): void {
    const { path, turn } = flight.command
    if (this.#flying.get(path) !== flight) return
    this.#flying.delete(path)
    if (!result) return this.apply({ type: 'recover', paths: [path] })
    this.noteTime(result)
    this.apply({ type: 'outcome', path, turn, outcome: result.outcome, usage: result.usage, bytes: result.bytes })
  }
}
