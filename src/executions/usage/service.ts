import { own } from '../../kernel/json.js'
import type { Call } from '../../kernel/operation.js'
import { type Page, paginateByPosition } from '../../kernel/paging.js'
import type { Usage } from '../../kernel/shapes.js'
import { plural } from '../../kernel/wording.js'
import { roundCost } from '../../models/usage.js'
import type { UsageByModel } from '../core/state.js'
import { type Criteria, criteriaOf } from '../search/criteria.js'
import { labelsIn, startDayIn, usageIn } from '../search/excerpts.js'
import type { ExecutionSearch } from '../search/service.js'
import type { UsageQuery, UsageRow } from './schema.js'
import type { UsageBackfill } from './backfill.js'

/** No model has this name, since it lacks a provider. */
const UNKNOWN_MODEL = 'unknown'
/** How long a request may spend on finding the models of old executions. */
const SPLIT_UNTIL_MS = 1400
const SORTED_AT_ONCE = 5000

type Sums = Map<string | null, UsageRow>
type Order = (a: UsageRow, b: UsageRow) => number

const byKey: Order = ({ key: a }, { key: b }) => (a !== null && (b === null || a < b) ? -1 : 1)
const largestFirst: Order = (a, b) =>
  b.cost - a.cost || b.inputTokens + b.outputTokens - a.inputTokens - a.outputTokens || byKey(a, b)

function add(sums: Sums, key: string | null, { inputTokens, outputTokens, cost }: Usage): void {
  const sum = sums.get(key)
  if (!sum) return void sums.set(key, { key, inputTokens, outputTokens, cost })
  sum.inputTokens += inputTokens
  sum.outputTokens += outputTokens
  sum.cost += cost
}

function addModels(sums: Sums, split: UsageByModel | undefined, total: () => Usage): void {
  if (!split?.length) add(sums, UNKNOWN_MODEL, total())
  else for (const [model, usage] of split) add(sums, model, usage)
}

function keyOf({ workflowId, summary }: { workflowId: string; summary: string }, groupBy: string): string | null {
  if (groupBy === 'workflow') return workflowId
  return groupBy === 'day' ? startDayIn(summary) : (own(labelsIn(summary), groupBy.slice('label:'.length)) ?? null)
}

/** Sums what the stored executions have used. It keeps no totals, so whatever is erased is gone from them. */
export class UsageService {
  readonly #search: ExecutionSearch
  readonly #backfill: UsageBackfill

  constructor(search: ExecutionSearch, backfill: UsageBackfill) {
    this.#search = search
    this.#backfill = backfill
  }

  async list(query: UsageQuery, { actor, signal }: Call): Promise<{ page: Page<UsageRow>; warnings?: string[] }> {
    const { groupBy = 'model' } = query
    const criteria = { ...criteriaOf(query, actor), usedModel: true, withSuiteRuns: true }
    let unsplit = 0
    const page = await paginateByPosition(query, async (start, end) => {
      const sums: Sums = new Map()
      if (groupBy === 'model') unsplit = await this.#sumByModel(sums, criteria, signal)
      else
        for await (const rows of this.#search.scan(criteria, ['workflowId', 'summary'], signal))
          for (const row of rows) add(sums, keyOf(row, groupBy), usageIn(row.summary))
      const first = await this.#first(end, [...sums.values()], groupBy === 'day' ? byKey : largestFirst, signal)
      return { rows: first.slice(start), total: sums.size }
    })
    const warning = `The models of ${plural(unsplit, 'execution')} of an earlier release are still being looked up, and count as "${UNKNOWN_MODEL}". Ask again shortly.`
    return { page, warnings: unsplit > 0 ? [warning] : undefined }
  }

  /** Tells how many executions have yet to be split by model. */
  async #sumByModel(sums: Sums, criteria: Criteria, signal: AbortSignal): Promise<number> {
    const deadline = performance.now() + SPLIT_UNTIL_MS
    const unsplit = new Map<string, Usage>()
    for await (const rows of this.#search.scan(criteria, ['id', 'usageByModel', 'summary'], signal)) {
      for (const { id, usageByModel, summary } of rows) {
        if (usageByModel === null) unsplit.set(id, usageIn(summary))
        else addModels(sums, JSON.parse(usageByModel) as UsageByModel, () => usageIn(summary))
      }
    }
    if (unsplit.size === 0) return 0
    const splits = await this.#backfill.split([...unsplit.keys()], deadline)
    for (const [rootId, usage] of unsplit) addModels(sums, splits.get(rootId), () => usage)
    return unsplit.size - splits.size
  }

  /** Sorts in pieces, since a label may have as many values as there are executions. */
  async #first(count: number, rows: UsageRow[], order: Order, signal: AbortSignal): Promise<UsageRow[]> {
    let first: UsageRow[] = []
    for (let start = 0; start < rows.length; start += SORTED_AT_ONCE) {
      await this.#search.pacer.wait(signal)
      const [piece, last] = [rows.slice(start, start + SORTED_AT_ONCE), first[count - 1]]
      for (const row of piece) row.cost = roundCost(row.cost)
      first = first.concat(last ? piece.filter((row) => order(row, last) < 0) : piece)
      first = first.sort(order).slice(0, count)
    }
    return first
  }
}
