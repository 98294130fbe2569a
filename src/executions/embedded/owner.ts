import type { Logger } from 'pino'
import type { Clock } from '../../kernel/clock.js'
import { ServiceError } from '../../kernel/errors.js'
import { DEFECT } from '../commands/context.js'
import type { Perform } from '../commands/perform.js'
import { type Commit, type Idempotency, toCommit, type Uncommitted } from '../commit.js'
import { decide } from '../core/decide.js'
import type { Path } from '../core/events.js'
import { evolve } from '../core/evolve.js'
import type { Occurrence } from '../core/inputs.js'
import { type Command, pending, reachesOutside } from '../core/pending.js'
import type { State } from '../core/state.js'
import type { Notice } from '../driver.js'
import type { LogStore } from '../log-store.js'
import type { Reporter } from '../reporter.js'
import { type ReadValues, Stash, type Values } from '../values.js'

interface OwnerDependencies {
  log: LogStore
  values: Values
  perform: Perform
  clock: Clock
  logger: Logger
}

/** What an owner tells, and asks of, the driver. */
export interface Keeper {
  readonly isStopping: boolean
  notify(rootId: string, notice: Notice): void
  committed(owner: Owner, commit: Commit): void
  discarded(owner: Owner, cause: unknown): void
}

interface Holding {
  rootId: string
  state: State
  /** It has seen all that `state` has. */
  reporter: Reporter
  idempotency?: Idempotency
}

interface Flight {
  turn: number
  /** Made only for a command that asks for its signal. */
  controller?: AbortController
}

/** The one writer of a root execution: holds its state, runs its commands, and commits its events. */
export class Owner {
  readonly rootId: string
  readonly state: State
  /** Resolves when all that has happened so far is on disk. */
  committed: Promise<void> = Promise.resolve()
  #isDiscarded = false
  readonly #deps: OwnerDependencies
  readonly #keeper: Keeper
  readonly #reporter: Reporter
  readonly #idempotency?: Idempotency
  readonly #flights = new Map<Path, Flight>()
  /** Values that steps can already read, and nobody else. */
  readonly #unflushed = new Map<string, string>()
  #next?: Uncommitted
  #commitsUnderWay = 0
  #read?: ReadValues

  constructor({ rootId, state, reporter, idempotency }: Holding, dependencies: OwnerDependencies, keeper: Keeper) {
    this.#reporter = reporter
    this.rootId = rootId
    this.state = state
    this.#deps = dependencies
    this.#keeper = keeper
    this.#idempotency = idempotency
  }

  /** Nothing is in memory that is not also on disk. */
  get isAtRest(): boolean {
    return this.#flights.size === 0 && this.#commitsUnderWay === 0
  }

  apply(occurrence: Occurrence, stash?: Stash): void {
    if (this.#isDiscarded) return
    try {
      const touched = new Set<Path>()
      for (const event of decide(this.state, { now: this.#deps.clock.now(), random: Math.random(), ...occurrence })) {
        evolve(this.state, event)
        touched.add(event.path)
        const next = this.#uncommitted()
        next.events.push(event)
        this.#reporter.see(this.state, event, next)
      }
      if (touched.size === 0) return
      if (stash?.bodies.size) this.#keep(stash)
      // After a crash even a harmless command waits for the commit, or one that kills the process would never be counted.
      this.#reconcile(touched, occurrence.type === 'recover')
    } catch (error) {
      this.discard(error)
    }
  }

  /** Gives up all that is not on disk. The log is then the only truth again, as after a crash. */
  discard(cause: unknown): void {
    if (this.#isDiscarded) return
    this.#isDiscarded = true
    this.committed = Promise.reject(cause)
    this.committed.catch(() => {})
    for (const { controller } of this.#flights.values()) controller?.abort()
    this.#flights.clear()
    this.#keeper.discarded(this, cause)
  }

  #uncommitted(): Uncommitted {
    if (this.#next) return this.#next
    this.#next = { events: [], bodies: new Map(), announcements: [], spans: [] }
    this.committed = this.#commit()
    this.committed.catch((error: unknown) => this.discard(error))
    return this.#next
  }

  #keep({ bodies }: Stash): void {
    const next = this.#uncommitted()
    for (const [key, body] of bodies) {
      next.bodies.set(key, body)
      this.#unflushed.set(key, body)
    }
  }

  async #commit(): Promise<void> {
    this.#commitsUnderWay++
    const commit = await this.#deps.log.append(() => {
      const next = this.#isDiscarded ? undefined : this.#next
      this.#next = undefined
      return next && toCommit(this.state, next, this.#idempotency)
    })
    if (this.#isDiscarded && !commit)
      throw new ServiceError('UNAVAILABLE', 'The execution could not be changed just now. Try again.')
    if (!commit) throw new Outrun()
    this.#commitsUnderWay--
    for (const key of commit.bodies.keys()) this.#unflushed.delete(key)
    if (this.isAtRest) this.#read = undefined
    this.#keeper.committed(this, commit)
  }

  #reconcile(touched: Set<Path>, mustWait: boolean): void {
    for (const path of touched) {
      const flight = this.#flights.get(path)
      if (!flight || flight.turn === this.state.runs[path]?.turn) continue
      flight.controller?.abort()
      this.#flights.delete(path)
    }
    if (this.#keeper.isStopping) return
    for (const command of pending(this.state, touched).commands) {
      if (this.#flights.has(command.path)) continue
      const flight = { turn: command.turn }
      this.#flights.set(command.path, flight)
      this.#fly(command, flight, mustWait || reachesOutside(command)).catch((error: unknown) => this.discard(error))
    }
  }

  async #fly(command: Command, flight: Flight, waitsForCommit: boolean): Promise<void> {
    const { path, turn } = command
    const isWanted = (): boolean => this.#flights.get(path) === flight
    if (waitsForCommit) await this.committed
    if (!isWanted()) return

    const { perform, values, logger } = this.#deps
    const stash = new Stash()
    const { outcome, usage } = await perform(command, {
      program: this.state.program,
      read: (this.#read ??= values.readerFor(this.rootId, this.#unflushed)),
      stash,
      signal() {
        flight.controller ??= new AbortController()
        if (!isWanted()) flight.controller.abort()
        return flight.controller.signal
      },
      onText: (text) => isWanted() && this.#keeper.notify(this.rootId, { type: 'delta', path, text }),
    }).catch((error: unknown) => {
      if (isWanted()) logger.error({ err: error, executionId: this.rootId, path }, 'A command failed unexpectedly')
      return DEFECT
    })
    if (!isWanted()) return
    this.#flights.delete(path)
    this.apply({ type: 'outcome', path, turn, outcome, usage, bytes: stash.bytes }, stash)
  }
}

/** Another writer got there first: with the same idempotency key, or to the same place in the log. */
export class Outrun extends Error {}
