import type { VNode } from 'preact'
import { isObject } from '../../kernel/json.js'
import { parseJson } from '../../text/plain.js'
import type { Action } from '../state/actions.js'
import type { WithChildren } from '../ui/basics.js'
import { Field, FieldError, Form, textIn } from '../ui/fields.js'
import { mustFit, SchemaFields, valuesIn } from '../ui/schema-form.js'
import { Correction, correctionIn } from './correction.js'
import type { Task } from './inbox.js'
import type { Answer } from './next-task.js'
import { ArgumentsField, argumentsIn } from './tool-call.js'

export const draftOf = (taskId: string): string => `task ${taskId}`

const APPROVE_LABELS: Record<Task['kind'], string> = {
  prompt: 'Send the answer',
  confirmation: 'Run it',
  approval: 'Approve',
  escalation: 'Approve',
}

function isEmpty(value: unknown): boolean {
  return typeof value === 'string' ? !value.trim() : isObject(value) && Object.keys(value).length === 0
}

function confirmEmpty(question: string): void {
  if (!confirm(question)) throw new FieldError('/result', 'This is empty, so nothing was sent.')
}

async function writtenIn(data: FormData, { jsonSchema }: Task): Promise<unknown> {
  const result = jsonSchema?.properties ? await valuesIn(data, jsonSchema, '/result') : textIn(data, '/result')
  if (isEmpty(result)) confirmEmpty('Your answer is empty. Send it so?')
  return result
}

function confirmedCorrectionIn(data: FormData, task: Task): unknown {
  const result = correctionIn(data, task)
  if (result === undefined && data.has('/result') && !textIn(data, '/result').trim() && !isEmpty(task.result))
    confirmEmpty('The correction is empty. Approve the original, uncorrected?')
  else if (typeof result === 'string' && isEmpty(result))
    confirmEmpty('The correction is empty. Send on an empty text?')
  return result
}

async function answerIn(data: FormData, task: Task): Promise<Answer> {
  const { kind, schema } = task
  if (kind === 'prompt') return { result: await writtenIn(data, task) }
  const choice = textIn(data, 'choice')
  const comment = textIn(data, '/comment') || undefined
  if (choice === 'reject') return { decision: 'reject', comment }
  if (kind === 'confirmation') return { decision: 'approve', comment, rest: choice === 'rest' }
  if (task.toolCall) return { decision: 'approve', comment, arguments: argumentsIn(data, task) }
  if (kind === 'approval')
    return { decision: 'approve', comment, data: schema && (await valuesIn(data, schema, '/data')) }
  return { decision: 'approve', comment, result: confirmedCorrectionIn(data, task) }
}

/** What a repair starts from: the answer that was turned down. */
const rejectedAnswerOf = ({ hints, messages }: Task): string | undefined =>
  hints?.length ? messages?.findLast(({ role }) => role === 'assistant')?.content : undefined

function PromptFields({ task, error }: { task: Task; error?: Error }): VNode {
  const { jsonSchema } = task
  const earlier = rejectedAnswerOf(task)
  if (jsonSchema?.properties)
    return <SchemaFields schema={jsonSchema} path="/result" initial={parseJson(earlier ?? '')?.value} error={error} />
  const hint = jsonSchema && mustFit(jsonSchema)
  return <Field path="/result" label="Your answer" rows={8} initial={earlier} hint={hint} error={error} />
}

/** `children` are notices, which stand beside the buttons. */
export function AnswerForm({
  task,
  action,
  isOpen,
  send,
  children,
}: WithChildren & {
  task: Task
  action: Action
  isOpen: boolean
  send: (answer: Answer) => Promise<unknown>
}): VNode {
  const { kind, schema, correctableStepId } = task
  const { error } = action
  const button = (value: string, text: string, style = ''): VNode => (
    <button name="choice" value={value} class={style} disabled={!isOpen}>
      {text}
    </button>
  )
  return (
    <Form draft={draftOf(task.taskId)} action={action} submit={async (data) => send(await answerIn(data, task))}>
      {/* Enter in a field presses a form's first button, and must decide nothing. */}
      <button disabled hidden />
      {kind === 'prompt' && <PromptFields task={task} error={error} />}
      {correctableStepId !== undefined && <Correction task={task} isOpen={isOpen} error={error} />}
      {task.toolCall && <ArgumentsField task={task} error={error} />}
      {schema && <SchemaFields schema={schema} path="/data" error={error} />}
      {kind !== 'prompt' && <Field path="/comment" label="Comment (optional)" rows={2} error={error} />}
      <div class="row actions">
        {button('approve', task.mayHaveBeenMade ? 'Make it again' : APPROVE_LABELS[kind], 'primary')}
        {kind === 'confirmation' && button('rest', 'Run it, and all the rest')}
        {kind !== 'prompt' && button('reject', 'Reject', 'danger')}
      </div>
      {children}
    </Form>
  )
}
