import { setImmediate as nextTurn } from 'node:timers/promises'
import { ServiceError } from '../kernel/errors.js'
import type { Limits } from '../kernel/limits.js'
import { quote } from '../kernel/wording.js'
import type { Program } from '../workflows/program.js'
import type { WorkflowService } from '../workflows/service.js'
import { evolve } from './core/evolve.js'
import { initialState, type State } from './core/state.js'
import type { Event } from './core/stored.js'
import { fromRow, setupIn } from './log-row.js'
import type { LogStore } from './log-store.js'

/** About 10 ms of replaying, after which other requests get a turn. */
const EVENTS_PER_TURN = 5000

/** Called after each event has been applied. */
export type Observer = (state: State, event: Event) => void

export function noSuchExecution(executionId: string): ServiceError {
  return new ServiceError('NOT_FOUND', `There is no execution ${quote(executionId)}.`)
}

/** Rebuilds an execution's state from what is committed. */
export class Replayer {
  readonly #log: LogStore
  readonly #workflows: WorkflowService
  readonly #limits: Limits

  constructor(log: LogStore, workflows: WorkflowService, limits: Limits) {
    this.#log = log
    this.#workflows = workflows
    this.#limits = limits
  }

  async replay(rootId: string, observe?: Observer): Promise<State> {
    const rows = await this.#log.read(rootId)
    const firstEvents = fromRow(rows[0] ?? '[]')
    const state = await this.#stateBefore(rootId, firstEvents)
    await applyAll(state, firstEvents, observe)
    for (const row of rows.slice(1)) await applyAll(state, fromRow(row), observe)
    return state
  }

  async programOf(rootId: string): Promise<Program> {
    const [row = '[]'] = await this.#log.read(rootId, 1)
    return (await this.#stateBefore(rootId, fromRow(row))).program
  }

  async #stateBefore(rootId: string, firstEvents: Event[]): Promise<State> {
    const setup = setupIn(firstEvents)
    if (!setup) throw noSuchExecution(rootId)
    return initialState(await this.#workflows.restore(setup), this.#limits, setup)
  }

  /** Applies what has been committed since `state` was replayed. An execution that has been erased is not found. */
  async catchUp(rootId: string, state: State, observe?: Observer): Promise<void> {
    const rows = await this.#log.readSince(rootId, state.counts.events)
    if (!rows) throw noSuchExecution(rootId)
    for (const row of rows) await applyAll(state, fromRow(row), observe)
  }
}

export async function applyAll(state: State, events: Event[], observe?: Observer): Promise<void> {
  for (const event of events) {
    evolve(state, event)
    observe?.(state, event)
    if (state.counts.events % EVENTS_PER_TURN === 0) await nextTurn()
  }
}
