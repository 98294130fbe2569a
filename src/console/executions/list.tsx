import type { VNode } from 'preact'
import type { Output } from '../../client/index.js'
import { nameFiles } from '../../text/files-in-text.js'
import { useQuery } from '../state/requests.js'
import { client } from '../state/session.js'
import { StartedBy } from '../triggers/started-by.js'
import { Card, Empty, Heading, Status, Table, When } from '../ui/basics.js'
import { Paged, pageIn } from '../ui/pager.js'
import { count, duration } from '../ui/format.js'
import { BulkActions } from './bulk-actions.js'
import { executionsHref, FilterForm, filterIn, isEmpty } from './filters.js'

type Summary = Output<'listExecutions'>

const REFRESH_MS = 3000
const SCAN_AGAIN_MS = 30_000

export const elapsedOf = ({ startTime, endTime }: Summary): number =>
  Math.max((endTime ? Date.parse(endTime) : Date.now()) - Date.parse(startTime), 0)

export function Labels({ of }: { of: Summary['labels'] }): VNode {
  return (
    <>
      {Object.entries(of).map(([name, value]) => (
        <a key={name} class="tag" href={executionsHref((labels) => [...labels, `${name}:${value}`])}>
          {name}: {value}
        </a>
      ))}
    </>
  )
}

export function ExecutionName({ of }: { of: Pick<Summary, 'executionId' | 'workflowId' | 'labels'> }): VNode {
  return (
    <>
      <a href={`executions/${of.executionId}`}>
        <strong>{of.workflowId}</strong> <code class="muted">{of.executionId.slice(-6)}</code>
      </a>{' '}
      <Labels of={of.labels} />
    </>
  )
}

export const ExecutionStatus = ({ of: { queued, status } }: { of: Summary }): VNode => (
  <Status of={queued && status === 'running' ? 'queued' : status} />
)

export function ExecutionTable({ rows }: { rows: Summary[] }): VNode {
  if (rows.length === 0) return <Empty>No executions.</Empty>
  return (
    <Table columns={['Workflow', 'Status', 'Steps', 'Started', 'Duration', 'Tokens']}>
      {rows.map((row) => (
        <tr key={row.executionId}>
          <td class="wide">
            <ExecutionName of={row} />
            <StartedBy of={row} />
            {row.forkedFrom && (
              <p class="muted">
                A fork of <a href={`executions/${row.forkedFrom}`}>{row.forkedFrom.slice(-6)}</a>
                {row.hasEdits && ', with a changed result'}
              </p>
            )}
            {row.undoFailed && <Status of="failed">undo failed</Status>}
            {row.error && <p class="muted clipped">{nameFiles(row.error.message)}</p>}
          </td>
          <td>
            <ExecutionStatus of={row} />
          </td>
          <td>
            {row.progress.completedSteps} of {row.progress.totalSteps}
          </td>
          <td>
            <When time={row.startTime} />
          </td>
          <td>{duration(elapsedOf(row))}</td>
          <td>{count(row.usage.inputTokens + row.usage.outputTokens)}</td>
        </tr>
      ))}
    </Table>
  )
}

export function ExecutionList({ query }: { query: URLSearchParams }): VNode {
  const filter = filterIn(query)
  const { q, since, until, errorKind, forked, queued } = filter
  const request = { ...filter, page: pageIn(query) }
  // These filters may read every stored execution, which is too much to do every few seconds.
  const isScan = !isEmpty({ q, since, until, errorKind, forked, queued })
  const executions = useQuery(() => client.listExecutions(request), [request], isScan ? SCAN_AGAIN_MS : REFRESH_MS)
  const shown = executions.value?.data ?? []
  return (
    <>
      <Heading title="Executions">
        <a class="button" href="usage">
          Usage
        </a>
        <a class="button" href="queue">
          Queue
        </a>
      </Heading>
      <FilterForm query={query} shown={shown} error={executions.error} />
      <BulkActions
        key={JSON.stringify(filter)}
        filter={filter}
        hasMatches={shown.length > 0}
        onChanged={executions.refresh}
      />
      <Card>
        {executions.value?.meta.warnings?.map((warning) => (
          <p class="muted">{warning}</p>
        ))}
        <Paged query={executions} empty={isEmpty(filter) ? 'No executions.' : 'No executions match these filters.'}>
          {(data) => <ExecutionTable rows={data} />}
        </Paged>
      </Card>
    </>
  )
}
