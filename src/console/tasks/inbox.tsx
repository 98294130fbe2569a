import type { VNode } from 'preact'
import type { Output } from '../../client/index.js'
import { clip } from '../../kernel/wording.js'
import { nameFiles } from '../../text/files-in-text.js'
import { useQuery } from '../state/requests.js'
import { withQuery } from '../state/router.js'
import { client } from '../state/session.js'
import { Card, Empty, Heading, Loaded, Tabs, When } from '../ui/basics.js'
import { pageIn, Pager } from '../ui/pager.js'

export type Task = Output<'getTask'>

export const TASK_NAMES: Record<Task['kind'], string> = {
  approval: 'Approval',
  escalation: 'Escalation',
  prompt: 'Answer',
  confirmation: 'Confirmation',
}

function gistOf({ message, hints, messages, step }: Task): string {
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
                {task.workflowId} › {task.path}
              </strong>
              <span class="muted">{clip(nameFiles(gistOf(task)), 160)}</span>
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

export function Inbox({ query }: { query: URLSearchParams }): VNode {
  const kind = (query.get('kind') ?? undefined) as Task['kind'] | undefined
  const page = pageIn(query)
  const tasks = useQuery(() => client.listTasks({ kind, page }), [kind, page], 3000)
  const kinds: [string | undefined, string][] = [
    [undefined, 'All'],
    ...Object.entries(TASK_NAMES).map(([each, name]): [string, string] => [each, `${name}s`]),
  ]
  return (
    <>
      <Heading title="Tasks" />
      <Tabs
        label="Kind of task"
        tabs={kinds.map(([each, name]) => [name, withQuery({ kind: each, page: undefined }), each === kind])}
      />
      <Card>
        <Loaded query={tasks}>
          {({ data, pagination }) => (
            <>
              {data.length > 0 ? <TaskList tasks={data} /> : <Empty>Nothing is waiting for anyone.</Empty>}
              <Pager of={pagination} />
            </>
          )}
        </Loaded>
      </Card>
    </>
  )
}
