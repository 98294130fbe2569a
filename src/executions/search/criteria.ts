// Turns the filters that a caller sent into what a scan goes by.
import { type Actor, workflowsToList } from '../../kernel/actor.js'
import { invalid } from '../../kernel/errors.js'
import { quote } from '../../kernel/wording.js'
import type { ExecutionFilter } from '../store.js'
import type { Filters } from './schema.js'

export interface Criteria extends ExecutionFilter, Pick<Filters, 'errorKind' | 'forked' | 'queued' | 'q'> {
  /** In milliseconds. */
  since?: number
  until?: number
  usedModel?: boolean
  /** Suites' runs are in no list, but usage counts them, since their calls are paid for. */
  withSuiteRuns?: boolean
}

function timeOf(text: string | undefined, path: string): number | undefined {
  if (text === undefined) return undefined
  const day = text.slice(0, 10)
  const time = Date.parse(/T[\d:.]+$/.test(text) ? `${text}Z` : text)
  // Parsing lets 30 February through, as a day of March.
  if (Number.isNaN(time) || !new Date(day).toJSON()?.startsWith(day))
    throw invalid([{ path, message: `There is no such date or time as ${quote(text)}.` }])
  return time
}

/** A confined key finds only its own workflows' executions. `path` is where the request has the filters. */
export function criteriaOf(filters: Filters, actor: Actor, path = ''): Criteria {
  const { workflowId, status, label: labels = [], errorKind, forked, queued, q } = filters
  return {
    workflowIds: workflowsToList(actor, workflowId),
    status,
    labels,
    since: timeOf(filters.since, `${path}/since`),
    until: timeOf(filters.until, `${path}/until`),
    errorKind,
    forked,
    queued,
    q: q || undefined,
  }
}

/** Whether the criteria ask for something that no index holds. */
export function needsScan({ since, until, errorKind, forked, queued, q }: Criteria): boolean {
  return [since, until, errorKind, forked, queued, q].some((each) => each !== undefined)
}
