import type { VNode } from 'preact'
import { useQuery } from '../state/requests.js'
import { client } from '../state/session.js'
import { Card, Heading, Loaded, Table, When } from '../ui/basics.js'
import { count } from '../ui/format.js'
import { NoRows, pageIn, Pager } from '../ui/pager.js'
import { Labels } from './list.js'

const LOOK_EVERY_MS = 3000

export function QueuePage({ query }: { query: URLSearchParams }): VNode {
  const [workflowId, page] = [query.get('workflow') || undefined, pageIn(query)]
  const queue = useQuery(() => client.listQueue({ workflowId, page }), [workflowId, page], LOOK_EVERY_MS)
  return (
    <>
      <Heading
        title={workflowId ? `The queue of ${workflowId}` : 'The queue'}
        above={<a href="executions">Executions</a>}
      >
        {queue.value && <span class="muted">{count(queue.value.pagination.total)} in line</span>}
        {workflowId && <a href="queue">All workflows</a>}
      </Heading>
      <Card>
        <Loaded query={queue}>
          {({ data, pagination }) => (
            <>
              {data.length === 0 ? (
                <NoRows of={pagination}>Nothing waits for its turn.</NoRows>
              ) : (
                <Table columns={['Workflow', 'Key', 'Waits for', 'Since']}>
                  {data.map((row) => (
                    <tr key={row.executionId}>
                      <td class="wide">
                        <a href={`executions/${row.executionId}`}>
                          <strong>{row.workflowId}</strong> <code class="muted">{row.executionId.slice(-6)}</code>
                        </a>{' '}
                        <Labels of={row.labels} />
                      </td>
                      <td>{row.concurrencyKey}</td>
                      <td>
                        {row.waitingFor === 'place' ? 'a place' : <a href="triggers">its trigger, {row.trigger?.id}</a>}
                      </td>
                      <td>
                        <When time={row.startTime} />
                      </td>
                    </tr>
                  ))}
                </Table>
              )}
              <Pager of={pagination} />
            </>
          )}
        </Loaded>
      </Card>
    </>
  )
}
