// The filters of the list of executions. They are kept in the page's address.
import type { VNode } from 'preact'
import type { Input } from '../../client/index.js'
import { useAction } from '../state/actions.js'
import { useQuery } from '../state/requests.js'
import { navigate, route } from '../state/router.js'
import { client, may } from '../state/session.js'
import { Field, Form, textIn } from '../ui/fields.js'
import { AppliedLabels, labelsIn } from '../ui/label-filter.js'

export type Filter = Input<'bulkExecutions'>['filter']

const MOST_SUGGESTED = 1000
const STATUSES = ['queued', 'running', 'waiting', 'paused', 'completed', 'failed', 'cancelled']
const ANY: [string, string] = ['', 'Any']
/** The filters that have the same name in the address as in the request. */
const PLAIN = ['q', 'status', 'errorKind', 'since', 'until', 'forked'] as const

export function filterIn(query: URLSearchParams): Filter {
  const [workflowId, q, status, errorKind, since, until, forked] = ['workflow', ...PLAIN].map(
    (name) => query.get(name) || undefined,
  )
  const label = query.has('label') ? query.getAll('label') : undefined
  // The list shows `queued` as a status. To the service it is a flag of an execution that is running.
  const state = status === 'queued' ? { queued: true } : { status }
  return { workflowId, q, ...state, errorKind, since, until, label, forked: forked && forked === 'true' } as Filter
}

export const isEmpty = (filter: Filter): boolean => Object.values(filter).every((value) => value === undefined)

/** The first page of the list, with these labels, and with the other filters if the list is what is shown. */
export function executionsHref(change: (labels: string[]) => string[], filters: Record<string, string> = {}): string {
  const { parts, query } = route.get()
  const next = new URLSearchParams(parts.join('/') === 'executions' ? query : undefined)
  const labels = new Set(change(next.getAll('label')))
  for (const name of ['label', 'page', ...Object.keys(filters)]) next.delete(name)
  for (const [name, value] of Object.entries(filters)) if (value) next.set(name, value)
  for (const label of labels) next.append('label', label)
  return next.size > 0 ? `executions?${next.toString()}` : 'executions'
}

/** A field for a time shows the reader's own zone, and the address has UTC. */
function toLocal(time: string | undefined): string | undefined {
  const date = new Date(time ?? NaN)
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toJSON()?.slice(0, 16)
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

interface Props {
  query: URLSearchParams
  /** The rows of the list, from which values are suggested. */
  shown: { workflowId: string; error: { kind: string } | null }[]
  /** The error of the list's request, which may name a filter. */
  error?: Error
}

export function FilterForm({ query, shown, error }: Props): VNode {
  const filter = filterIn(query)
  const { label: labels = [] } = filter
  const registered = useQuery(loadWorkflowIds, []).value ?? []
  // An executed prompt has a workflow id that is not registered, so only the rows can suggest it.
  const workflowIds = [...registered, ...shown.map((row) => row.workflowId)]
  const action = useAction()
  async function submit(data: FormData): Promise<void> {
    const typed = (name: string): string => textIn(data, `/${name}`).trim()
    const added = labelsIn(data)
    const filters = Object.fromEntries(PLAIN.map((name) => [name, typed(name)]))
    for (const name of ['since', 'until']) filters[name] &&= new Date(typed(name)).toJSON() ?? typed(name)
    navigate(executionsHref((old) => [...old, ...added], { ...filters, workflow: typed('workflowId') }))
  }
  return (
    <Form key={query.toString()} action={action} submit={submit}>
      <div class="filters of-executions">
        <Field path="/q" label="Search" initial={filter.q} placeholder="In inputs, labels, results" error={error} />
        <Field
          path="/workflowId"
          label="Workflow"
          initial={filter.workflowId}
          placeholder="Any"
          suggestions={workflowIds}
          error={error}
        />
        <Field
          path="/status"
          label="Status"
          initial={filter.queued ? 'queued' : filter.status}
          choices={[ANY, ...STATUSES.map((each): [string, string] => [each, each])]}
        />
        <Field path="/label" label="Label" placeholder="name: value" error={action.error} />
        <Field path="/since" label="Started from" type="datetime-local" initial={toLocal(filter.since)} error={error} />
        <Field
          path="/until"
          label="Started before"
          type="datetime-local"
          initial={toLocal(filter.until)}
          error={error}
        />
        <Field
          path="/errorKind"
          label="Kind of error"
          initial={filter.errorKind}
          placeholder="Any"
          suggestions={shown.flatMap((row) => row.error?.kind ?? [])}
          error={error}
        />
        <Field
          path="/forked"
          label="Forked"
          initial={filter.forked?.toString()}
          choices={[ANY, ['true', 'Ever'], ['false', 'Never']]}
        />
        <button>Filter</button>
      </div>
      <AppliedLabels of={labels} hrefFor={(left) => executionsHref(() => left)} />
    </Form>
  )
}
