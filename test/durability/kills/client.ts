// What a load works with: requests that outlast kills, and a record of the calls that reach its stand-ins.
import assert from 'node:assert/strict'
import type { Execution } from '#src/executions/schema.js'
import { type Api, dataOf, type Json } from '../../support/api.js'
import type { Shop } from '../../support/shop.js'
import { endOf } from '../../support/steps.js'
import { type Actor, type Line, silence, type Visit, type World } from '../../support/world.js'
import { type Killer, LIFE_HEADER } from './killer.js'

export interface Load {
  /** One piece of work, which throws if an invariant is broken. `tag` is new for each round. */
  round?: (tag: string) => Promise<void>
  /** Runs after the last kill. */
  audit?: () => Promise<void>
}

/** Stores a load's definitions, before the first kill. */
export type SetUp = (client: Client) => Promise<Load>

export interface Stage {
  api: Api
  world: World
  shop: Shop
  killer: Killer
  /** The status that each execution must have at the end. */
  acknowledged: Map<string, Execution['status']>
  counts: { calls: number; repeated: number }
}

/** What a stand-in makes of a call: whose it is, its name in the story, and the answer. */
type Hearing = [tag: unknown, what: string, answer: Line | Promise<Line>]

interface Call {
  what: string
  key: unknown
  life: unknown
}

export class Client {
  readonly name: string
  readonly stage: Stage
  readonly api: Api
  readonly #calls = new Map<unknown, Call[]>()

  constructor(name: string, stage: Stage) {
    this.name = name
    this.stage = stage
    this.api = stage.api
  }

  /** A model or a route, whose calls go into the stories. */
  standIn(hear: (visit: Visit) => Hearing): Actor {
    const actor = this.stage.world.actor((visit) => {
      // The actor's own list would grow for the whole of a long run.
      actor.visits.length = 0
      const [tag, what, answer] = hear(visit)
      const call = { what, key: visit.headers['idempotency-key'], life: visit.headers[LIFE_HEADER] }
      this.#calls.set(tag, [...(this.#calls.get(tag) ?? []), call])
      this.stage.counts.calls++
      return this.stage.killer.noteMoment(this.name) ? silence() : answer
    })
    return actor
  }

  /**
   * Asserts that `tag` has had just these calls, in this order, each under an idempotency key of its own. A call may be
   * repeated only by a later process, under the same key, and before the next call is made. Gives the keys.
   */
  expectStory(tag: string, expected: string[], { sharesKeys = false } = {}): unknown[] {
    const calls = this.#calls.get(tag) ?? []
    this.#calls.delete(tag)
    const firsts = calls.filter(({ what, key, life }, index) => {
      const before = calls[index - 1]
      return before?.what !== what || before.key !== key || before.life === life
    })
    this.stage.counts.repeated += calls.length - firsts.length
    const told = `${tag} had the calls ${JSON.stringify(calls)}, and not ${expected.join(', ')}`
    assert.deepEqual(
      firsts.map(({ what }) => what),
      expected,
      told,
    )
    const keys = firsts.flatMap(({ key }) => key ?? [])
    assert.ok(
      sharesKeys || new Set(keys).size === keys.length,
      `${tag} used a key for two calls: ${JSON.stringify(calls)}`,
    )
    return keys
  }

  insist<Reply>(request: () => Promise<Reply>): Promise<Reply> {
    return this.stage.killer.insist(this.name, request)
  }

  async read<Data>(path: string): Promise<Data> {
    return dataOf(await this.insist(() => this.api.get<Data>(path)))
  }

  /** Every row of a list, whose path has a query. */
  async readAll<Row>(path: string): Promise<Row[]> {
    const rows: Row[] = []
    for (let cursor = ''; ;) {
      const reply = await this.insist(() => this.api.get<Row[]>(`${path}&per_page=200${cursor}`))
      rows.push(...dataOf(reply))
      if (!reply.pagination?.next_cursor) return rows
      cursor = `&cursor=${encodeURIComponent(reply.pagination.next_cursor)}`
    }
  }

  /** Starts one execution, however often the request has to be sent. */
  async start(workflowId: string, key: string, request: Json): Promise<Execution> {
    const path = `/workflows/${workflowId}/execute`
    return dataOf(await this.insist(() => this.api.post<Execution>(path, request, { 'idempotency-key': key })))
  }

  /** Waits for an acknowledged execution's end, and asserts its status. */
  async ended(executionId: string, status: Execution['status'] = 'completed'): Promise<Execution> {
    this.stage.acknowledged.set(executionId, status)
    const execution = await this.insist(() => this.api.rested(executionId))
    assert.equal(execution.status, status, `${endOf(execution)}, and not ${status}: ${JSON.stringify(execution)}`)
    return execution
  }

  async execute(workflowId: string, key: string, request: Json, status?: Execution['status']): Promise<Execution> {
    return this.ended((await this.start(workflowId, key, request)).executionId, status)
  }
}
