import { EventEmitter } from 'node:events'
import { WithStartWorkflowOperation, WorkflowNotFoundError } from '@temporalio/client'
import pLimit from 'p-limit'
import type { TemporalSettings } from '../../configuration/schema.js'
import type { Bus } from '../../db/bus.js'
import type { Database } from '../../db/database.js'
import { waitAtMost } from '../../kernel/clock.js'
import { ServiceError } from '../../kernel/errors.js'
import { newId } from '../../kernel/ids.js'
import type { Request } from '../core/inputs.js'
import {
  type DriverDependencies,
  type Launch,
  type Notice,
  type RunningDriver,
  type Started,
  tooManyRunning,
} from '../driver.js'
import { noSuchExecution } from '../replay.js'
import type { Stash } from '../values.js'
import { createActivities } from './activities.js'
import { connect, type TemporalConnection } from './connect.js'
import {
  type Beginning,
  type CallEnd,
  type MessageBatch,
  type Message,
  MESSAGES_UPDATE,
  type Refusals,
  WORKFLOW_TYPE,
} from './contract.js'
import { Mailbox } from './mailbox.js'
import { PayloadStore } from './payload-store.js'
import { LogWriter } from './log-writer.js'
import type { ReplicaDependencies } from './replica.js'
import { salvageAnswers } from './salvage.js'
import { Sweeper } from './sweeper.js'

const SWEEP_EVERY_MS = 2000
const CLEAN_UP_EVERY_MS = 3_600_000
const CHECK_EVERY_MS = 2000
const CHECK_WITHIN_MS = 5000
const STARTED_AT_ONCE = 16
const START_WITHIN_MS = 2000
const ANSWER_WITHIN_MS = 15_000
const READ_HISTORY_WITHIN_MS = 30_000
const REPORT_CUT_CALLS_MS = 1000

interface Dependencies extends DriverDependencies {
  settings: TemporalSettings
  db: Database
  bus: Bus
  temporalChecked: (isReached: boolean) => void
}

/** Hands executions to Temporal, and runs a worker for them. Any instance can do either for any execution. */
export class TemporalDriver implements RunningDriver {
  readonly #deps: Dependencies & ReplicaDependencies
  readonly #logWriter: LogWriter
  readonly #sweeper: Sweeper
  readonly #payloads: PayloadStore
  readonly #mailbox = new Mailbox((rootId, messages) => this.#deliver(rootId, messages))
  /** Emits `notice` on every instance. */
  readonly #shared = new EventEmitter()
  /** Emits the notices of each root, under its id. */
  readonly #watchers = new EventEmitter().setMaxListeners(0)
  readonly #stopping = new AbortController()
  readonly #graceOver = new AbortController()
  /** The open calls to Temporal. `stop` waits for them, since a retry on a closed connection ends the process. */
  readonly #calls = new Set<Promise<unknown>>()
  #connection?: TemporalConnection
  #working?: Promise<unknown>

  constructor(dependencies: Dependencies) {
    this.#deps = { ...dependencies, notify: this.#notify, graceOver: this.#graceOver.signal }
    this.#logWriter = new LogWriter(this.#deps)
    this.#sweeper = new Sweeper(dependencies.store)
    this.#payloads = new PayloadStore(dependencies.db, (workflowId) => void this.#abandon(workflowId))
    this.#shared.on('notice', (rootId: string, notice: Notice) => this.#watchers.emit(rootId, notice))
    dependencies.bus.share('executions', this.#shared, ['notice'])
  }

  get running(): number {
    return this.#sweeper.busy
  }

  async connect(): Promise<void> {
    const { settings, logger } = this.#deps
    const activities = createActivities(this.#deps, {
      logWriter: this.#logWriter,
      post: this.#mailbox.post,
      stopping: this.#stopping.signal,
    })
    this.#connection = await connect(settings, {
      activities,
      dataConverter: { payloadCodecs: [this.#payloads] },
      logger,
      stopping: this.#stopping.signal,
    })
  }

  resume(): void {
    if (this.#working) return
    // An instance whose worker has ended would take executions and advance none, so that failure ends the process.
    this.#working = this.#connection?.worker.run()
    const { duties } = this.#deps
    const everywhere = { isOnEveryInstance: true }
    duties.add({ ...everywhere, name: 'check Temporal', everyMs: CHECK_EVERY_MS, run: (stop) => this.#check(stop) })
    duties.add({ ...everywhere, name: 'sweep executions', everyMs: SWEEP_EVERY_MS, run: (stop) => this.#sweep(stop) })
    duties.add({ name: 'remove old payloads', everyMs: CLEAN_UP_EVERY_MS, run: () => this.#payloads.removeOld() })
  }

  /** A start is acknowledged once it is in the log. If Temporal cannot be told now, the sweeper tells it. */
  async start(launch: Launch): Promise<Started | undefined> {
    const { limits } = this.#deps
    const { executionId } = launch
    if (!launch.setup.queue && this.running >= limits.runningExecutions) throw tooManyRunning(limits)
    const sequence = await this.#logWriter.begin(launch)
    if (sequence === undefined) return undefined
    // A queued execution gets its workflow with the request that admits it.
    if (!launch.setup.queue) await this.#startWorkflow({ rootId: executionId, isClean: true, sequence })
    return { executionId }
  }

  async send(rootId: string, request: Request, stash?: Stash): Promise<void> {
    const { store, log } = this.#deps
    if ((await store.workflowIdOf(rootId)) === undefined) throw noSuchExecution(rootId)
    if (stash?.bodies.size) await log.saveBodies({ rootId, bodies: stash.bodies })
    const refusal = await this.#mailbox.post(rootId, request).catch((cause: unknown) => {
      throw new ServiceError(
        'UNAVAILABLE',
        'Temporal did not confirm the request. Read the execution, and try again if need be.',
        { cause },
      )
    })
    if (refusal) throw new ServiceError(refusal.code, refusal.message)
  }

  watch(rootId: string, listener: (notice: Notice) => void): () => void {
    this.#watchers.on(rootId, listener)
    return () => this.#watchers.off(rootId, listener)
  }

  async stop(graceMs: number): Promise<void> {
    this.#stopping.abort()
    const worker = this.#connection?.worker
    // After a start that failed half way: a worker lets go of its threads only at the end of its run.
    this.#working ??= worker?.run()
    if (worker?.getState() === 'RUNNING') worker.shutdown()
    const timer = setTimeout(() => this.#graceOver.abort(), graceMs)
    const finished = Promise.all([this.#working, Promise.allSettled(this.#calls)])
    await waitAtMost(graceMs + REPORT_CUT_CALLS_MS, finished)
    clearTimeout(timer)
    await this.#connection?.close()
  }

  readonly #notify = (rootId: string, notice: Notice): void => void this.#shared.emit('notice', rootId, notice)

  #workflowIdOf(rootId: string): string {
    return `${this.#deps.settings.taskQueue}/${rootId}`
  }

  #optionsFor(beginning: Beginning) {
    return {
      taskQueue: this.#deps.settings.taskQueue,
      workflowId: this.#workflowIdOf(beginning.rootId),
      args: [beginning],
      workflowIdConflictPolicy: 'USE_EXISTING' as const,
      // A dead instance's task is handed to another after this long.
      workflowTaskTimeout: '4s' as const,
    }
  }

  /** Limits a call to Temporal with a deadline, since the client's retries go on past an abort signal. */
  async #within<Result>(timeoutMs: number, call: (connection: TemporalConnection) => Promise<Result>): Promise<Result> {
    const connection = this.#connection as TemporalConnection
    const calling = connection.client.withDeadline(Date.now() + timeoutMs, () => call(connection))
    this.#calls.add(calling)
    return calling.finally(() => this.#calls.delete(calling))
  }

  #deliver(rootId: string, messages: Message[]): Promise<Refusals> {
    const batch: MessageBatch = { id: newId('request'), messages }
    return this.#within(
      ANSWER_WITHIN_MS,
      ({ client }) =>
        client.workflow.executeUpdateWithStart(MESSAGES_UPDATE, {
          args: [batch],
          startWorkflowOperation: new WithStartWorkflowOperation(WORKFLOW_TYPE, this.#optionsFor({ rootId })),
        }) as Promise<Refusals>,
    )
  }

  async #startWorkflow(beginning: Beginning): Promise<void> {
    await this.#within(START_WITHIN_MS, ({ client }) =>
      client.workflow.start(WORKFLOW_TYPE, this.#optionsFor(beginning)),
    ).catch((err: unknown) => this.#startLater(beginning.rootId, err))
  }

  #startLater(rootId: string, err: unknown): void {
    this.#sweeper.askAgain(rootId)
    this.#deps.logger.warn({ err, executionId: rootId }, 'Temporal has not been told of an execution yet')
  }

  /** Starts a workflow for an execution that has none running, with the answers that a failed one has left. */
  async #revive(rootId: string): Promise<void> {
    const last = await this.#within(START_WITHIN_MS, ({ client }) =>
      client.workflow.getHandle(this.#workflowIdOf(rootId)).describe(),
    ).catch((error: unknown) => {
      if (!(error instanceof WorkflowNotFoundError)) throw error
    })
    if (last?.status.name === 'RUNNING') return
    const answers = last?.status.name === 'FAILED' ? await this.#salvage(rootId, last.runId) : undefined
    // A stop cuts the reading short, so the answers are left for the next instance in charge.
    if (!this.#stopping.signal.aborted) await this.#startWorkflow({ rootId, answers })
  }

  /** A history that cannot be read must not hold its execution up, so the calls are then made again. */
  #salvage(rootId: string, runId: string): Promise<CallEnd[]> {
    return this.#within(READ_HISTORY_WITHIN_MS, ({ client }) =>
      salvageAnswers(client.workflow.getHandle(this.#workflowIdOf(rootId), runId), this.#payloads),
    ).catch((err: unknown) => {
      this.#deps.logger.warn({ err, executionId: rootId }, 'The history of a failed workflow could not be read')
      return []
    })
  }

  /** Ends a workflow that can never be replayed, and whose task Temporal would repeat for ever. A sweep starts another. */
  async #abandon(workflowId: string): Promise<void> {
    const executionId = workflowId.slice(workflowId.lastIndexOf('/') + 1)
    try {
      await this.#within(START_WITHIN_MS, ({ client }) =>
        client.workflow.getHandle(workflowId).terminate('A payload in its history is no longer stored.'),
      )
      this.#sweeper.askAgain(executionId)
      this.#deps.logger.warn({ executionId }, 'A workflow has lost a payload, so its execution goes on from the log')
    } catch {
      // The workflow has ended already, or its next task will find the payload missing again.
    }
  }

  /** The worker retries in silence, so nothing else would tell that Temporal is away. */
  async #check(stopping: AbortSignal): Promise<void> {
    const asking = this.#within(CHECK_WITHIN_MS, ({ client }) => client.workflowService.getSystemInfo({}))
    const [{ status }] = await Promise.allSettled([asking])
    if (!stopping.aborted) this.#deps.temporalChecked(status === 'fulfilled')
  }

  /** Every instance counts the busy executions, and the one in charge starts those that have no workflow. */
  async #sweep(stopping: AbortSignal): Promise<void> {
    // A notice is lost if its instance dies just after a commit, or while the database restarts.
    for (const rootId of this.#watchers.eventNames()) this.#watchers.emit(rootId, { type: 'unsure' })
    const candidates = await this.#sweeper.findPossiblyStalled(this.#deps.clock.now())
    if (!this.#deps.bus.isInCharge) return candidates.forEach((rootId) => this.#sweeper.askAgain(rootId))
    const limit = pLimit(STARTED_AT_ONCE)
    const revive = (rootId: string) => this.#revive(rootId).catch((err: unknown) => this.#startLater(rootId, err))
    await Promise.all(candidates.map((rootId) => limit(() => (stopping.aborted ? undefined : revive(rootId)))))
  }
}
