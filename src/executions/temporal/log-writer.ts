// Writes a workflow's events to the log. A commit's projections need the state, so it keeps a copy of that.
import { ByteCache, MIB } from '../../kernel/cache.js'
import { noteCacheChanges } from '../cache/changes.js'
import { toCommit, type Uncommitted } from '../commit.js'
import { decide } from '../core/decide.js'
import { evolve } from '../core/evolve.js'
import { storedIn } from '../core/refs.js'
import { initialState, type State } from '../core/state.js'
import type { Event, Idempotency } from '../core/stored.js'
import { type DriverDependencies, type Launch, logEnd } from '../driver.js'
import { Reporter } from '../reporter.js'
import { bytesOfState } from '../weight.js'

interface Copy {
  state: State
  reporter: Reporter
}

export class LogWriter {
  readonly #deps: DriverDependencies
  readonly #notify: (rootId: string) => void
  /** A copy is taken out while it is written with, and so is never ahead of the log here. */
  readonly #copies = new ByteCache<Copy>(96 * MIB, 2000)
  readonly #writing = new Map<string, Promise<boolean>>()

  constructor(dependencies: DriverDependencies, notify: (rootId: string) => void) {
    this.#deps = dependencies
    this.#notify = notify
  }

  /** Stores a new execution. False when its idempotency key is taken. */
  begin({ executionId, setup, program, inputs, stash, idempotency }: Launch): Promise<boolean> {
    const { limits, isTraced, clock } = this.#deps
    const copy = { state: initialState(program, limits, setup), reporter: new Reporter(isTraced) }
    const start = { type: 'start' as const, executionId, inputs, bytes: stash.bytes }
    const events = decide(copy.state, { ...start, now: clock.now(), random: Math.random() })
    return this.#write(executionId, copy, events, stash.bodies, idempotency)
  }

  /** False when the log does not end at `sequence`. */
  async append(rootId: string, sequence: number, events: Event[], bodies: Map<string, string>): Promise<boolean> {
    // A workflow task that timed out may still be writing when its successor begins.
    while (this.#writing.has(rootId)) await this.#writing.get(rootId)?.catch(() => {})
    const writing = this.#append(rootId, sequence, events, bodies).finally(() => this.#writing.delete(rootId))
    this.#writing.set(rootId, writing)
    return writing
  }

  async #append(rootId: string, sequence: number, events: Event[], bodies: Map<string, string>): Promise<boolean> {
    const { log, replayer, isTraced } = this.#deps
    let copy = this.#copies.get(rootId)
    this.#copies.delete(rootId)
    if (!copy) {
      const reporter = new Reporter(isTraced)
      copy = { reporter, state: await replayer.replay(rootId, reporter.see) }
    } else if (copy.state.counts.events < sequence) await replayer.catchUp(rootId, copy.state, copy.reporter.see)
    if (copy.state.counts.events !== sequence) return false

    // An activity has stored these already, and the commit makes the gates' evaluations from them.
    const reports = events.flatMap((event) => (event.type === 'gate.evaluated' ? storedIn(event.verdict.report) : []))
    for (const [key, body] of await log.loadBodies(rootId, [...new Set(reports.map((each) => each.key))]))
      bodies.set(key, body)
    return this.#write(rootId, copy, events, bodies)
  }

  async #write(
    rootId: string,
    copy: Copy,
    events: Iterable<Event>,
    bodies: Map<string, string>,
    idempotency?: Idempotency,
  ): Promise<boolean> {
    const { log, report, logger } = this.#deps
    const uncommitted: Uncommitted = { events: [], bodies, announcements: [], spans: [] }
    for (const event of events) {
      evolve(copy.state, event)
      uncommitted.events.push(event)
      copy.reporter.see(copy.state, event, uncommitted)
      noteCacheChanges(copy.state, event, uncommitted)
    }
    const commit = await log.append(() => toCommit(copy.state, uncommitted, idempotency))
    if (!commit) return false
    if (!commit.summary.endTime) this.#copies.set(rootId, copy, bytesOfState(copy.state))
    this.#notify(rootId)
    report(commit)
    logEnd(commit.summary, logger)
    return true
  }
}
