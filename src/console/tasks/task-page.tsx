import type { VNode } from 'preact'
import { useRef } from 'preact/hooks'
import { type Action, useAction } from '../state/actions.js'
import { hasDrafts } from '../state/drafts.js'
import { useEvents } from '../state/live.js'
import { hasStatus, type Query, useQuery } from '../state/requests.js'
import { client } from '../state/session.js'
import { Card, Empty, Heading, Loaded, Notice, When } from '../ui/basics.js'
import { moment } from '../ui/format.js'
import { AnswerForm, draftOf } from './answer-form.js'
import { TASK_NAMES } from './inbox.js'
import { type Answer, answerAndGoOn, LastAnswer } from './next-task.js'
import { placeOf } from './place.js'
import { describeClosing, type Details, GivenAnswer, Question, TaskContext } from './task-cards.js'

type Shown = Details & { readAt: string }

/** The details may be large, so they are read again only when an event or a small request tells of a change. */
function useDetails(taskId: string, action: Action): Query<Shown> {
  const query = useQuery(async () => {
    const { data, timestamp } = await client.getTaskDetails({ taskId })
    return { ...data, readAt: timestamp }
  }, [taskId])
  const executionId = query.value?.task.executionId
  const isOpen = query.value !== undefined && !query.value.closing
  useEvents(isOpen ? executionId : undefined, (event) => {
    if (event.type === 'task.completed' && event.taskId === taskId) query.refresh()
  })
  // Neither an expiry nor an erasure has an event.
  async function lookForChange(): Promise<void> {
    if (executionId === undefined || action.isBusy) return
    const looking = isOpen ? client.getTask({ taskId }) : client.minimal.getExecution({ executionId })
    await looking.catch((error: unknown) => hasStatus(error, 403, 404, 409) && query.refresh())
  }
  useQuery(lookForChange, [executionId, isOpen, hasStatus(action.error, 404, 409)], isOpen ? 5000 : 15_000)
  return query
}

function TaskView({ shown, action }: { shown: Shown; action: Action }): VNode {
  const { task, stepName, refusal, closing, readAt } = shown
  const execution = `executions/${task.executionId}`
  // The form stays when someone else answers first, so that what was typed can still be copied.
  const wasOpen = useRef(!closing || hasDrafts(`${draftOf(task.taskId)} `))
  const hasForm = wasOpen.current && !refusal
  const closed = closing && !action.isBusy && (
    <>
      <Notice tone="warn">
        This task is no longer open. {describeClosing(closing)} <a href={execution}>See the execution</a>
      </Notice>
      <GivenAnswer task={task} closing={closing} />
    </>
  )
  const send = (answer: Answer): Promise<void> => answerAndGoOn(task, answer, readAt)
  return (
    <>
      <Heading
        title={`${TASK_NAMES[task.kind]}: ${stepName ?? placeOf(task)}`}
        above={
          <>
            <a href="tasks">Tasks</a> › <a href={execution}>{task.workflowId}</a>
            {stepName !== undefined && ` › ${placeOf(task)}`}
          </>
        }
      >
        {closing && <span class="tag">Closed</span>}
        <span class="muted">
          Opened <When time={task.createdAt} />
          {task.expiresAt && !closing && `, and expires ${moment(task.expiresAt)}`}
        </span>
      </Heading>
      <LastAnswer />
      <div class="columns">
        <div class="task-matter">
          <Question task={task} isEdited={hasForm} />
          <TaskContext of={shown} />
        </div>
        {hasForm ? (
          <Card title={task.kind === 'prompt' ? 'Write the answer' : 'Your decision'}>
            <AnswerForm task={task} action={action} isOpen={!closing} send={send}>
              {closed}
            </AnswerForm>
          </Card>
        ) : (
          <Card title={closing ? 'The outcome' : 'The decision'}>{closed || <Empty>{refusal}</Empty>}</Card>
        )}
      </div>
    </>
  )
}

export function TaskPage({ taskId }: { taskId: string }): VNode {
  const action = useAction()
  const query = useDetails(taskId, action)
  if (!hasStatus(query.error, 404))
    return <Loaded query={query}>{(shown) => <TaskView shown={shown} action={action} />}</Loaded>
  return (
    <>
      <Heading title="No such task" above={<a href="tasks">Tasks</a>} />
      <Empty>Its execution has been erased, or the address is wrong.</Empty>
    </>
  )
}
