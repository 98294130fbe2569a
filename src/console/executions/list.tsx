import type { VNode } from 'preact'
import type { Output } from '../../client/index.js'
import { nameFiles } from '../../text/files-in-text.js'
import { useAction } from '../state/actions.js'
import { useQuery } from '../state/requests.js'
import { navigate, place } from '../state/router.js'
import { client, may } from '../state/session.js'
import { StartedBy } from '../triggers/started-by.js'
import { Card, Empty, Heading, Loaded, Status, Table, When } from '../ui/basics.js'
import { NoRows, pageIn, Pager } from '../ui/pager.js'
import { Field, FieldError, Form, textIn } from '../ui/fields.js'
import { count, duration } from '../ui/format.js'

type Summary = Output<'listExecutions'>

const MOST_SUGGESTED = 1000
const STATUSES = ['running', 'waiting', 'paused', 'completed', 'failed', 'cancelled']

export const elapsedOf = ({ startTime, endTime }: Summary): number =>
  Math.max((endTime ? Date.parse(endTime) : Date.now()) - Date.parse(startTime), 0)

/** The first page of the list, with these labels, and with the other filters if the list is what is shown. */
function hrefWith(change: (labels: string[]) => string[], filters: Record<string, string> = {}): string {
  const { parts, query } = place.get()
  const next = new URLSearchParams(parts.join('/') === 'executions' ? query : undefined)
  const labels = new Set(change(next.getAll('label')))
  for (const name of ['label', 'page', ...Object.keys(filters)]) next.delete(name)
  for (const [name, value] of Object.entries(filters)) if (value) next.set(name, value)
  for (const label of labels) next.append('label', label)
  return next.size > 0 ? `executions?${next.toString()}` : 'executions'
}

/** Reads labels as they are shown, such as `team: sales, tier: gold`. */
function labelsIn(text: string): string[] {
  const labels = text ? text.split(/,\s*(?=[A-Za-z][\w.-]*\s*:)/) : []
  if (labels.some((label) => label.indexOf(':') < 1)) throw new FieldError('/label', 'Write it as name: value.')
  return labels.map((label) => label.trim().replace(/\s*:\s*/, ':'))
}

export function Labels({ of }: { of: Summary['labels'] }): VNode {
  return (
    <>
      {Object.entries(of).map(([name, value]) => (
        <a key={name} class="tag" href={hrefWith((labels) => [...labels, `${name}:${value}`])}>
          {name}: {value}
        </a>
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
            <Status of={row.queued && row.status === 'running' ? 'queued' : row.status} />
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

async function loadWorkflowIds(): Promise<string[]> {
  const ids: string[] = []
  for (let page = 1, hasNext = may('listWorkflows'); hasNext && ids.length < MOST_SUGGESTED; page++) {
    const { data, pagination } = await client.listWorkflows({ page, per_page: 200 })
    ids.push(...data.map(({ id }) => id))
    hasNext = pagination.has_next
  }
  return ids
}

export function ExecutionList({ query }: { query: URLSearchParams }): VNode {
  const [workflowId, status] = ['workflow', 'status'].map((name) => query.get(name) || undefined)
  const labels = query.getAll('label')
  const filter = { status: status as Summary['status'] | undefined, label: labels, page: pageIn(query) }
  const executions = useQuery(
    () => (workflowId ? client.listWorkflowExecutions({ workflowId, ...filter }) : client.listExecutions(filter)),
    [workflowId, filter],
    3000,
  )
  const registered = useQuery(loadWorkflowIds, []).value ?? []
  // An executed prompt has a workflow's id too, which only its executions tell.
  const suggested = new Set([...registered, ...(executions.value?.data.map((row) => row.workflowId) ?? [])])
  const action = useAction()
  async function submit(data: FormData): Promise<void> {
    const typed = (path: string): string => textIn(data, path).trim()
    const added = labelsIn(typed('/label'))
    navigate(hrefWith((old) => [...old, ...added], { workflow: typed('/workflowId'), status: typed('/status') }))
  }
  const isFiltered = Boolean(workflowId ?? status ?? labels[0])
  return (
    <>
      <Heading title="Executions">
        <a class="button" href="queue">
          Queue
        </a>
      </Heading>
      <Form key={query.toString()} action={action} submit={submit}>
        <div class="filters">
          <Field
            path="/workflowId"
            label="Workflow"
            initial={workflowId}
            placeholder="Any"
            list="workflow-ids"
            error={executions.error}
          />
          <datalist id="workflow-ids">
            {[...suggested].map((id) => (
              <option key={id} value={id} />
            ))}
          </datalist>
          <Field
            path="/status"
            label="Status"
            initial={status}
            choices={[['', 'Any'], ...STATUSES.map((each): [string, string] => [each, each])]}
          />
          <Field path="/label" label="Label" placeholder="name: value" error={action.error} />
          <button>Filter</button>
        </div>
        {labels.length > 0 && (
          <p class="row">
            <span class="muted">With {labels.length > 1 ? 'all these labels' : 'the label'}</span>
            {labels.map((label) => (
              <a
                key={label}
                class="tag applied"
                aria-label={`Remove ${label.replace(':', ': ')}`}
                href={hrefWith((old) => old.filter((each) => each !== label))}
              >
                {label.replace(':', ': ')} ✕
              </a>
            ))}
          </p>
        )}
      </Form>
      <Card>
        <Loaded query={executions}>
          {({ data, pagination }) => (
            <>
              {data.length > 0 ? (
                <ExecutionTable rows={data} />
              ) : (
                <NoRows of={pagination}>{isFiltered ? 'No executions match these filters.' : 'No executions.'}</NoRows>
              )}
              <Pager of={pagination} />
            </>
          )}
        </Loaded>
      </Card>
    </>
  )
}
