import { ServiceError, StorageFailure } from '../../kernel/errors.js'
import type { RunJobNow } from '../../kernel/job.js'
import { type QueueListener, Withdrawn } from '../commands/context.js'
import { CommitBuffer } from '../commit-buffer.js'
import { type Commit, toCommit } from '../commit.js'
import type { Occurrence, RenderNow, Request } from '../core/inputs.js'
import { reachesOutside } from '../core/pending.js'
import type { Refusal } from '../core/requests.js'
import type { State } from '../core/state.js'
import type { Event, Idempotency } from '../core/stored.js'
import type { DriverDependencies, Notice } from '../driver.js'
import type { Reporter } from '../reporter.js'
import { type Flight, type Host, Runner } from '../runner.js'
import type { ValueReader } from '../value-reader.js'
import type { Stash } from '../values.js'
import { Invocation } from './invocation.js'
import { createRenderNow } from './render-now.js'

export type EmbeddedDependencies = DriverDependencies & { runNow: RunJobNow }

/** What an owner tells, and asks of, the driver. */
export interface Supervisor {
  readonly isStopping: boolean
  notify(rootId: string, notice: Notice): void
  committed(owner: Owner, commit: Commit): void
  /** `sentCalls` are all the calls that the owner had sent. The next owner takes them over, and sends none twice. */
  discarded(owner: Owner, cause: unknown, sentCalls?: Invocation[]): void
}

interface Loaded {
  rootId: string
  state: State
  /** The reporter has seen every event of `state`. */
  reporter: Reporter
  idempotency?: Idempotency
}

/** The one writer of a root execution in this process: runs its commands, and commits its events. */
export class Owner implements Host {
  readonly rootId: string
  readonly state: State
  /** Resolves when all that has happened so far is on disk. */
  committed: Promise<void> = Promise.resolve()
  readonly renderNow: RenderNow
  readonly #idempotency?: Idempotency
  readonly #buffer: CommitBuffer
  readonly #deps: EmbeddedDependencies
  readonly #supervisor: Supervisor
  readonly #runner: Runner
  readonly #invocations = new Map<Flight, Invocation>()
  /** The sent calls that are no longer in flight, though the log does not say so yet. */
  readonly #ended = new Set<Invocation>()
  /** The values that come with the input which is being applied. */
  #arriving?: Stash
  #inherited?: Map<string, Invocation>
  /** Set while a commit is due: the sent calls whose end, by an outcome or by being dropped, it records. */
  #endedInNext?: Invocation[]
  #commitsUnderWay = 0
  #reader?: ValueReader
  #isDiscarded = false
  /** The log may still show commands that a crash cut off. */
  #isRecovering = false

  constructor(loaded: Loaded, dependencies: EmbeddedDependencies, supervisor: Supervisor) {
    this.rootId = loaded.rootId
    this.state = loaded.state
    this.#idempotency = loaded.idempotency
    this.#buffer = new CommitBuffer(loaded.state, loaded.reporter)
    this.#deps = dependencies
    this.#supervisor = supervisor
    this.#runner = new Runner(loaded.state, this)
    this.renderNow = createRenderNow(
      dependencies,
      () => this.#values,
      (key, body) => this.#keepBody(key, body),
    )
  }

  /** Nothing is in memory that is not also on disk. */
  get isAtRest(): boolean {
    return this.#runner.flights.size === 0 && this.#commitsUnderWay === 0
  }

  /** Takes up the commands that the log shows: after a crash, or with the `sentCalls` of an owner that was set back. */
  resume(sentCalls: Invocation[] | undefined): void {
    this.#isRecovering = !sentCalls && this.state.commands > 0
    this.#inherited = sentCalls && new Map(sentCalls.map((call) => [call.command.epoch + call.command.path, call]))
    this.#guard(() => this.#runner.resume(sentCalls !== undefined))
    for (const unwanted of this.#inherited?.values() ?? []) unwanted.cancel()
    this.#inherited = undefined
  }

  apply(occurrence: Occurrence, stash?: Stash): void {
    this.#guard(() => this.#runner.apply(occurrence), stash)
  }

  take(request: Request, stash?: Stash): Refusal | undefined {
    const refusal = this.#guard(() => this.#runner.take(request))
    if (!refusal) this.#keep(stash)
    return refusal
  }

  /** Leaves the calls that have not been sent for the next start. */
  withdrawUnsent(): void {
    for (const [flight, { isSent }] of this.#invocations)
      if (!isSent && reachesOutside(flight.command)) this.#guard(() => this.#runner.withdraw(flight))
  }

  /** Gives up all that is not on disk, but for the calls that are paid for, if only the disk has failed. */
  discard(cause: unknown): void {
    if (this.#isDiscarded) return
    this.#isDiscarded = true
    this.committed = Promise.reject(cause)
    this.committed.catch(() => {})
    const handsOver = cause instanceof StorageFailure && !this.#isRecovering
    const invocations = [...this.#invocations.values(), ...this.#ended]
    for (const invocation of invocations) if (!(handsOver && invocation.isSent)) invocation.cancel()
    this.#supervisor.discarded(this, cause, handsOver ? invocations.filter(({ isSent }) => isSent) : undefined)
  }

  now(): number {
    return this.#deps.clock.now()
  }

  record(event: Event): void {
    this.#orderCommit()
    this.#buffer.record(event)
  }

  launch(flight: Flight): void {
    const { epoch, path } = flight.command
    const inherited = this.#inherited?.get(epoch + path)
    this.#inherited?.delete(epoch + path)
    if (!inherited && this.#supervisor.isStopping) return this.#runner.withdraw(flight)
    this.#fly(flight, inherited ?? new Invocation(flight.command)).catch((error: unknown) => this.discard(error))
  }

  drop(flight: Flight): void {
    const invocation = this.#end(flight)
    // A call that has been sent is cut off only once the reason is on disk.
    if (!invocation?.isSent) invocation?.cancel()
  }

  #guard<Result>(change: () => Result, stash?: Stash): Result | undefined {
    if (this.#isDiscarded) return undefined
    try {
      this.#arriving = stash
      const result = change()
      this.#keep(stash)
      return result
    } catch (error) {
      this.discard(error)
      return undefined
    } finally {
      this.#arriving = undefined
    }
  }

  #orderCommit(): Invocation[] {
    if (this.#endedInNext) return this.#endedInNext
    const ended = (this.#endedInNext = [])
    this.committed = this.#commit(ended)
    this.committed.catch((error: unknown) => this.discard(error))
    return ended
  }

  /** Values go into the commit of the events that refer to them, and without any are not stored. */
  #keep(stash: Stash | undefined): void {
    if (this.#endedInNext && stash) for (const [key, body] of stash.bodies) this.#keepBody(key, body)
  }

  #keepBody(key: string, body: string): void {
    this.#orderCommit()
    this.#buffer.keep(key, body)
  }

  get #values(): ValueReader {
    return (this.#reader ??= this.#deps.values.readerWith(
      this.rootId,
      (key) => this.#buffer.bodyOf(key) ?? this.#arriving?.bodies.get(key),
    ))
  }

  #end(flight: Flight): Invocation | undefined {
    const invocation = this.#invocations.get(flight)
    this.#invocations.delete(flight)
    if (invocation?.isSent) {
      this.#ended.add(invocation)
      this.#orderCommit().push(invocation)
    }
    return invocation
  }

  async #commit(ended: Invocation[]): Promise<void> {
    this.#commitsUnderWay++
    const commit = await this.#deps.log.append(() => {
      this.#endedInNext = undefined
      return this.#isDiscarded ? undefined : toCommit(this.state, this.#buffer.take(), this.#idempotency)
    })
    if (this.#isDiscarded && !commit)
      throw new ServiceError('UNAVAILABLE', 'The execution could not be changed just now. Try again.')
    if (!commit) throw new WriteConflict()
    this.#commitsUnderWay--
    this.#isRecovering = false
    this.#buffer.stored(commit)
    for (const invocation of ended) if (this.#ended.delete(invocation)) invocation.cancel()
    if (this.isAtRest) this.#reader = undefined
    this.#supervisor.committed(this, commit)
  }

  #isWanted(flight: Flight): boolean {
    return !this.#isDiscarded && this.#runner.isCurrent(flight)
  }

  async #fly(flight: Flight, invocation: Invocation): Promise<void> {
    this.#invocations.set(flight, invocation)
    // This always waits a microtask, so that the values which came with the input are kept before the command reads them.
    await (flight.isRecovered ? this.committed : undefined)
    if (!this.#isWanted(flight)) return
    const landing = await (invocation.landing ??= this.#make(flight, invocation))
    if (!this.#isWanted(flight)) return
    // An inherited call had only listed its tools, and its first owner could not let it go on.
    if (!landing) return this.#fly(flight, new Invocation(flight.command))
    this.#end(flight)
    this.#guard(() => this.#runner.land(flight, landing), invocation.stash)
  }

  #make(flight: Flight, invocation: Invocation): ReturnType<Invocation['make']> {
    const { rootId, state } = this
    const { perform, logger } = this.#deps
    const { path } = flight.command
    const { read } = this.#values
    const onText = (text: string): void => this.#supervisor.notify(rootId, { type: 'delta', path, text })
    const queue = reachesOutside(flight.command) ? this.#listenerFor(flight, invocation) : undefined
    return invocation.make({ rootId, program: state.program, perform, logger, read, onText }, queue)
  }

  #listenerFor(flight: Flight, invocation: Invocation): QueueListener {
    const mayGoOn = (): boolean => {
      invocation.isSent = false
      if (this.#supervisor.isStopping) this.#guard(() => this.#runner.withdraw(flight))
      return this.#isWanted(flight)
    }
    return {
      onHeld: (reason) => (mayGoOn() ? this.#guard(() => this.#runner.hold(flight, reason)) : invocation.cancel()),
      beforeSend: async () => {
        if (mayGoOn() && this.#runner.isHeld(flight)) this.#guard(() => this.#runner.hold(flight, undefined))
        await this.committed.catch(() => {})
        if (!mayGoOn()) throw new Withdrawn()
        invocation.isSent = true
      },
    }
  }
}

/** Another writer got there first: with the same idempotency key, or to the same place in the log. */
export class WriteConflict extends Error {}
