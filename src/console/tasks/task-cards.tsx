// What a task asks, what surrounds it, and how it was closed.
import type { VNode } from 'preact'
import type { Output } from '../../client/index.js'
import { toReadable } from '../../kernel/json.js'
import { Card, Empty, Text, type WithChildren } from '../ui/basics.js'
import { Attachments } from '../ui/files.js'
import { moment } from '../ui/format.js'
import { Hints, Messages, Verdict } from '../ui/verdict.js'
import type { Task } from './inbox.js'
import { verbOf } from './next-task.js'
import { ProposedCall } from './tool-call.js'

export type Details = Output<'getTaskDetails'>
type Closing = NonNullable<Details['closing']>

function Part({ title, children }: WithChildren & { title: string }): VNode {
  return (
    <div class="task-part">
      <h3>{title}</h3>
      {children}
    </div>
  )
}

const valuePart = (title: string, value: unknown): VNode | false =>
  value !== undefined && (
    <Part title={title}>
      <Text value={value} />
    </Part>
  )

function titleOf({ evaluations = [], messages, toolCall, hints, mayHaveBeenMade }: Task): string {
  if (mayHaveBeenMade) return 'This call may have been made'
  if (toolCall && !hints) return 'The question'
  const failed = evaluations.filter(({ passed }) => !passed).length
  if (failed > 0) return failed === 1 ? 'A gate turned this down' : `${failed} gates turned this down`
  return messages ? 'The conversation' : 'The question'
}

/** With `isEdited`, the result is in the form and is not shown twice. */
export function Question({ task, isEdited }: { task: Task; isEdited: boolean }): VNode {
  const { message, step, messages, attachments, evaluation, evaluations, hints, content, result } = task
  const isContentApart = evaluation && (result === undefined || toReadable(content) !== toReadable(result))
  return (
    <Card title={titleOf(task)}>
      {message !== undefined && <Text value={message} />}
      {task.toolCall && <ProposedCall of={task.toolCall} />}
      {step && (
        <p>
          Run the {step.type} step <code>{step.id}</code>?
        </p>
      )}
      {messages && <Messages of={messages} />}
      {attachments && <h3>Attachments</h3>}
      <Attachments of={attachments} />
      {!isEdited && valuePart(`The result of ${task.correctableStepId}`, result)}
      {isContentApart && valuePart(`What ${evaluation.gateId} judged`, content)}
      {evaluations?.map((each) => (
        <Verdict of={each} />
      ))}
      {!evaluations && !messages && <Hints hints={hints} />}
    </Card>
  )
}

export function TaskContext({ of: { task, labels, inputs, item, previous, prompt } }: { of: Details }): VNode | null {
  const earlier = previous.filter(({ stepId }) => stepId !== task.correctableStepId)
  const [hasLabels, hasInputs] = [labels, inputs].map((each) => Object.keys(each).length > 0)
  if (!hasLabels && !hasInputs && item === undefined && earlier.length === 0 && !prompt) return null
  return (
    <Card title="What this is about">
      {hasLabels && (
        <p class="row">
          {Object.entries(labels).map(([name, value]) => (
            <a class="tag" href={`tasks?${new URLSearchParams({ label: `${name}:${value}` }).toString()}`}>
              {name}: {value}
            </a>
          ))}
        </p>
      )}
      {valuePart('The item', item)}
      {earlier.map(({ stepId, result }) => (
        <Part title={`The result of ${stepId}`}>
          {result === undefined ? <Empty>It is too large to be shown here.</Empty> : <Text value={result} />}
        </Part>
      ))}
      {prompt && (
        <Part title="The prompt">
          <Messages of={prompt} />
        </Part>
      )}
      {hasInputs && valuePart('The inputs', inputs)}
    </Card>
  )
}

export function describeClosing({ reason, time, by, answer = {} }: Closing): string {
  if (reason === 'answered') return `${by} ${verbOf(answer)} this on ${moment(time)}.`
  return `${reason === 'expired' ? 'It expired' : 'Its step ended'} on ${moment(time)}, with no answer.`
}

export function GivenAnswer({ task, closing: { answer = {} } }: { task: Task; closing: Closing }): VNode {
  return (
    <>
      {valuePart(task.kind === 'prompt' ? 'The answer' : 'The correction', answer.result)}
      {valuePart('The changed arguments', answer.arguments)}
      {valuePart('The data', answer.data)}
      {valuePart('The comment', answer.comment)}
      {answer.rest && <p>All later steps were confirmed too.</p>}
    </>
  )
}
