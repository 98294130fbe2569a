import type { VNode } from 'preact'
import type { Output } from '../../client/index.js'
import { nameFiles } from '../../text/files-in-text.js'
import { useAction } from '../state/actions.js'
import { useQuery } from '../state/requests.js'
import { navigate, withQuery } from '../state/router.js'
import { client } from '../state/session.js'
import { Card, Empty, Heading, Loaded, Status, Table, When } from '../ui/basics.js'
import { pageIn, Pager } from '../ui/pager.js'
import { Field, Form, textIn } from '../ui/fields.js'
import { count, duration } from '../ui/format.js'

type Summary = Output<'listExecutions'>

const STATUSES = ['running', 'waiting', 'paused', 'completed', 'failed', 'cancelled']

export const elapsedOf = ({ startTime, endTime }: Summary): number =>
  Math.max((endTime ? Date.parse(endTime) : Date.now()) - Date.parse(startTime), 0)

export function Labels({ of }: { of: Summary['labels'] }): VNode {
  return (
    <>
      {Object.entries(of).map(([name, value]) => (
        <span key={name} class="tag">
          {name}: {value}
        </span>
      ))}
    </>
  )
}

export function ExecutionTable({ rows }: { rows: Summary[] }): VNode {
  if (rows.length === 0) return <Empty>No executions.</Empty>
  return (
    <Table columns={['Workflow', 'Status', 'Steps', 'Started', 'Duration', 'Tokens']}>
      {rows.map((row) => (
        <tr key={row.executionId}>
          <td class="wide">
            <a href={`executions/${row.executionId}`}>
              <strong>{row.workflowId}</strong> <code class="muted">{row.executionId.slice(-6)}</code>
            </a>{' '}
            <Labels of={row.labels} />
            {row.error && <p class="muted clipped">{nameFiles(row.error.message)}</p>}
          </td>
          <td>
            <Status of={row.status} />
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
  const [workflowId, status, label] = ['workflow', 'status', 'label'].map((name) => query.get(name) ?? undefined)
  const filter = {
    status: status as Summary['status'] | undefined,
    label: label === undefined ? undefined : [label],
    page: pageIn(query),
  }
  const executions = useQuery(
    () => (workflowId ? client.listWorkflowExecutions({ workflowId, ...filter }) : client.listExecutions(filter)),
    [workflowId, filter],
    3000,
  )
  function submit(data: FormData): Promise<void> {
    const [workflow, chosen, typed] = ['/workflowId', '/status', '/label'].map((path) => textIn(data, path).trim())
    return Promise.resolve(navigate(withQuery({ workflow, status: chosen, label: typed, page: undefined })))
  }
  const { error } = executions
  return (
    <>
      <Heading title="Executions" />
      <Form key={query.toString()} action={useAction()} submit={submit}>
        <div class="filters">
          <Field path="/workflowId" label="Workflow" initial={workflowId} placeholder="Any" error={error} />
          <Field
            path="/status"
            label="Status"
            initial={status}
            choices={[['', 'Any'], ...STATUSES.map((each): [string, string] => [each, each])]}
          />
          <Field path="/label" label="Label" initial={label} placeholder="name:value" error={error} />
          <button>Filter</button>
        </div>
      </Form>
      <Card>
        <Loaded query={executions}>
          {({ data, pagination }) => (
            <>
              <ExecutionTable rows={data} />
              <Pager of={pagination} />
            </>
          )}
        </Loaded>
      </Card>
    </>
  )
}
