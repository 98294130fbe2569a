// A chart of usage with a bar for each key, the most costly first.
import type { ComponentChildren, VNode } from 'preact'
import type { Output } from '../../client/index.js'
import { useQuery } from '../state/requests.js'
import { client } from '../state/session.js'
import { Table, Warnings } from '../ui/basics.js'
import { cost, count } from '../ui/format.js'
import { Paged, pageIn } from '../ui/pager.js'

export type UsageRow = Output<'listUsage'>

export const tokensOf = ({ inputTokens, outputTokens }: UsageRow): number => inputTokens + outputTokens

interface Props {
  groupBy: string
  heading: string
  since: string
  query: URLSearchParams
  /** Where the executions of a key are listed. */
  hrefOf?: (key: string) => string
}

export function Breakdown({ groupBy, heading, since, query, hrefOf }: Props): VNode {
  const pageName = `${groupBy.split(':')[0]}-page`
  const request = { groupBy, since, page: pageIn(query, pageName), per_page: 10 }
  const usage = useQuery(() => client.listUsage(request), [request])
  function nameOf({ key }: UsageRow): ComponentChildren {
    if (key === null) return <span class="muted">Without this label</span>
    return hrefOf ? <a href={hrefOf(key)}>{key || '(empty)'}</a> : key
  }
  return (
    <Paged query={usage} name={pageName} empty="No model was used in this span.">
      {(data) => {
        // Where no model has a price, the bars show tokens.
        const sizeOf = data.some((row) => row.cost > 0) ? (row: UsageRow) => row.cost : tokensOf
        const most = Math.max(...data.map(sizeOf)) || 1
        return (
          <>
            <Warnings of={usage.value?.meta.warnings} />
            <Table columns={[heading, 'Cost', 'Tokens in', 'Tokens out']}>
              {data.map((row) => (
                <tr key={row.key}>
                  <td class="wide">
                    {nameOf(row)}
                    <i class="share" style={{ width: `${(100 * sizeOf(row)) / most}%` }} />
                  </td>
                  <td>{cost(row.cost)}</td>
                  <td>{count(row.inputTokens)}</td>
                  <td>{count(row.outputTokens)}</td>
                </tr>
              ))}
            </Table>
          </>
        )
      }}
    </Paged>
  )
}
