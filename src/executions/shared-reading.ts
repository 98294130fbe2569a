// One root execution's committed state, which all of its readers in this process share.
import { isOutage } from '../kernel/errors.js'
import { type Scope, scopeAt, type State } from './core/state.js'
import type { Event, Path } from './core/stored.js'
import type { Driver, Notice } from './driver.js'
import { History } from './reading/history.js'
import { applyAll, noSuchExecution, type Observer, type Replayer } from './replay.js'
import { bytesOfGrowing, bytesOfState } from './weight.js'

/** A reading that has fallen this far behind loses the live text, and reads the rest from the log. */
const MOST_QUEUED_NOTICES = 10_000

export interface View {
  state: State
  /** The part of the state that is the execution which was asked for. */
  scope: Scope
  /** Only if some reader has needed it. */
  history?: History
}

/** Takes what it needs of a view before its first `await`, since the state moves on after that. */
export type Take<Result> = (view: View) => Result | Promise<Result>

export interface Listener {
  changed(): void
  /** A model's text, which comes after all the events that `view` holds. */
  heard(view: View, path: Path, text: string): void
}

interface Replayed {
  state: State
  /** By execution id, with the children that a retry or a repair has replaced. */
  scopes: Map<string, Scope>
  history?: History
  observe: Observer
}

/** Changes and looks take turns in one queue, so that nobody sees a commit half applied. */
export class SharedReading {
  readonly rootId: string
  readonly #replayer: Replayer
  readonly #driver: Driver
  readonly #listeners = new Set<Listener>()
  #replayed?: Replayed
  #queue: Promise<unknown> = Promise.resolve()
  #notices: Notice[] = []
  #unwatch?: () => void

  constructor(rootId: string, replayer: Replayer, driver: Driver) {
    this.rootId = rootId
    this.#replayer = replayer
    this.#driver = driver
  }

  get eventCount(): number {
    return this.#replayed?.state.counts.events ?? 0
  }

  get bytes(): number {
    if (!this.#replayed) return 0
    const { state, history } = this.#replayed
    return bytesOfState(state) + (history ? bytesOfGrowing(history, state.counts.events, () => history) : 0)
  }

  /** Looks at all that is committed now. */
  read<Result>(executionId: string, needsHistory: boolean, take: Take<Result>): Promise<Result> {
    return this.#look(executionId, needsHistory, true, (view) => {
      if (view.state.scopes[view.scope.path] !== view.scope) throw noSuchExecution(executionId)
      return take(view)
    })
  }

  /** Looks without asking the log. It is for a listener that has read once, since notices keep the reading current. */
  peek<Result>(executionId: string, needsHistory: boolean, take: Take<Result>): Promise<Result> {
    return this.#look(executionId, needsHistory, false, take)
  }

  listen(listener: Listener): void {
    this.#listeners.add(listener)
    this.#unwatch ??= this.#driver.watch(this.rootId, (notice) => this.#receive(notice))
  }

  unlisten(listener: Listener): void {
    this.#listeners.delete(listener)
    if (this.#listeners.size > 0) return
    this.#unwatch?.()
    this.#unwatch = undefined
  }

  async #look<Result>(
    executionId: string,
    needsHistory: boolean,
    asksLog: boolean,
    take: Take<Result>,
  ): Promise<Result> {
    // The result is wrapped, so that the queue does not wait for the values that `take` goes on to load.
    const { taken } = await this.#enqueue(async () => {
      const { state, scopes, history } = await this.#update(needsHistory, asksLog)
      const scope = scopes.get(executionId)
      if (!scope) throw noSuchExecution(executionId)
      return { taken: take({ state, scope, history }) }
    })
    return taken
  }

  #enqueue<Result>(task: () => Promise<Result>): Promise<Result> {
    const done = this.#queue.then(task)
    this.#queue = done.catch(() => {})
    return done
  }

  #receive(notice: Notice): void {
    if (notice.type === 'unsure' && this.#notices.at(-1)?.type === 'unsure') return
    const count = this.#notices.push(notice)
    if (count > MOST_QUEUED_NOTICES) this.#notices = [{ type: 'unsure' }]
    // A failure reaches the listeners when they next look.
    if (count === 1) this.#enqueue(() => this.#update(false, false)).catch(() => {})
  }

  async #update(needsHistory: boolean, asksLog: boolean): Promise<Replayed> {
    const before = this.eventCount
    try {
      const replayed = this.#replayed
      const notices = this.#notices.splice(0)
      if (replayed) for (const notice of notices) await this.#takeNotice(replayed, notice)
      if (!replayed || (needsHistory && !replayed.history)) return (this.#replayed = await this.#replay(needsHistory))
      if (asksLog) await this.#replayer.catchUp(this.rootId, replayed.state, replayed.observe)
      return replayed
    } catch (error) {
      // The execution has been erased, or an event could not be applied and has left the state half changed.
      if (!isOutage(error)) this.#replayed = undefined
      throw error
    } finally {
      if (this.eventCount !== before) for (const listener of this.#listeners) listener.changed()
    }
  }

  async #takeNotice({ state, history, observe }: Replayed, notice: Notice): Promise<void> {
    if (notice.type === 'delta') {
      const run = state.runs[notice.path]
      const view = run && { state, scope: scopeAt(state, run.scope), history }
      if (view) for (const listener of this.#listeners) listener.heard(view, notice.path, notice.text)
    } else if (notice.type === 'unsure' || notice.sequence > state.counts.events) {
      // While the database is away, the listeners go on waiting.
      await this.#replayer.catchUp(this.rootId, state, observe).catch((error: unknown) => {
        if (!isOutage(error)) throw error
      })
    } else if (notice.sequence === state.counts.events) await applyAll(state, notice.events, observe)
  }

  /** A history needs the state as it was at each event, so the first reader who needs one has the log replayed again. */
  async #replay(needsHistory: boolean): Promise<Replayed> {
    const scopes = new Map<string, Scope>()
    const history = needsHistory ? new History() : undefined
    function observe(state: State, event: Event): void {
      if (event.type === 'execution.started') scopes.set(event.executionId, scopeAt(state, event.path))
      history?.see(state, event)
    }
    return { state: await this.#replayer.replay(this.rootId, observe), scopes, history, observe }
  }
}
