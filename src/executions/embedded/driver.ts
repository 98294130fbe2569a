import { EventEmitter, once } from 'node:events'
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises'
import { ByteCache, MIB } from '../../kernel/cache.js'
import type { Wake } from '../../kernel/duties.js'
import { ServiceError, stopping } from '../../kernel/errors.js'
import { ShortLivedMap } from '../../kernel/short-lived-map.js'
import type { Commit } from '../commit.js'
import type { Request } from '../core/inputs.js'
import { initialState, ROOT } from '../core/state.js'
import {
  type Launch,
  logEnd,
  type Notice,
  type RunningDriver,
  type Snapshot,
  type Started,
  tooManyRunning,
} from '../driver.js'
import { Reporter } from '../reporter.js'
import type { Stash } from '../values.js'
import { bytesOfState, isWorthKeeping } from '../weight.js'
import { addAlarm } from './alarm.js'
import type { Invocation } from './invocation.js'
import { type EmbeddedDependencies, type Supervisor, WriteConflict, Owner } from './owner.js'

const RECOVERED_AT_ONCE = 50
const RETRY_DELAY_MS = 1000
const LAST_TRIES_EVERY_MS = 250

/** An owner that is loading, in use by a request, or has work in memory. */
interface Lease {
  loading: Promise<Owner>
  owner?: Owner
  users: number
  /** The lease began with the execution. Such an owner is cached only if its log is long, since few are needed again soon. */
  isFirst: boolean
  /** Resolves a new execution's `Started.stopped`. Only its first call counts. */
  tellStarter?: (snapshot?: Snapshot) => void
}

type Use<Result> = (owner: Owner, lease: Lease) => Result

/** Runs executions in this process, on the database that it alone has open. */
export class EmbeddedDriver implements RunningDriver, Supervisor {
  isStopping = false
  readonly #deps: EmbeddedDependencies
  readonly #ringBy: Wake
  readonly #recoverBy: Wake
  readonly #leases = new ShortLivedMap<string, Lease>()
  /** Caches idle owners, which spares a replay for each answer or timer of a long execution. */
  readonly #resting = new ByteCache<Owner>(96 * MIB, 256)
  /** By root: the calls of an owner whose commit failed. Their answers wait here until they can be stored. */
  readonly #sentCalls = new Map<string, Invocation[]>()
  readonly #notices = new EventEmitter().setMaxListeners(0)
  readonly #lifecycle = new EventEmitter()
  /** When set, executions that this process has not been asked about are left as they are. */
  #only?: Set<string>

  constructor(dependencies: EmbeddedDependencies) {
    const { duties, clock, store } = (this.#deps = dependencies)
    this.#recoverBy = duties.add({ name: 'take up executions', run: () => this.#recover() })
    this.#ringBy = addAlarm(duties, clock, {
      list: (offset, limit) => store.sleepers(offset, limit, this.#among()),
      wake: (rootId) => this.#use(rootId, (owner) => owner.apply({ type: 'tick' })),
    })
  }

  /** Counts the executions with work in memory. One that only waits is not among them. */
  get running(): number {
    return this.#leases.size
  }

  /** Takes up what the last process left, in the background: everything, or with `only` those alone. */
  resume(only?: string[]): void {
    if (only) this.#only = new Set([...(this.#only ?? []), ...only])
    this.#lookAgainIn(0)
  }

  async start({ executionId, setup, program, inputs, stash, idempotency }: Launch): Promise<Started | undefined> {
    const { limits, isTraced } = this.#deps
    if (!setup.queue && this.running >= limits.runningExecutions) throw tooManyRunning(limits)
    const state = initialState(program, limits, setup)
    const owner = new Owner(
      { rootId: executionId, state, reporter: new Reporter(isTraced), idempotency },
      this.#deps,
      this,
    )
    const begin = (_owner: Owner, lease: Lease): Started => {
      const stopped = new Promise<Snapshot | undefined>((resolve) => (lease.tellStarter = resolve))
      owner.apply({ type: 'start', executionId, inputs, bytes: stash.bytes }, stash)
      return { executionId, stopped }
    }
    try {
      return await this.#use(executionId, begin, owner)
    } catch (error) {
      if (error instanceof WriteConflict) return undefined
      throw error
    }
  }

  async send(rootId: string, request: Request, stash?: Stash): Promise<void> {
    const refusal = await this.#use(rootId, (owner) => owner.take(request, stash))
    if (refusal) throw new ServiceError(refusal.code, refusal.message)
  }

  watch(rootId: string, listener: (notice: Notice) => void): () => void {
    this.#notices.on(rootId, listener)
    return () => this.#notices.off(rootId, listener)
  }

  async stop(graceMs: number): Promise<void> {
    this.isStopping = true
    for (const [rootId, { owner }] of this.#leases) {
      owner?.withdrawUnsent()
      this.#release(rootId)
    }
    const signal = AbortSignal.timeout(graceMs)
    while (this.#leases.size + this.#sentCalls.size > 0 && graceMs > 0 && !signal.aborted) {
      if (this.#sentCalls.size === 0) await once(this.#lifecycle, 'released', { signal }).catch(() => {})
      else await sleep(LAST_TRIES_EVERY_MS).then(() => this.#takeUp([...this.#sentCalls.keys()]).catch(() => {}))
    }
    for (const [, { owner }] of this.#leases) {
      await owner?.committed.catch(() => {})
      owner?.discard(stopping())
    }
    for (const rootId of this.#sentCalls.keys()) this.#forgetCalls(rootId)
  }

  notify(rootId: string, notice: Notice): void {
    this.#notices.emit(rootId, notice)
  }

  committed(owner: Owner, commit: Commit): void {
    const { sequence, events, bodies, wakeAt, summary } = commit
    if (summary.status !== 'running')
      this.#leases.get(owner.rootId)?.tellStarter?.({
        state: owner.state,
        committedEvents: sequence + events.length,
        read: this.#deps.values.readerWith(owner.rootId, (key) => bodies.get(key)).read,
      })
    this.notify(owner.rootId, { type: 'committed', sequence, events })
    this.#deps.report(commit)
    if (wakeAt !== undefined) this.#ringBy(wakeAt)
    logEnd(summary, this.#deps.logger)
    this.#release(owner.rootId)
  }

  discarded(owner: Owner, cause: unknown, sentCalls?: Invocation[]): void {
    const { rootId } = owner
    this.#leases.get(rootId)?.tellStarter?.()
    if (sentCalls) this.#sentCalls.set(rootId, sentCalls)
    if (this.#leases.get(rootId)?.owner === owner) this.#leases.delete(rootId)
    this.#lifecycle.emit('released')
    if (cause instanceof WriteConflict || this.isStopping) return
    this.#deps.logger.error({ err: cause, executionId: rootId }, 'An execution is set back to what is on disk')
    // The commit may have reached the disk all the same.
    this.notify(rootId, { type: 'unsure' })
    this.#lookAgainIn(RETRY_DELAY_MS)
  }

  #lookAgainIn(delayMs: number): void {
    const time = this.#deps.clock.now() + delayMs
    this.#recoverBy(time)
    this.#ringBy(time)
  }

  #use<Result>(rootId: string, use: Use<Result>, fresh?: Owner): Promise<Result> {
    return this.isStopping ? Promise.reject(stopping()) : this.#lease(rootId, use, fresh)
  }

  /** Resolves once all that `use` did, or saw, is on disk. */
  async #lease<Result>(rootId: string, use: Use<Result>, fresh?: Owner): Promise<Result> {
    this.#only?.add(rootId)
    const lease = this.#leases.get(rootId) ?? {
      loading: fresh ? Promise.resolve(fresh) : this.#load(rootId),
      users: 0,
      isFirst: fresh !== undefined,
    }
    this.#leases.set(rootId, lease)
    lease.users++
    try {
      const owner = await lease.loading
      if (!lease.owner) {
        const sentCalls = this.#sentCalls.get(rootId)
        this.#sentCalls.delete(rootId)
        ;(lease.owner = owner).resume(sentCalls)
      }
      const result = use(owner, lease)
      await owner.committed
      return result
    } finally {
      lease.users--
      this.#release(rootId)
    }
  }

  async #load(rootId: string): Promise<Owner> {
    const resting = this.#resting.get(rootId)
    this.#resting.delete(rootId)
    if (resting) return resting
    const reporter = new Reporter(this.#deps.isTraced)
    return new Owner(
      { rootId, state: await this.#deps.replayer.replay(rootId, reporter.see), reporter },
      this.#deps,
      this,
    )
  }

  #among(): string[] | undefined {
    return this.#only && [...this.#only]
  }

  #release(rootId: string): void {
    const { owner, users, isFirst, tellStarter } = this.#leases.get(rootId) ?? {}
    if (users !== 0 || owner?.isAtRest === false) return
    this.#leases.delete(rootId)
    tellStarter?.()
    if (owner && !owner.state.scopes[ROOT]?.end && (!isFirst || isWorthKeeping(owner.state.counts.events)))
      this.#resting.set(rootId, owner, bytesOfState(owner.state))
    this.#lifecycle.emit('released')
  }

  #forgetCalls(rootId: string): void {
    for (const call of this.#sentCalls.get(rootId) ?? []) call.cancel()
    this.#sentCalls.delete(rootId)
  }

  async #recover(): Promise<void> {
    const busyIds = await this.#deps.store.busyIds(this.#among())
    await this.#takeUp([...new Set([...this.#sentCalls.keys(), ...busyIds])].filter((id) => !this.#leases.has(id)))
  }

  /** Loading an owner is all it takes: one that finds commands in its log resumes them. */
  async #takeUp(rootIds: string[]): Promise<void> {
    const failures: unknown[] = []
    const takeUp = (rootId: string): Promise<unknown> =>
      this.#lease(rootId, () => {}).catch((error: unknown) =>
        // An execution whose first commit failed is not found.
        error instanceof ServiceError && error.code === 'NOT_FOUND' ? this.#forgetCalls(rootId) : failures.push(error),
      )
    for (let start = 0; start < rootIds.length; start += RECOVERED_AT_ONCE) {
      const some = rootIds.slice(start, start + RECOVERED_AT_ONCE)
      await Promise.all(some.filter((rootId) => !this.isStopping || this.#sentCalls.has(rootId)).map(takeUp))
      await nextTurn()
    }
    if (failures.length > 0) throw failures[0]
  }
}
