import type { Catalog } from '../definitions/catalog.js'
import { type Clock, isoTime } from '../kernel/clock.js'
import { ServiceError } from '../kernel/errors.js'
import { own } from '../kernel/json.js'
import type { Call, Chunk } from '../kernel/operation.js'
import { type Page, type PageQuery, paginate, paginateAll } from '../kernel/paging.js'
import { noSuchStep } from '../workflows/plan.js'
import { rootIdOf } from './core/ids.js'
import { flowOf, resultOf, ROOT, type Scope, scopeAt, type State, statusOf, stepAt } from './core/state.js'
import type { Driver, Started } from './driver.js'
import { Follower } from './follower.js'
import { type AttemptRecord, AttemptView, describeAttempt } from './reading/attempts.js'
import { EventView } from './reading/events.js'
import { describeExecution } from './reading/execution.js'
import type { Period } from './reading/overview.js'
import { describeGraph, describeItem, itemsOf } from './reading/structure.js'
import type { Replayer } from './replay.js'
import type {
  Attempt,
  Execution,
  ExecutionEvent,
  ExecutionGraph,
  ExecutionSummary,
  LoopItem,
  Overview,
  WorkflowMetrics,
} from './schema.js'
import type { ExecutionFilter, ExecutionStore } from './store.js'
import type { Values } from './values.js'

/** Proxies tend to give up on a silent request at 60 s. */
const LONGEST_WAIT_MS = 55_000

interface Dependencies {
  driver: Driver
  replayer: Replayer
  store: ExecutionStore
  values: Values
  catalog: Catalog
  clock: Clock
}

/** Everything that shows an execution. It reads committed rows only. */
export class ExecutionReader {
  readonly #deps: Dependencies

  constructor(dependencies: Dependencies) {
    this.#deps = dependencies
  }

  /** Holds the reply for up to `waitMs`, while the status is `running`. */
  async get(executionId: string, call: Call, waitMs = 0): Promise<Execution> {
    const { driver, replayer } = this.#deps
    const follower = new Follower(executionId, driver, replayer)
    let timer: NodeJS.Timeout | undefined
    try {
      const { state, scope } = await follower.replay()
      if (waitMs > 0 && statusOf(state, scope) === 'running' && !call.signal.aborted) {
        timer = setTimeout(follower.close, Math.min(waitMs, LONGEST_WAIT_MS))
        call.signal.addEventListener('abort', follower.close)
        while (statusOf(state, scope) === 'running') {
          if (!(await follower.next(state))) break
        }
      }
      return await this.#describe(state, scope, call)
    } finally {
      clearTimeout(timer)
      follower.close()
    }
  }

  getStarted({ executionId, ended }: Started, call: Call, waitMs?: number): Promise<Execution> {
    return ended ? this.#describe(ended, scopeAt(ended, ROOT), call) : this.get(executionId, call, waitMs)
  }

  #describe(state: State, scope: Scope, { baseUrl }: Call): Promise<Execution> {
    const { values, clock } = this.#deps
    return describeExecution(state, scope, {
      read: values.readerFor(rootIdOf(scope.executionId)),
      baseUrl,
      now: clock.now(),
    })
  }

  /** A step's result, or without `stepId` the final one. */
  async result(executionId: string, stepId?: string): Promise<{ result: unknown; templateResponse?: unknown }> {
    const { state, scope } = await this.#deps.replayer.find(executionId)
    const { positions, plan } = flowOf(state, scope)
    const position = stepId === undefined ? undefined : own(positions, stepId)
    if (stepId !== undefined && position === undefined)
      throw new ServiceError('NOT_FOUND', noSuchStep(stepId, plan.topologicalOrder))
    const refs =
      position === undefined
        ? [scope.end?.result ?? null, scope.end?.response ?? null]
        : [resultOf(stepAt(state, scope, position))]
    const [result, templateResponse] = await this.#deps.values.readerFor(rootIdOf(executionId))(refs)
    return { result, templateResponse: templateResponse ?? undefined }
  }

  async list(filter: ExecutionFilter, query: PageQuery): Promise<Page<ExecutionSummary>> {
    const page = await paginate<ExecutionSummary, string>(query, {
      keyType: 'string',
      keyOf: (row) => row.executionId,
      read: (window) => this.#deps.store.list(filter, window),
    })
    const now = isoTime(this.#deps.clock.now())
    for (const row of page.rows)
      if (row.estimatedCompletion && row.estimatedCompletion < now) row.estimatedCompletion = now
    return page
  }

  /** An execution belongs to its root's workflow. One that does not exist belongs to none. */
  readonly workflowsOf = async ({ params }: { params: { executionId: string } }): Promise<string[]> => {
    const workflowId = await this.#deps.store.workflowIdOf(rootIdOf(params.executionId))
    return workflowId === undefined ? [] : [workflowId]
  }

  /** A deleted workflow's executions stay, and so do its metrics. An id that has neither is not found. */
  async metrics(workflowId: string): Promise<WorkflowMetrics> {
    const metrics = await this.#deps.store.metrics(workflowId)
    if (metrics.executions === 0) await this.#deps.catalog.open('workflow', workflowId)
    return metrics
  }

  overview(period: Period): Promise<Overview> {
    return this.#deps.store.overview(period, this.#deps.clock.now())
  }

  async graph(executionId: string): Promise<ExecutionGraph> {
    const { state, scope } = await this.#deps.replayer.find(executionId)
    return describeGraph(state, scope)
  }

  async items(executionId: string, { path, ...query }: PageQuery & { path?: string }): Promise<Page<LoopItem>> {
    const { state, scope } = await this.#deps.replayer.find(executionId)
    const { rows, pagination } = await paginateAll(query, itemsOf(state, scope, path))
    return { rows: rows.map((item) => describeItem(state, scope, item, this.#deps.clock.now())), pagination }
  }

  async attempts(executionId: string, { path, ...query }: PageQuery & { path?: string }): Promise<Page<Attempt>> {
    const { rows, pagination } = await paginate<AttemptRecord, number>(query, {
      keyType: 'number',
      keyOf: (record) => record.number,
      read: async (window) => {
        const view = new AttemptView(executionId, window, path)
        await this.#deps.replayer.find(executionId, (state, event) => view.see(state, event))
        return { rows: view.records, total: view.total }
      },
    })
    const read = this.#deps.values.readerFor(rootIdOf(executionId))
    return { rows: await Promise.all(rows.map((record) => describeAttempt(record, read))), pagination }
  }

  events(executionId: string, query: PageQuery): Promise<Page<ExecutionEvent>> {
    return paginate<ExecutionEvent, number>(query, {
      keyType: 'number',
      keyOf: (event) => event.sequence ?? 0,
      read: async ({ after = 0, offset, limit }) => {
        const view = new EventView(executionId)
        const slice = { rows: [] as ExecutionEvent[], total: 0 }
        await this.#deps.replayer.find(executionId, (state, event) => {
          const shown = view.see(state, event)
          if (!shown) return
          slice.total++
          if (slice.total > after + offset && slice.rows.length < limit) slice.rows.push(shown)
        })
        return slice
      },
    })
  }

  /** The events after the sequence `after`, then each new one and the models' text, until the execution ends. */
  async stream(executionId: string, after: number, signal: AbortSignal): Promise<AsyncIterable<Chunk>> {
    const { driver, replayer, clock } = this.#deps
    const view = new EventView(executionId)
    const chunks: Chunk[] = []
    const follower = new Follower(executionId, driver, replayer, (state, event) => {
      const data = view.see(state, event)
      if (data?.sequence !== undefined && data.sequence > after)
        chunks.push({ id: String(data.sequence), data, isFinal: view.hasEnded })
    })
    signal.addEventListener('abort', follower.close)
    if (signal.aborted) follower.close()
    // Here, and not in the stream, so that an unknown id is still a 404.
    const { state } = await follower.replay().catch((error: unknown) => {
      follower.close()
      throw error
    })

    return (async function* () {
      try {
        yield* chunks.splice(0)
        while (!view.hasEnded) {
          const notice = await follower.next(state)
          if (!notice) return
          const data = notice.type === 'delta' && view.delta(state, notice.path, notice.text, clock.now())
          if (data) chunks.push({ data, isFinal: false })
          yield* chunks.splice(0)
        }
      } finally {
        follower.close()
      }
    })()
  }
}
