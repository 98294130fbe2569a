// `usage`: the tokens and the cost of executions, as a table with a total.
import type { Client, Input, Output } from '../client/index.js'
import type { CommonOptions, Connect } from './connection.js'
import { LONGEST_PAGE, readLimit, timeOf } from './list-options.js'
import { EXIT } from './outcome.js'
import { print, printJson, tabulate, tell } from './terminal.js'

type Query = Pick<Input<'listUsage'>, 'groupBy' | 'workflowId' | 'since' | 'until'>
type Row = Output<'listUsage'>

export interface UsageOptions extends CommonOptions, Query {
  limit?: string
}

/** Gives the first `limit` rows, and how many there are in all. */
async function read(client: Client, query: Query, limit: number, json = false): Promise<[Row[], number]> {
  const rows: Row[] = []
  for (let page = 1; ; page++) {
    const envelope = await client.listUsage({ ...query, page, per_page: Math.min(limit, LONGEST_PAGE) })
    if (json) printJson(envelope)
    if (page === 1) for (const warning of envelope.meta.warnings ?? []) tell(warning)
    rows.push(...envelope.data)
    if (!envelope.pagination.has_next || rows.length >= limit) return [rows.slice(0, limit), envelope.pagination.total]
  }
}

function totalOf(rows: Row[]): Row {
  const sum = (name: Exclude<keyof Row, 'key'>): number => rows.reduce((total, row) => total + row[name], 0)
  return { key: 'TOTAL', inputTokens: sum('inputTokens'), outputTokens: sum('outputTokens'), cost: sum('cost') }
}

function cellsOf({ key, inputTokens, outputTokens, cost }: Row): string[] {
  return [key?.replace(/\s+/g, ' ') ?? '(none)', String(inputTokens), String(outputTokens), cost.toFixed(6)]
}

export function usage(options: UsageOptions, connect: Connect): Promise<number> {
  const { groupBy = 'model', workflowId, json } = options
  const query = { groupBy, workflowId, since: timeOf(options.since), until: timeOf(options.until) }
  const limit = readLimit(options.limit ?? String(LONGEST_PAGE))
  return connect('command', async ({ client }) => {
    const [rows, count] = await read(client, query, limit, json)
    if (json) return EXIT.success
    if (count === 0) {
      tell('No execution that matches has called a model.')
      return EXIT.success
    }
    // Every grouping has the same total, and days are few where a label may have a value for each execution.
    const isCut = count > rows.length
    const total = totalOf(isCut ? (await read(client, { ...query, groupBy: 'day' }, Infinity))[0] : rows)
    const headings = [groupBy.replace(/^label:/, '').toUpperCase(), 'TOKENS IN', 'TOKENS OUT', 'COST']
    print(tabulate([headings, ...[...rows, total].map(cellsOf)]))
    if (isCut) tell(`These are the first ${rows.length} of ${count}, and the total of all. --limit shows more.`)
    if (total.cost === 0) tell('A call costs 0 unless its model had a price, under `models` in the configuration.')
    return EXIT.success
  })
}
