// `executions`: lists and searches them, or hands its filter to a bulk action.
import type { Client, Input, Output } from '../client/index.js'
import { clip } from '../kernel/wording.js'
import { actOnAll, BULK_ACTIONS, type BulkOptions } from './bulk.js'
import type { Connect } from './connection.js'
import { LONGEST_PAGE, readLimit, timeOf } from './list-options.js'
import { EXIT, wrongUsage } from './outcome.js'
import { print, printJson, tabulate, tell } from './terminal.js'

type Filter = Input<'bulkExecutions'>['filter']

export interface ExecutionsOptions extends BulkOptions, Omit<Filter, 'status' | 'queued'> {
  status?: Filter['status'] | 'queued'
  limit?: string
}

function filterOf(text: string | undefined, options: ExecutionsOptions): Filter {
  const { workflowId, status, label, since, until, errorKind, forked, q } = options
  if (text !== undefined && q !== undefined) throw wrongUsage('Give the text as an argument or with --q, not both.')
  if (forked && (text === 'true' || text === 'false'))
    throw wrongUsage(
      `--forked takes no value, and its opposite is --no-forked. To search for the text, use --q ${text}.`,
    )
  // The list shows `queued` as a status. To the service it is a flag of an execution that is running.
  const state = status === 'queued' ? { queued: true } : { status }
  return { workflowId, ...state, label, since: timeOf(since), until: timeOf(until), errorKind, forked, q: text ?? q }
}

function cellsOf({
  executionId,
  startTime,
  workflowId,
  status,
  queued,
  error,
  labels,
}: Output<'listExecutions'>): string[] {
  const named = Object.entries(labels).map(([name, value]) => `${name}:${value}`)
  const place = error?.stepId ? ` at ${error.stepId}` : ''
  const state = error ? `${status}${place} (${error.kind})` : queued ? 'queued' : status
  return [executionId, `${startTime.slice(0, 19)}Z`, workflowId, state, clip(named.join(' ').replace(/\s+/g, ' '), 200)]
}

async function list(client: Client, filter: Filter, limit: number, json = false): Promise<void> {
  const rows: string[][] = []
  let cursor: string | undefined
  let total = 0
  do {
    const page = await client.listExecutions({
      ...filter,
      cursor,
      per_page: Math.min(limit - rows.length, LONGEST_PAGE),
    })
    if (json) printJson(page)
    if (cursor === undefined) for (const warning of page.meta.warnings ?? []) tell(warning)
    rows.push(...page.data.map(cellsOf))
    ;({ next_cursor: cursor, total } = page.pagination)
  } while (cursor !== undefined && rows.length < limit)
  if (json) return
  if (rows.length > 0) print(tabulate(rows))
  if (total === 0) tell('No executions match.')
  else if (cursor !== undefined) tell(`These are the newest ${rows.length} of ${total}. --limit shows more.`)
}

export function executions(text: string | undefined, options: ExecutionsOptions, connect: Connect): Promise<number> {
  const filter = filterOf(text, options)
  const action = BULK_ACTIONS.find((name) => options[name])
  const { yes, dryRun, json } = options
  const limit = readLimit(options.limit ?? '20')
  if (!action && (yes || dryRun)) throw wrongUsage('--yes and --dry-run go with --fork, --cancel or --erase.')
  if (options.wait && action !== 'fork') throw wrongUsage('--wait goes with --fork.')
  if (action && Object.values(filter).every((value) => value === undefined))
    throw wrongUsage(`--${action} needs a filter, such as --workflow, --status or --until.`)
  return connect('command', async (connection) => {
    if (action) return actOnAll(connection, { action, filter }, options)
    await list(connection.client, filter, limit, json)
    return EXIT.success
  })
}
