import type { VNode } from 'preact'
import { useQuery } from '../state/requests.js'
import { client } from '../state/session.js'
import { Card, Heading, Table, When } from '../ui/basics.js'
import { count } from '../ui/format.js'
import { Paged, pageIn } from '../ui/pager.js'
import { ExecutionName } from './list.js'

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
        <Paged query={queue} empty="Nothing waits for its turn.">
          {(data) => (
            <Table columns={['Workflow', 'Key', 'Waits for', 'Since']}>
              {data.map((row) => (
                <tr key={row.executionId}>
                  <td class="wide">
                    <ExecutionName of={row} />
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
        </Paged>
      </Card>
    </>
  )
}
