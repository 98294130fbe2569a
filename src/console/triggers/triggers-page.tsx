import type { VNode } from 'preact'
import type { Output } from '../../client/index.js'
import { useAction } from '../state/actions.js'
import { useQuery } from '../state/requests.js'
import { client, may } from '../state/session.js'
import { Card, Failure, Heading, Status, Table } from '../ui/basics.js'
import { moment } from '../ui/format.js'
import { Paged, pageIn } from '../ui/pager.js'

type Trigger = Output<'listTriggers'>

const LOOK_EVERY_MS = 3000

function Next({ of: { paused, nextTime, hook, workflowId } }: { of: Trigger }): VNode {
  if (paused)
    return (
      <>
        <Status of="paused" /> {hook && <a href={`queue?workflow=${workflowId}`}>its queue</a>}
      </>
    )
  return nextTime ? <time dateTime={nextTime}>{moment(nextTime)}</time> : <span class="muted">On a delivery</span>
}

function Last({ of: { lastExecutionId, lastStatus = '', lastTime } }: { of: Trigger }): VNode {
  if (!lastTime) return <span class="muted">None yet</span>
  if (!lastExecutionId) return <span class="muted">Erased</span>
  return (
    <>
      <Status of={lastStatus} />{' '}
      <a href={`executions/${lastExecutionId}`}>
        <time dateTime={lastTime}>{moment(lastTime)}</time>
      </a>
    </>
  )
}

function Row({ trigger, onChanged }: { trigger: Trigger; onChanged: () => void }): VNode {
  const { workflowId, triggerId, cron, timezone, hook, paused, error } = trigger
  const action = useAction()
  const [verb, operation] = paused ? (['Resume', 'resumeTrigger'] as const) : (['Pause', 'pauseTrigger'] as const)
  return (
    <tr>
      <td class="wide">
        <a href={`definitions/workflows/${workflowId}`}>
          <strong>{workflowId}</strong>
        </a>{' '}
        {triggerId}
        <p class="muted">
          {hook && 'The hook '}
          <code>{hook ?? cron}</code> {timezone}
        </p>
        <p>
          <span class="muted">Next:</span> <Next of={trigger} />
        </p>
        <p>
          <span class="muted">Last:</span> <Last of={trigger} />
        </p>
        {error && (
          <p>
            <Status of="failed">cannot start</Status> {error}
          </p>
        )}
        <Failure error={action.error} />
      </td>
      {may(operation) && (
        <td>
          <button
            aria-label={`${verb} ${triggerId} of ${workflowId}`}
            disabled={action.isBusy}
            onClick={() => action.run(() => client[operation]({ workflowId, triggerId }).then(onChanged))}
          >
            {verb}
          </button>
        </td>
      )}
    </tr>
  )
}

export function TriggersPage({ query }: { query: URLSearchParams }): VNode {
  const [workflowId, page] = [query.get('workflow') || undefined, pageIn(query)]
  const triggers = useQuery(() => client.listTriggers({ workflowId, page }), [workflowId, page], LOOK_EVERY_MS)
  return (
    <>
      <Heading title={workflowId ? `The triggers of ${workflowId}` : 'Triggers'}>
        {workflowId && <a href="triggers">All workflows</a>}
      </Heading>
      <Card>
        <Paged
          query={triggers}
          empty={
            <>
              No triggers. A workflow lists its own under <code>triggers</code>.
            </>
          }
        >
          {(data) => (
            <Table columns={['Trigger', ...(may('pauseTrigger') ? ['Action'] : [])]}>
              {data.map((each) => (
                <Row key={`${each.workflowId}/${each.triggerId}`} trigger={each} onChanged={triggers.refresh} />
              ))}
            </Table>
          )}
        </Paged>
      </Card>
    </>
  )
}
