import { EventEmitter, once } from 'node:events'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { LRUCache } from 'lru-cache'
import { ServiceError, stopping } from '../../kernel/errors.js'
import type { Commit } from '../commit.js'
import type { Request } from '../core/inputs.js'
import { refusalOf } from '../core/requests.js'
import { initialState, ROOT } from '../core/state.js'
import {
  type DriverDependencies,
  type Launch,
  logEnd,
  type Notice,
  type RunningDriver,
  type Started,
  tooManyRunning,
} from '../driver.js'
import { Reporter } from '../reporter.js'
import type { Stash } from '../values.js'
import { Alarm, RETRY_DELAY_MS } from './alarm.js'
import { type Keeper, Outrun, Owner } from './owner.js'

const RECOVERED_AT_ONCE = 50

/** An owner that is loading, in use by a request, or has work in memory. */
interface Lease {
  loading: Promise<Owner>
  owner?: Owner
  users: number
}

/** Runs executions in this process, on the database that it alone has open. */
export class EmbeddedDriver implements RunningDriver, Keeper {
  isStopping = false
  readonly #deps: DriverDependencies
  readonly #alarm: Alarm
  readonly #leases = new Map<string, Lease>()
  /** Spares a replay for each answer or timer of a long execution. Sized in events. */
  readonly #resting = new LRUCache<string, Owner>({
    max: 256,
    maxSize: 600_000,
    sizeCalculation: ({ state }) => state.counts.events,
  })
  readonly #notices = new EventEmitter().setMaxListeners(0)
  readonly #lifecycle = new EventEmitter()
  /** When set, executions that this process has not been asked about are left as they are. */
  #only?: Set<string>
  #cancelRecovery?: () => void

  constructor(dependencies: DriverDependencies) {
    this.#deps = dependencies
    const sleepers = (offset: number, limit: number) => dependencies.store.sleepers(offset, limit, this.#among())
    this.#alarm = new Alarm({ sleepers }, dependencies.clock, (rootId) =>
      this.#use(rootId, (owner) => owner.apply({ type: 'tick' })),
    )
  }

  /** Those with work in memory. One that only waits is not among them. */
  get running(): number {
    return this.#leases.size
  }

  /** Takes up what the last process left, in the background: everything, or with `only` those alone. */
  resume(only?: string[]): void {
    if (only) this.#only = new Set([...(this.#only ?? []), ...only])
    this.#recoverAt(this.#deps.clock.now())
    this.#alarm.setFor(this.#deps.clock.now())
  }

  async start({ executionId, setup, program, inputs, stash, idempotency }: Launch): Promise<Started | undefined> {
    const { limits, isTraced } = this.#deps
    if (this.running >= limits.runningExecutions) throw tooManyRunning(limits)
    const state = initialState(program, limits, setup)
    const owner = new Owner(
      { rootId: executionId, state, reporter: new Reporter(isTraced), idempotency },
      this.#deps,
      this,
    )
    try {
      await this.#use(
        executionId,
        () => owner.apply({ type: 'start', executionId, inputs, bytes: stash.bytes }, stash),
        owner,
      )
      return { executionId, ended: owner.isAtRest && state.scopes[ROOT]?.end ? state : undefined }
    } catch (error) {
      if (error instanceof Outrun) return undefined
      throw error
    }
  }

  async send(rootId: string, request: Request, stash?: Stash): Promise<void> {
    const refusal = await this.#use(rootId, (owner) => {
      // An answer that comes after its task has expired is late, even if the alarm has not rung yet.
      owner.apply({ type: 'tick' })
      const found = refusalOf(owner.state, request)
      if (!found) owner.apply(request, stash)
      return found
    })
    if (refusal) throw new ServiceError(refusal.code, refusal.message)
  }

  watch(rootId: string, listener: (notice: Notice) => void): () => void {
    this.#notices.on(rootId, listener)
    return () => this.#notices.off(rootId, listener)
  }

  /** Starts no more commands, and gives those in flight `graceMs`. What is cut off then is taken up at the next start. */
  async stop(graceMs: number): Promise<void> {
    this.isStopping = true
    this.#cancelRecovery?.()
    await this.#alarm.stop()
    const signal = AbortSignal.timeout(graceMs)
    while (this.#leases.size > 0 && graceMs > 0 && !signal.aborted)
      await once(this.#lifecycle, 'released', { signal }).catch(() => {})
    for (const { owner } of this.#leases.values()) {
      await owner?.committed.catch(() => {})
      owner?.discard(stopping())
    }
  }

  notify(rootId: string, notice: Notice): void {
    this.#notices.emit(rootId, notice)
  }

  committed(owner: Owner, commit: Commit): void {
    const { sequence, events, wakeAt, summary } = commit
    this.notify(owner.rootId, { type: 'committed', sequence, events })
    this.#deps.report(commit)
    if (wakeAt !== undefined) this.#alarm.setFor(wakeAt)
    logEnd(summary, this.#deps.logger)
    this.#release(owner.rootId)
  }

  discarded(owner: Owner, cause: unknown): void {
    const { rootId } = owner
    if (this.#leases.get(rootId)?.owner === owner) this.#leases.delete(rootId)
    this.#lifecycle.emit('released')
    if (cause instanceof Outrun || this.isStopping) return
    this.#deps.logger.error({ err: cause, executionId: rootId }, 'An execution is set back to what is on disk')
    // The commit may have reached the disk all the same.
    this.notify(rootId, { type: 'unsure' })
    this.#recoverAt(this.#deps.clock.now() + RETRY_DELAY_MS)
    this.#alarm.setFor(this.#deps.clock.now() + RETRY_DELAY_MS)
  }

  /** Resolves once all that `use` did, or saw, is on disk. */
  async #use<Result>(rootId: string, use: (owner: Owner) => Result, fresh?: Owner): Promise<Result> {
    if (this.isStopping) throw stopping()
    this.#only?.add(rootId)
    const lease = this.#leases.get(rootId) ?? { loading: fresh ? Promise.resolve(fresh) : this.#load(rootId), users: 0 }
    this.#leases.set(rootId, lease)
    lease.users++
    try {
      const owner = await lease.loading
      const wasJustLoaded = !lease.owner
      lease.owner = owner
      if (wasJustLoaded && owner.state.errands > 0) owner.apply({ type: 'recover' })
      const result = use(owner)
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
    const { owner, users } = this.#leases.get(rootId) ?? {}
    if (users !== 0 || owner?.isAtRest === false) return
    this.#leases.delete(rootId)
    if (owner && !owner.state.scopes[ROOT]?.end) this.#resting.set(rootId, owner)
    this.#lifecycle.emit('released')
  }

  #recoverAt(time: number): void {
    if (this.isStopping) return
    this.#cancelRecovery ??= this.#deps.clock.at(time, () => {
      this.#cancelRecovery = undefined
      this.#recover().catch((error: unknown) => {
        if (!this.isStopping) this.#deps.logger.error({ err: error }, 'Executions could not be taken up')
        this.#recoverAt(this.#deps.clock.now() + RETRY_DELAY_MS)
      })
    })
  }

  /** Loading an owner is all it takes: one that finds errands in its log orders them again. */
  async #recover(): Promise<void> {
    const orphans = (await this.#deps.store.busyIds(this.#among())).filter((rootId) => !this.#leases.has(rootId))
    const failures: unknown[] = []
    for (let start = 0; start < orphans.length; start += RECOVERED_AT_ONCE) {
      const some = orphans.slice(start, start + RECOVERED_AT_ONCE)
      await Promise.all(
        some.map((rootId) => this.#use(rootId, () => {}).catch((error: unknown) => failures.push(error))),
      )
      await nextTurn()
    }
    if (failures.length > 0) throw failures[0]
  }
}
