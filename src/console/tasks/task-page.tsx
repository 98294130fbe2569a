import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { StepgateError } from '../../client/index.js'
import { useEvents } from '../state/live.js'
import { useAction } from '../state/actions.js'
import { useQuery } from '../state/requests.js'
import { navigate } from '../state/router.js'
import { actsAs, client, identity } from '../state/session.js'
import { Card, Empty, Heading, Loaded, Notice, Text, When } from '../ui/basics.js'
import { Attachments } from '../ui/files.js'
import { moment } from '../ui/format.js'
import { Hints, Messages, Verdict } from '../ui/verdict.js'
import { type Answer, AnswerForm } from './answer-form.js'
import { type Task, TASK_NAMES } from './inbox.js'

function whyNotYours({ kind, approvers }: Task): string | undefined {
  const role = kind === 'approval' || kind === 'escalation' ? 'approver' : 'runner'
  if (!actsAs(role)) return `Answering this takes the role ${role}.`
  return approvers && !approvers.includes(identity.get()?.name ?? '')
    ? `Only ${approvers.join(', ')} may answer this.`
    : undefined
}

function Question({
  task: { message, step, messages, attachments, evaluation, hints, content, correctableStepId },
  canCorrect,
}: {
  task: Task
  canCorrect: boolean
}): VNode {
  return (
    <Card title={evaluation ? 'A gate turned this down' : messages ? 'The conversation' : 'The question'}>
      {message !== undefined && <Text value={message} />}
      {step && (
        <p>
          Run the {step.type} step <code>{step.id}</code>?
        </p>
      )}
      {messages && <Messages of={messages} />}
      {attachments && <h3>Attachments</h3>}
      <Attachments of={attachments} />
      {evaluation && !(canCorrect && correctableStepId !== undefined) && <Text value={content} />}
      {evaluation ? <Verdict of={evaluation} /> : !messages && <Hints hints={hints} />}
    </Card>
  )
}

export function TaskPage({ taskId }: { taskId: string }): VNode {
  // A task that is closed cannot be read, but its id is its execution's with a number added.
  const executionId = taskId.replace(/^task(.*?)\..*/, 'exec$1')
  const query = useQuery(async () => (await client.getTask({ taskId })).data, [taskId], 5000)
  const action = useAction()
  const [verdict, setVerdict] = useState<string>()
  useEvents(executionId, (event) => {
    if (event.type !== 'task.completed' || event.taskId !== taskId) return
    const did = event.decision === 'approve' ? 'approved' : event.decision === 'reject' ? 'rejected' : 'answered'
    setVerdict(`${String(event.by)} ${did} this on ${moment(event.time)}.`)
  })
  const isClosed = verdict !== undefined || (query.error instanceof StepgateError && query.error.status === 409)
  const closing = isClosed && !action.isBusy && (
    <Notice tone="warn">
      This task is no longer open. {verdict ?? 'It was answered, it expired, or its execution ended.'}{' '}
      <a href={`executions/${executionId}`}>See the execution</a>
    </Notice>
  )
  if (isClosed && !query.value)
    return (
      <>
        <Heading title="Task" above={<a href="tasks">Tasks</a>} />
        {closing}
      </>
    )

  async function send(task: Task, answer: Answer): Promise<void> {
    const { data } = await client.minimal.completeTask({ taskId, ...answer })
    navigate(`executions/${data.executionId}?step=${task.path.split('/')[0]}`)
  }
  return (
    <Loaded query={query}>
      {(task) => (
        <>
          <Heading
            title={`${TASK_NAMES[task.kind]}: ${task.path}`}
            above={
              <>
                <a href="tasks">Tasks</a> › <a href={`executions/${task.executionId}`}>{task.workflowId}</a>
              </>
            }
          >
            <span class="muted">
              Opened <When time={task.createdAt} />
              {task.expiresAt && `, and expires ${moment(task.expiresAt)}`}
            </span>
          </Heading>
          {closing}
          <div class="columns">
            <Question task={task} canCorrect={!whyNotYours(task)} />
            <Card title={task.kind === 'prompt' ? 'Write the answer' : 'Your decision'}>
              {whyNotYours(task) ? (
                <Empty>{whyNotYours(task)}</Empty>
              ) : (
                <AnswerForm task={task} action={action} isOpen={!isClosed} send={(answer) => send(task, answer)} />
              )}
            </Card>
          </div>
        </>
      )}
    </Loaded>
  )
}
