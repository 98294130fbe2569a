import type { VNode } from 'preact'
import { useEffect } from 'preact/hooks'
import type { Output } from '../../client/index.js'
import { clip } from '../../kernel/wording.js'
import { nameFiles } from '../../text/files-in-text.js'
import { useAction } from '../state/actions.js'
import { useQuery } from '../state/requests.js'
import { navigate, withQuery } from '../state/router.js'
import { client } from '../state/session.js'
import { Card, Heading, Tabs, When } from '../ui/basics.js'
import { Field, Form, textIn } from '../ui/fields.js'
import { AppliedLabels, labelsIn } from '../ui/label-filter.js'
import { Paged } from '../ui/pager.js'
import { filtersIn, keepQuery, keptQuery } from './filters.js'
import { LastAnswer } from './next-task.js'
import { placeOf } from './place.js'

export type Task = Output<'getTask'>

export const TASK_NAMES: Record<Task['kind'], string> = {
  approval: 'Approval',
  escalation: 'Escalation',
  prompt: 'Answer',
  confirmation: 'Confirmation',
}

function summaryOf({ message, hints, messages, step, toolCall }: Task): string {
  if (toolCall) return `${clip(message ?? '', 90)} · ${toolCall.tool} ${JSON.stringify(toolCall.arguments)}`
  if (message !== undefined) return message
  if (hints?.length) return `Turned down. ${hints.join(' ')}`
  return step ? `Run the ${step.type} step ${step.id}?` : (messages?.at(-1)?.content ?? '')
}

export function TaskList({ tasks }: { tasks: Task[] }): VNode {
  return (
    <ul class="list">
      {tasks.map((task) => (
        <li key={task.taskId}>
          <a href={`tasks/${task.taskId}`}>
            <span class="tag">{TASK_NAMES[task.kind]}</span>
            <span class="grows">
              <strong>
                {task.workflowId} › {placeOf(task)}
              </strong>
              <span class="muted">{clip(nameFiles(summaryOf(task)), 160)}</span>
            </span>
            <span class="muted">
              <When time={task.createdAt} />
            </span>
          </a>
        </li>
      ))}
    </ul>
  )
}

type Filters = ReturnType<typeof filtersIn>

/** Labels that are typed are added to those that are applied. */
function FilterForm({ filters: { workflowId, label: labels }, error }: { filters: Filters; error?: Error }): VNode {
  function addressWith(workflow: string | undefined, chosen: string[]): string {
    const url = new URL(withQuery({ workflow, label: undefined, page: undefined }), location.href)
    for (const label of new Set(chosen)) url.searchParams.append('label', label)
    return url.href
  }
  const action = useAction()
  const submit = async (data: FormData): Promise<void> =>
    navigate(addressWith(textIn(data, '/workflowId').trim(), [...labels, ...labelsIn(data)]))
  return (
    <Form action={action} submit={submit}>
      <div class="filters task-filters">
        <Field key={`workflow ${workflowId}`} path="/workflowId" label="Workflow" initial={workflowId} error={error} />
        <Field
          key={labels.join()}
          path="/label"
          label="Label"
          placeholder="name: value"
          error={action.error ?? error}
        />
        <button>Filter</button>
      </div>
      <AppliedLabels of={labels} hrefFor={(left) => addressWith(workflowId, left)} />
    </Form>
  )
}

function NoMatch({ filters: { mine, kind, workflowId, label } }: { filters: Filters }): VNode {
  if (kind || workflowId || label.length > 0)
    return (
      <>
        No task{mine && ' of yours'} fits these filters. <a href={`tasks?mine=${mine}`}>Clear the filters</a>
      </>
    )
  if (!mine) return <>Nothing is waiting for anyone.</>
  return (
    <>
      No task is yours to answer. <a href="tasks?mine=false">See everyone's</a>
    </>
  )
}

export function Inbox({ query: given }: { query: URLSearchParams }): VNode {
  const query = given.size > 0 ? given : keptQuery()
  useEffect(() => {
    keepQuery(query)
    if (given.size === 0) navigate(`${location.pathname}?${query.toString()}`, { replace: true })
  }, [given.toString()])
  const filters = filtersIn(query)
  const tasks = useQuery(() => client.listTasks(filters), [filters], 5000)
  const { mine, kind } = filters
  const tab = (change: Record<string, string | undefined>): string =>
    withQuery({ mine: String(mine), ...change, page: undefined })
  const kinds: [string | undefined, string][] = [
    [undefined, 'All'],
    ...Object.entries(TASK_NAMES).map(([each, name]): [string, string] => [each, `${name}s`]),
  ]
  return (
    <>
      <Heading title="Tasks">
        <Tabs
          label="Whose tasks"
          tabs={[
            ['Mine', tab({ mine: 'true' }), mine],
            ['Everyone', tab({ mine: 'false' }), !mine],
          ]}
        />
      </Heading>
      <LastAnswer />
      <Tabs label="Kind of task" tabs={kinds.map(([each, name]) => [name, tab({ kind: each }), each === kind])} />
      <Card>
        <FilterForm filters={filters} error={tasks.error} />
        <Paged query={tasks} empty={<NoMatch filters={filters} />}>
          {(data) => <TaskList tasks={data} />}
        </Paged>
      </Card>
    </>
  )
}
