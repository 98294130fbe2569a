// Puts executions in the queue, and begins those that its rows have given a place. It is the same on both drivers.
import { type Clock, waitAtMost } from '../../kernel/clock.js'
import type { Duties, Wake } from '../../kernel/duties.js'
import { ServiceError } from '../../kernel/errors.js'
import { digest } from '../../kernel/ids.js'
import type { RunJob } from '../../kernel/job.js'
import { type JsonObject, toText } from '../../kernel/json.js'
import { type Limits, nameLimit } from '../../kernel/limits.js'
import { type Page, type PageQuery, paginate } from '../../kernel/paging.js'
import { clip } from '../../kernel/wording.js'
import { renderJob } from '../../text/jobs.js'
import { at } from '../../workflows/graph.js'
import type { Program } from '../../workflows/program.js'
import type { Queueing, Setup } from '../core/stored.js'
import { type RunningDriver, tooManyRunning } from '../driver.js'
import type { QueuedExecution } from './schema.js'
import type { QueueStore } from './store.js'

const ADMITTED_AT_ONCE = 100
/** Polling finds the executions that were given a place by an instance which then died. */
const LOOK_EVERY_MS = 2000
/** How soon to try again when `limits.runningExecutions` keeps an execution with a place from beginning. */
const LOOK_FOR_ROOM_MS = 100
/** How long a start waits for its execution to begin, which on a cluster needs Temporal. */
const BEGIN_WITHIN_MS = 2000
const LONGEST_SHOWN_KEY = 200

interface Dependencies {
  store: QueueStore
  driver: Pick<RunningDriver, 'send' | 'running'>
  duties: Duties
  limits: Limits
  clock: Clock
  run: RunJob
}

export class Queue {
  readonly #deps: Dependencies
  readonly #admitBy: Wake
  /** When set, executions that this process has not been asked about are left as they are. */
  #only?: Set<string>

  constructor(dependencies: Dependencies) {
    this.#deps = dependencies
    this.#admitBy = dependencies.duties.add({
      name: 'begin queued executions',
      everyMs: LOOK_EVERY_MS,
      // Whichever instance frees a place begins the next at once. Admitting one twice changes nothing.
      isOnEveryInstance: true,
      run: (stopping) => this.#admitCalled(stopping),
    })
  }

  /** From now on the queue begins only these executions, and those that this process starts. */
  keepTo(executionIds: string[]): void {
    this.#only = new Set([...(this.#only ?? []), ...executionIds])
    this.wake()
  }

  /** Begins the executions that a commit has just given a place. */
  readonly wake = (): void => this.#admitBy(this.#deps.clock.now())

  /** The queue that a new execution joins, if any. Refuses one for which there is no room to wait, or to run. */
  async placeFor(
    program: Program,
    inputs: JsonObject,
    { trigger }: Pick<Setup, 'trigger'>,
  ): Promise<Queueing | undefined> {
    const { store, limits } = this.#deps
    const { id: workflowId, concurrency } = at(program.flows, 0)
    const isHeld = trigger !== undefined && (await store.isHeld({ workflowId, trigger }))
    if (!concurrency && !isHeld) return undefined
    const key = await this.keyOf(program, inputs)
    const queue = {
      lane: digest(JSON.stringify([workflowId, concurrency ? (key ?? null) : { trigger: trigger?.id }])).slice(0, 32),
      key: key && clip(key, LONGEST_SHOWN_KEY),
      limit: concurrency?.limit,
    }
    // An execution that waits takes no memory, so only one whose place is free needs room to run.
    if (this.#room === 0 && !(await store.wouldWait(queue, isHeld))) throw tooManyRunning(limits)
    if ((await store.countInLine()) < limits.queuedExecutions || !(await store.wouldWait(queue, isHeld))) return queue
    throw new ServiceError(
      'UNAVAILABLE',
      `As many executions are queued as ${nameLimit(limits, 'queuedExecutions')} allows. Try again later.`,
    )
  }

  /** Begins a new execution if its place was free, so that the reply to its start does not call it queued. */
  async admitIfCalled(executionId: string): Promise<void> {
    this.#only?.add(executionId)
    // The execution is on disk, so a failure here must not fail its start. The duty tries again.
    const admitting = this.#deps.store
      .called(1, [executionId])
      .then(([called]) => called && (this.#room > 0 ? this.#admit(called) : this.wake()))
      .catch(this.wake)
    await waitAtMost(BEGIN_WITHIN_MS, admitting)
  }

  list(workflowIds: string[] | undefined, query: PageQuery): Promise<Page<QueuedExecution>> {
    return paginate<QueuedExecution, string>(query, {
      keyType: 'string',
      keyOf: (row) => row.executionId,
      read: async (window) => {
        const { rows, total } = await this.#deps.store.list(workflowIds, window)
        const described = rows.map(({ isHeld, summary }) => {
          const { executionId, workflowId, startTime, labels, concurrencyKey, trigger } = summary
          const waitingFor = isHeld ? ('trigger' as const) : ('place' as const)
          return { executionId, workflowId, startTime, labels, concurrencyKey, trigger, waitingFor }
        })
        return { rows: described, total }
      },
    })
  }

  /** Renders the workflow's `concurrency.key`, if it has one. */
  async keyOf(program: Program, inputs: JsonObject): Promise<string | undefined> {
    const template = at(program.flows, 0).concurrency?.key
    if (template === undefined) return undefined
    const variables = { ...inputs, inputs, input_data: inputs }
    const key = await this.#deps.run(renderJob, { template, variables }).catch((error: unknown) => {
      if (error instanceof Error) error.message = `The workflow's \`concurrency.key\` cannot be made. ${error.message}`
      throw error
    })
    return toText(key)
  }

  /** How many more executions may run now. */
  get #room(): number {
    return Math.max(this.#deps.limits.runningExecutions - this.#deps.driver.running, 0)
  }

  async #admit(executionId: string): Promise<void> {
    await this.#deps.driver.send(executionId, { type: 'admit' }).catch((error: unknown) => {
      // It was cancelled meanwhile, and perhaps erased.
      if (!(error instanceof ServiceError && ['INVALID_OPERATION', 'NOT_FOUND'].includes(error.code))) throw error
    })
  }

  async #admitCalled(stopping: AbortSignal): Promise<void> {
    const { store, clock } = this.#deps
    // One that cannot be begun keeps its place, and is stepped over so that it holds up no other key.
    const failures = new Map<string, unknown>()
    while (!stopping.aborted && this.#only?.size !== 0) {
      const called = await store.called(ADMITTED_AT_ONCE + failures.size, this.#only && [...this.#only])
      const untried = called.filter((id) => !failures.has(id))
      if (untried.length === 0) break
      // A trigger that is resumed may let far more go than fit in memory.
      const admitted = untried.slice(0, this.#room)
      if (admitted.length === 0) {
        this.#admitBy(clock.now() + LOOK_FOR_ROOM_MS)
        break
      }
      await Promise.all(admitted.map((id) => this.#admit(id).catch((error: unknown) => failures.set(id, error))))
    }
    for (const failure of failures.values()) throw failure
  }
}
