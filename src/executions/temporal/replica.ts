// An instance's copy of one execution's state, which turns news into commits. Any instance may have one: a commit takes
// the next place in the log, so of two that go on from the same place one fails, and its replica is thrown away.
import { CommitBuffer } from '../commit-buffer.js'
import { reachesOutside } from '../core/pending.js'
import type { Refusal } from '../core/requests.js'
import { initialState, type State } from '../core/state.js'
import type { Event, Idempotency, Path } from '../core/stored.js'
import { wakeTimeOf } from '../core/timers.js'
import type { Launch } from '../driver.js'
import { Reporter } from '../reporter.js'
import { type Flight, type Host, Runner } from '../runner.js'
import type { ReadValues } from '../values.js'
import { type CommitDependencies, writeCommit } from './committing.js'
import { Computations } from './computations.js'
import {
  type CallEnd,
  type MessageBatch,
  type Message,
  MOST_CALLS,
  type News,
  type Progress,
  type Refusals,
} from './contract.js'
import { landingOf } from './performing.js'

/** Renders and checks that end within this time share a commit with what ordered them. */
const COMMIT_WITHIN_MS = 100
/** After this the workflow gets a turn, since it may have a request to hand on. */
const COMPUTE_FOR_MS = 500
const NOT_WANTED: Refusal = { code: 'CONFLICT', message: 'The call is no longer wanted.' }

/** The key of the receipt for a batch or a takeover, among the execution's values. */
const receiptKey = (id: string): string => `applied ${id}`
const carriedKey = ({ command }: Flight): string => `carried ${command.epoch}`

export interface ReplicaDependencies extends CommitDependencies {
  /** Aborts when a stopping instance has waited long enough for its work. */
  graceOver: AbortSignal
}

/** What an activity adds to its news when it commits its own call's answer. */
export interface OwnAnswer {
  /** The answer's values, which are not stored yet. */
  bodies: Map<string, string>
  /** The activity would make the next call too. */
  mayCarry: boolean
}

export class Replica implements Host {
  readonly state: State
  readonly #rootId: string
  readonly #deps: ReplicaDependencies
  readonly #reporter: Reporter
  readonly #buffer: CommitBuffer
  readonly #runner: Runner
  readonly #computations = new Computations((flight, stash) => {
    const { graceOver, values, notify } = this.#deps
    const read = (this.#read ??= values.readerWith(this.#rootId, (key) => this.#buffer.bodyOf(key)).read)
    const onText = (text: string): void => notify(this.#rootId, { type: 'delta', path: flight.command.path, text })
    const occasion = { program: this.state.program, read, stash, signal: () => graceOver, onText }
    return landingOf(this.#rootId, flight.command, occasion, this.#deps)
  })
  /** The paths whose calls the present news has changed. */
  readonly #changed = new Set<Path>()
  /** The calls that the next commit orders. */
  #ordered: Flight[] = []
  #commits = 0
  #read?: ReadValues
  /** The time of the last event. `now` is never earlier, though another instance's clock may be ahead. */
  #latestTime = 0

  private constructor(rootId: string, state: State, reporter: Reporter, dependencies: ReplicaDependencies) {
    this.#rootId = rootId
    this.state = state
    this.#reporter = reporter
    this.#buffer = new CommitBuffer(state, reporter)
    this.#deps = dependencies
    this.#runner = new Runner(state, this)
  }

  /** Stores a new execution. */
  static async begin(launch: Launch, dependencies: ReplicaDependencies): Promise<Replica> {
    const { executionId, setup, program, inputs, stash, idempotency } = launch
    const state = initialState(program, dependencies.limits, setup)
    const replica = new Replica(executionId, state, new Reporter(dependencies.isTraced), dependencies)
    replica.#keep(stash.bodies)
    replica.#runner.apply({ type: 'start', executionId, inputs, bytes: stash.bytes })
    await replica.#commit(idempotency)
    return replica
  }

  static async load(rootId: string, dependencies: ReplicaDependencies): Promise<Replica> {
    const reporter = new Reporter(dependencies.isTraced)
    let latestTime = 0
    const state = await dependencies.replayer.replay(rootId, (replayed, event) => {
      reporter.see(replayed, event)
      latestTime = event.at
    })
    const replica = new Replica(rootId, state, reporter, dependencies)
    replica.#latestTime = latestTime
    replica.#runner.resume(true)
    return replica
  }

  /** Takes in what other instances have committed. */
  async catchUp(): Promise<void> {
    const touched = new Set<Path>()
    await this.#deps.replayer.catchUp(this.#rootId, this.state, (state, event) => {
      this.#reporter.see(state, event)
      this.#latestTime = event.at
      touched.add(event.path)
    })
    this.#runner.follow(touched)
  }

  /** With `suspectsCrash`, the renders and checks that the log shows are counted as interrupted. */
  async advance(news: News, answer: OwnAnswer | undefined, suspectsCrash: boolean): Promise<Progress> {
    // The workflow has not heard of what an activity committed before this answer.
    const isKnown = !news.isFirst && !answer && news.sequence === this.state.counts.events
    const wakeAt = wakeTimeOf(this.state)
    this.#changed.clear()
    this.#ordered = []
    if (news.takeover) await this.#takeOver(news.takeover, news.ends)
    else if (suspectsCrash) await this.#interruptComputations()
    const hasEnded = news.ends.filter((end) => this.#end(end, answer?.bodies)).length > 0
    const commitsBefore = this.#commits
    const refusals: Refusals[] = []
    for (const batch of news.batches) refusals.push(await this.#deliver(batch))
    await this.#compute()
    // A workflow that saw the answer without the next call would cancel the activity, and it must hear of a new timer.
    const mayCarry =
      answer?.mayCarry && hasEnded && this.#commits === commitsBefore && wakeTimeOf(this.state) === wakeAt
    let carried = mayCarry ? this.#carryOn() : undefined
    await this.#commit()
    // Values that no event came to refer to are dropped.
    this.#buffer.stored(this.#buffer.take())
    this.#read = undefined

    const paths = [...(isKnown ? this.#changed : this.#runner.flights.keys())]
    const calls = paths.flatMap((path) => this.#callAt(path) ?? [])
    if (!isKnown && !answer && !news.isFirst) carried = await this.#findCarried(calls)
    return {
      sequence: this.state.counts.events,
      calls: calls.map((call) => ({
        command: call.command,
        isHeld: this.#runner.isHeld(call),
        isCarried: call === carried,
      })),
      ended: isKnown ? paths.filter((path) => !this.#callAt(path)) : undefined,
      isComputing: this.#computations.size > 0,
      wakeAt: wakeTimeOf(this.state),
      refusals,
      now: this.now(),
    }
  }

  now(): number {
    return Math.max(this.#latestTime, this.#deps.clock.now())
  }

  record(event: Event): void {
    this.#buffer.record(event)
    if (this.#callAt(event.path)) this.#changed.add(event.path)
  }

  launch(flight: Flight): void {
    if (!reachesOutside(flight.command)) return this.#computations.add(flight)
    this.#changed.add(flight.command.path)
    this.#ordered.push(flight)
  }

  drop(flight: Flight): void {
    this.#computations.delete(flight)
  }

  #callAt(path: Path): Flight | undefined {
    const flight = this.#runner.flights.get(path)
    return flight && reachesOutside(flight.command) ? flight : undefined
  }

  #keep(bodies: Map<string, string>): void {
    for (const [key, body] of bodies) this.#buffer.keep(key, body)
  }

  /** The receipt keeps a repeat of the run's first task from taking the calls that it ordered itself for lost ones. */
  async #takeOver(runId: string, answers: CallEnd[]): Promise<void> {
    const key = receiptKey(runId)
    if (this.state.commands > 0 && (await this.#deps.log.findBody(this.#rootId, key))) return
    this.#buffer.keep(key, '[]')
    const answered = new Set(answers.flatMap(({ path, epoch }) => (this.state.runs[path]?.epoch === epoch ? path : [])))
    const paths = Object.keys(this.state.runs).filter((path) => !answered.has(path))
    this.#runner.resume(false, paths)
    await this.#commit()
  }

  /** Counts renders and checks as interrupted. It commits at once, so that one which kills the process counts. */
  async #interruptComputations(): Promise<void> {
    this.#runner.apply({
      type: 'recover',
      paths: [...this.#runner.flights.keys()].filter((path) => !this.#callAt(path)),
    })
    await this.#commit()
  }

  /** Gives the next call to the activity, if that is the only work. The commit that orders the call says so. */
  #carryOn(): Flight | undefined {
    const [path = ''] = this.#runner.flights.keys()
    const call = this.#callAt(path)
    if (!call || this.#runner.flights.size > 1 || !this.#ordered.includes(call) || this.#runner.isHeld(call))
      return undefined
    this.#buffer.keep(carriedKey(call), '[]')
    return call
  }

  /** Finds the call that an activity has gone on to. It was the only call then, so it can only be the oldest. */
  async #findCarried(calls: Flight[]): Promise<Flight | undefined> {
    const [oldest] = calls.toSorted((a, b) => a.command.epoch - b.command.epoch)
    return oldest && (await this.#deps.log.findBody(this.#rootId, carriedKey(oldest))) ? oldest : undefined
  }

  /** Tells whether the call was still wanted. */
  #end({ path, epoch, result }: CallEnd, bodies: Map<string, string> | undefined): boolean {
    const flight = this.#callAt(path)
    if (flight?.command.epoch !== epoch || (result === 'recalled' && !this.#runner.isHeld(flight))) return false
    this.#changed.add(path)
    if (result === 'unsent') this.#runner.hold(flight, 'queue')
    if (bodies) this.#keep(bodies)
    this.#runner.land(flight, typeof result === 'string' ? undefined : result)
    return true
  }

  async #deliver({ id, messages }: MessageBatch): Promise<Refusals> {
    // A `queue` message has the same effect when it is repeated, and so needs no receipt.
    const needsReceipt = messages.some(({ type }) => type !== 'queue')
    const receipt = needsReceipt && (await this.#deps.log.findBody(this.#rootId, receiptKey(id)))
    if (receipt) return JSON.parse(receipt) as Refusals
    const eventsBefore = this.state.counts.events
    const refusals = messages.map((message) => this.#take(message) ?? null)
    if (needsReceipt && this.state.counts.events > eventsBefore)
      this.#buffer.keep(receiptKey(id), JSON.stringify(refusals))
    return refusals
  }

  #take(message: Message): Refusal | undefined {
    if (message.type !== 'queue') return this.#runner.take(message)
    const flight = this.#callAt(message.path)
    if (flight?.command.epoch !== message.epoch) return NOT_WANTED
    this.#runner.hold(flight, message.reason)
    return undefined
  }

  /** Fires the timers that are due, and runs renders and checks straight on. */
  async #compute(): Promise<void> {
    const began = performance.now()
    for (let committedAt = began; ;) {
      if ((wakeTimeOf(this.state) ?? Infinity) <= this.now()) this.#runner.apply({ type: 'tick' })
      if (this.#computations.size === 0 || performance.now() - began >= COMPUTE_FOR_MS) return
      if (performance.now() - committedAt >= COMMIT_WITHIN_MS) {
        await this.#commit()
        committedAt = performance.now()
      }
      for (const { flight, landing, stash } of await this.#computations.next(COMMIT_WITHIN_MS)) {
        if (!this.#runner.isCurrent(flight)) continue
        this.#computations.delete(flight)
        this.#keep(stash.bodies)
        this.#runner.land(flight, await landing)
      }
    }
  }

  /** Marks the calls past `MOST_CALLS` as held. They are not sent yet, so a crash must not charge for them. */
  #holdExcessCalls(): void {
    const excess = this.#runner.flights.size - this.#computations.size - MOST_CALLS
    const ordered = this.#ordered.splice(0).filter((flight) => this.#runner.isCurrent(flight))
    for (const flight of excess > 0 ? ordered.slice(-excess) : [])
      if (!this.#runner.isHeld(flight)) this.#runner.hold(flight, 'queue')
  }

  async #commit(idempotency?: Idempotency): Promise<void> {
    this.#holdExcessCalls()
    if (!this.#buffer.hasEvents) return
    const uncommitted = this.#buffer.take()
    this.#commits++
    await writeCommit(this.state, uncommitted, idempotency, this.#deps)
    this.#buffer.stored(uncommitted)
  }
}
