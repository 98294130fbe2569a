// Sends a task's answer, and opens the next task.
import type { VNode } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import type { Input, Output } from '../../client/index.js'
import { navigate } from '../state/router.js'
import { client } from '../state/session.js'
import { Notice } from '../ui/basics.js'
import { filtersIn, keptQuery } from './filters.js'
import { placeOf } from './place.js'

type Task = Output<'getTask'>
export type Answer = Omit<Input<'completeTask'>, 'taskId'>

/** How long an execution is given to open another task, such as a repair. */
const FOLLOW_UP_WITHIN_MS = 2000

let lastAnswered: { task: Task; verb: string; isLast: boolean } | undefined

export const verbOf = ({ decision }: Answer): string =>
  decision === 'approve' ? 'approved' : decision === 'reject' ? 'rejected' : 'answered'

/** An execution's newest task is on the last page, since the list has the oldest first. */
async function newestOf(executionId: string): Promise<Task | undefined> {
  const filters = { executionId, mine: true, per_page: 1 }
  const { data, pagination } = await client.listTasks(filters)
  return pagination.total > 1 ? (await client.listTasks({ ...filters, page: pagination.total })).data[0] : data[0]
}

const orderOf = ({ createdAt, taskId }: Task): string => `${createdAt} ${taskId}`
const isAfter = (task: Task, other: Task): boolean =>
  orderOf(task).localeCompare(orderOf(other), 'en', { numeric: true }) > 0

/** The next task under the inbox's filters. Tasks that the reviewer has skipped come last. */
async function nextInInbox(answered: Task): Promise<Task | undefined> {
  const filters = { ...filtersIn(keptQuery()), mine: true }
  const { data } = await client.listTasks(filters)
  const [first] = filters.page > 1 ? (await client.listTasks({ ...filters, page: 1, per_page: 1 })).data : data
  return data.find((task) => isAfter(task, answered)) ?? first
}

async function nextAfter(answered: Task, shownAt: string): Promise<Task | undefined> {
  const [newest, next] = await Promise.all([newestOf(answered.executionId), nextInInbox(answered)])
  return newest && newest.createdAt >= shownAt ? newest : next
}

/** `shownAt` is when the task was read, by the service's clock. */
export async function answerAndGoOn(task: Task, answer: Answer, shownAt: string): Promise<void> {
  const here = location.pathname
  await client.minimal.completeTask({ taskId: task.taskId, ...answer, wait: FOLLOW_UP_WITHIN_MS })
  // The answer stands even if the search fails, and the inbox then says what is wrong.
  const next = await nextAfter(task, shownAt).catch(() => null)
  if (location.pathname !== here) return
  lastAnswered = { task, verb: verbOf(answer), isLast: next === undefined }
  const inbox = keptQuery()
  inbox.delete('page')
  navigate(next ? `tasks/${next.taskId}` : `tasks?${inbox.toString()}`)
}

/** Tells of an answer on the page that it led to. */
export function LastAnswer(): VNode | null {
  const [last] = useState(lastAnswered)
  useEffect(() => void (lastAnswered = undefined), [])
  if (!last) return null
  const { task, verb, isLast } = last
  return (
    <Notice tone="good">
      You {verb} {task.workflowId} › {placeOf(task)}. {isLast && 'That was the last of yours here. '}
      <a href={`executions/${task.executionId}?step=${task.path.split('/')[0]}`}>See the execution</a>
    </Notice>
  )
}
