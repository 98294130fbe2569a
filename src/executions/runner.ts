// What both drivers do with one root execution: feed the core, and keep one flight for each command that it has ordered.
// A driver adds where the events are stored and where the commands run.
import type { Hold } from '../kernel/holds.js'
import type { Usage } from '../kernel/shapes.js'
import { advance } from './core/advance.js'
import type { Occurrence, Outcome, RenderNow, Request } from './core/inputs.js'
import { type Command, pending } from './core/pending.js'
import { type Refusal, refusalOf } from './core/requests.js'
import type { State } from './core/state.js'
import type { Event, Path } from './core/stored.js'

/** A command that has been ordered and has no outcome yet. */
export interface Flight {
  command: Command
  /** The command was lost before. It waits for its commit even if it calls nothing, so that one which kills the process is counted. */
  isRecovered: boolean
}

/** What a command came to. `bytes` is the size of the values that it stored. */
export interface Landing {
  outcome: Outcome
  usage?: Usage
  bytes: number
}

export interface Host {
  now(): number
  /** The state has just had the event applied. */
  record(event: Event): void
  launch(flight: Flight): void
  /** The flight's outcome is no longer wanted. */
  drop(flight: Flight): void
  /** Only a host that has the values at hand can do this. */
  readonly renderNow?: RenderNow
}

export class Runner {
  readonly state: State
  readonly #host: Host
  readonly #flights = new Map<Path, Flight>()

  constructor(state: State, host: Host) {
    this.state = state
    this.#host = host
  }

  get flights(): ReadonlyMap<Path, Flight> {
    return this.#flights
  }

  isCurrent(flight: Flight): boolean {
    return this.#flights.get(flight.command.path) === flight
  }

  isHeld({ command }: Flight): boolean {
    return this.state.runs[command.path]?.heldFor !== undefined
  }

  /** Takes up the commands that the log shows. Unless it `isClean`, a crash may have cut off all, or those at `paths`. */
  resume(isClean: boolean, paths?: Path[]): void {
    if (this.state.commands === 0) return
    if (isClean) this.#launch(pending(this.state).commands, false)
    else this.apply({ type: 'recover', paths })
  }

  apply(occurrence: Occurrence): void {
    const { renderNow } = this.#host
    const input = Object.assign({ now: this.#host.now(), random: Math.random(), renderNow }, occurrence)
    const { events, commands } = advance(this.state, input, this.#record)
    for (const { path } of this.#flights.size > 0 ? events : []) this.#dropIfStale(path)
    this.#launch(commands, occurrence.type === 'recover')
  }

  /** Takes up what another writer has changed at `paths`. The state has had its events applied. */
  follow(paths: Set<Path>): void {
    for (const path of paths) this.#dropIfStale(path)
    this.#launch(pending(this.state, paths).commands, false)
  }

  /** Applies a client's request, or tells why not. */
  take(request: Request): Refusal | undefined {
    // An answer that comes after its task has expired is late, even if no timer has fired yet.
    this.apply({ type: 'tick' })
    const refusal = refusalOf(this.state, request)
    if (!refusal) this.apply(request)
    return refusal
  }

  /** Gives the core a flight's outcome. With no `landing`, the command was lost. */
  land(flight: Flight, landing: Landing | undefined): void {
    if (!this.isCurrent(flight)) return
    const { path, epoch } = flight.command
    this.#flights.delete(path)
    if (!landing) return this.apply({ type: 'recover', paths: [path] })
    this.apply({ type: 'outcome', path, epoch, outcome: landing.outcome, usage: landing.usage, bytes: landing.bytes })
  }

  /** Records that the call waits, or without a `reason` that it is about to be sent. */
  hold({ command: { path, epoch } }: Flight, reason: Hold | undefined): void {
    this.apply({ type: 'queue', path, epoch, reason })
  }

  /** Ends a flight whose call has not been sent, and leaves its command for whoever resumes the execution. */
  withdraw(flight: Flight): void {
    if (!this.isCurrent(flight)) return
    if (!this.isHeld(flight)) this.hold(flight, 'queue')
    this.#drop(flight)
  }

  readonly #record = (event: Event): void => this.#host.record(event)

  #dropIfStale(path: Path): void {
    const flight = this.#flights.get(path)
    if (flight && flight.command.epoch !== this.state.runs[path]?.epoch) this.#drop(flight)
  }

  #drop(flight: Flight): void {
    this.#flights.delete(flight.command.path)
    this.#host.drop(flight)
  }

  #launch(commands: Command[], isRecovered: boolean): void {
    for (const command of commands) {
      if (this.#flights.has(command.path)) continue
      const flight = { command, isRecovered }
      this.#flights.set(command.path, flight)
      this.#host.launch(flight)
    }
  }
}
