import type { Catalog } from '../definitions/catalog.js'
import type { Clock } from '../kernel/clock.js'
import { ServiceError } from '../kernel/errors.js'
import { own } from '../kernel/json.js'
import type { Call, Privilege, Chunk } from '../kernel/operation.js'
import { type Page, type PageQuery, paginate, paginateByPosition } from '../kernel/paging.js'
import { noSuchStep } from '../workflows/plan.js'
import { workflowMentions } from '../workflows/mentions.js'
import { takeWhenStopped } from './awaiting.js'
import { rootIdOf } from './core/ids.js'
import { flowOf, resultOf, ROOT, runAt, scopeAt, statusOf, stepAt } from './core/state.js'
import type { Started } from './driver.js'
import { streamEvents } from './event-stream.js'
import { withFilesAbridged } from './reading/abridged-files.js'
import { describeAttempt } from './reading/attempts.js'
import { describeExecution } from './reading/execution.js'
import { describeItem, type ItemFilter } from './reading/items.js'
import type { Period } from './reading/overview.js'
import { describeGraph } from './reading/structure.js'
import { asOf, summarize } from './reading/summary.js'
import type { Readings } from './readings.js'
import type { Attempt } from './attempt-schema.js'
import type { Overview, WorkflowMetrics } from './metrics-schema.js'
import type { Execution, ExecutionEvent, ExecutionGraph, ExecutionSummary, LoopItem } from './schema.js'
import { type Criteria, needsScan } from './search/criteria.js'
import { type ExecutionSearch, MOST_COUNTED } from './search/service.js'
import type { Take, View } from './shared-reading.js'
import type { ExecutionStore } from './store.js'
import type { Values } from './values.js'

/** Proxies tend to give up on a silent request at 60 s. */
const LONGEST_WAIT_MS = 55_000

interface Dependencies {
  readings: Readings
  store: ExecutionStore
  search: ExecutionSearch
  values: Values
  catalog: Catalog
  clock: Clock
}

interface Listing<Entry, Row> {
  listIn: (view: View) => readonly Entry[] | undefined
  describe: (entry: Entry, view: View) => Row | Promise<Row>
}

/** Everything that shows an execution. It shows only what is committed. */
export class ExecutionReader {
  readonly #deps: Dependencies

  constructor(dependencies: Dependencies) {
    this.#deps = dependencies
  }

  /** Holds the reply for up to `waitMs`, while the status is `running`. A call that `wantsMinimal` gets the summary. */
  async get(executionId: string, call: Call, waitMs = 0): Promise<Execution | ExecutionSummary> {
    const stored = call.wantsMinimal ? await this.#deps.store.summaryOf(executionId) : undefined
    if (stored && (waitMs === 0 || stored.status !== 'running')) return asOf(this.#deps.clock.now(), stored)
    const execution = await this.#readAtRest(executionId, call, waitMs, (view) => this.#describe(view, call))
    const forks = execution.endTime && !call.wantsMinimal ? await this.#deps.store.forkIdsOf(executionId) : []
    return forks.length > 0 ? { ...execution, forks } : execution
  }

  /** Resolves when the status is no longer `running`, or after `waitMs`. */
  waitFor(executionId: string, call: Call, waitMs: number): Promise<void> {
    return this.#readAtRest(executionId, call, waitMs, () => {})
  }

  async getStarted(started: Started, call: Call, askedMs = 0): Promise<Execution | ExecutionSummary> {
    const waitMs = Math.min(askedMs, LONGEST_WAIT_MS)
    const deadline = performance.now() + waitMs
    const described = await takeWhenStopped(started, call, waitMs, ({ state, read }) =>
      this.#describe({ state, scope: scopeAt(state, ROOT) }, call, read),
    )
    return described ?? this.get(started.executionId, call, Math.max(Math.ceil(deadline - performance.now()), 0))
  }

  async #readAtRest<Result>(executionId: string, call: Call, waitMs: number, take: Take<Result>): Promise<Result> {
    if (waitMs === 0) return this.#deps.readings.read(executionId, take)
    const follower = this.#deps.readings.follow(executionId)
    let timer: NodeJS.Timeout | undefined
    try {
      for (;;) {
        const rested = await follower.look((view) =>
          follower.isClosed || statusOf(view.state, view.scope) !== 'running' ? { taken: take(view) } : undefined,
        )
        if (rested) return await rested.taken
        if (!timer) follower.closeOn(call.signal)
        timer ??= setTimeout(follower.close, Math.min(waitMs, LONGEST_WAIT_MS))
        await follower.news()
      }
    } finally {
      clearTimeout(timer)
      follower.close()
    }
  }

  #describe(
    { state, scope }: View,
    { baseUrl, wantsMinimal }: Call,
    read = this.#deps.values.readerFor(rootIdOf(scope.executionId)),
  ): Promise<Execution> | ExecutionSummary {
    const now = this.#deps.clock.now()
    return wantsMinimal ? summarize(state, scope, now) : describeExecution(state, scope, { read, baseUrl, now })
  }

  /** A step's result, or without `stepId` the final one. */
  async result(executionId: string, stepId?: string): Promise<{ result: unknown; templateResponse?: unknown }> {
    const refs = await this.#deps.readings.read(executionId, ({ state, scope }) => {
      if (stepId === undefined) return [scope.end?.result ?? null, scope.end?.response ?? null]
      const { positions, plan } = flowOf(state, scope)
      const position = own(positions, stepId)
      if (position === undefined) throw new ServiceError('NOT_FOUND', noSuchStep(stepId, plan.topologicalOrder))
      return [resultOf(stepAt(state, scope, position))]
    })
    const [result, templateResponse] = await this.#deps.values.readerFor(rootIdOf(executionId))(refs)
    return { result, templateResponse: templateResponse ?? undefined }
  }

  async list(
    criteria: Criteria,
    query: PageQuery,
    call: Call,
  ): Promise<{ page: Page<ExecutionSummary>; warnings?: string[] }> {
    const { store, search } = this.#deps
    const page = await paginate<ExecutionSummary, string>(query, {
      keyType: 'string',
      keyOf: (row) => row.executionId,
      read: (window) =>
        needsScan(criteria) ? search.list(criteria, window, call.signal) : store.list(criteria, window),
    })
    const now = this.#deps.clock.now()
    const { total, has_next: hasNext } = page.pagination
    const isRough = criteria.q !== undefined && hasNext && total >= MOST_COUNTED
    return {
      page: { ...page, rows: page.rows.map((row) => asOf(now, row)) },
      warnings: isRough ? [`At least ${total} executions match. A search for a text counts no further.`] : undefined,
    }
  }

  /** An execution belongs to its root's workflow. One that does not exist belongs to none. */
  readonly workflowsOf = async ({ params }: { params: { executionId: string } }): Promise<string[]> => {
    const workflowId = await this.#deps.store.workflowIdOf(rootIdOf(params.executionId))
    return workflowId === undefined ? [] : [workflowId]
  }

  /** What it takes to run again the revision of the workflow, the prompt or the gate that its root was started with. */
  async privilegeToRerun(executionId: string, useLatest = false): Promise<Privilege | undefined> {
    const { readings, catalog } = this.#deps
    const { id, revision, prompt, definition } = await readings.read(executionId, ({ state }) => state.setup.workflow)
    // The workflow made for a drop-in call names only its gate, and a fork keeps it even with `useLatest`.
    const [gate] = definition && !prompt ? workflowMentions(definition) : []
    if (gate) return catalog.privilegeToUse(gate)
    const reference = `${prompt?.id ?? id}@${revision}`
    return useLatest ? undefined : catalog.privilegeToUse({ kind: prompt ? 'prompt' : 'workflow', reference })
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

  graph(executionId: string): Promise<ExecutionGraph> {
    return this.#deps.readings.read(executionId, ({ state, scope }) => describeGraph(state, scope))
  }

  items(executionId: string, { path, status, item, ...query }: PageQuery & ItemFilter): Promise<Page<LoopItem>> {
    const { values, clock } = this.#deps
    return this.#pageOfHistory(executionId, query, {
      listIn: ({ history, state, scope }) => history?.items.of(state, scope, { path, status, item }),
      async describe(found, { state, scope }) {
        const run = runAt(state, found)
        const row = describeItem(state, scope, run, clock.now())
        if (item !== undefined) [row.result] = await values.readerFor(rootIdOf(executionId))([resultOf(run)])
        return row
      },
    })
  }

  async attempts(executionId: string, { path, ...query }: PageQuery & { path?: string }): Promise<Page<Attempt>> {
    const read = this.#deps.values.readerFor(rootIdOf(executionId))
    const page = await this.#pageOfHistory(executionId, query, {
      listIn: ({ history, scope }) => history?.attempts.of(scope, path),
      describe: (record, view) => describeAttempt(record, view, read),
    })
    return { ...page, rows: withFilesAbridged(page.rows) }
  }

  events(executionId: string, query: PageQuery): Promise<Page<ExecutionEvent>> {
    return this.#pageOfHistory(executionId, query, {
      listIn: ({ history }) => history?.eventsOf(executionId),
      describe: (event) => event,
    })
  }

  #pageOfHistory<Entry, Row>(executionId: string, query: PageQuery, listing: Listing<Entry, Row>): Promise<Page<Row>> {
    return paginateByPosition<Row>(query, (start, end) =>
      this.#deps.readings.read(
        executionId,
        async (view) => {
          const list = listing.listIn(view) ?? []
          const total = list.length
          const rows = list.slice(start, end).map(async (entry) => listing.describe(entry, view))
          return { rows: await Promise.all(rows), total }
        },
        { needsHistory: true },
      ),
    )
  }

  /** The events after the sequence `after`, then each new one and the models' text, until the execution ends. */
  stream(executionId: string, after: number, signal: AbortSignal): Promise<AsyncIterable<Chunk>> {
    const follower = this.#deps.readings.follow(executionId, { needsHistory: true })
    follower.closeOn(signal)
    return streamEvents(follower, after, this.#deps.clock)
  }
}
