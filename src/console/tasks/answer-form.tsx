import type { VNode } from 'preact'
import type { Input } from '../../client/index.js'
import { toReadable } from '../../kernel/json.js'
import { parseJson } from '../../text/plain.js'
import type { Action } from '../state/actions.js'
import { Field, Form, jsonIn, textIn } from '../ui/fields.js'
import { SchemaFields, valuesIn } from '../ui/schema-form.js'
import type { Task } from './inbox.js'

export type Answer = Omit<Input<'completeTask'>, 'taskId'>

const YES: Record<Task['kind'], string> = {
  prompt: 'Send the answer',
  confirmation: 'Run it',
  approval: 'Approve',
  escalation: 'Approve',
}

/** Nothing if the content was left as it is. */
function correctionIn(data: FormData, content: unknown): unknown {
  const text = textIn(data, '/result')
  if (!data.has('/result') || text === toReadable(content).replaceAll('\r\n', '\n')) return undefined
  return typeof content === 'string' ? text : jsonIn(data, '/result')
}

async function answerIn(data: FormData, { kind, schema, jsonSchema, content }: Task): Promise<Answer> {
  if (kind === 'prompt')
    return { result: jsonSchema?.properties ? await valuesIn(data, jsonSchema, '/result') : textIn(data, '/result') }
  const choice = textIn(data, 'choice')
  const comment = textIn(data, '/comment') || undefined
  if (choice === 'reject') return { decision: 'reject', comment }
  if (kind === 'confirmation') return { decision: 'approve', comment, rest: choice === 'rest' }
  if (kind === 'approval')
    return { decision: 'approve', comment, data: schema && (await valuesIn(data, schema, '/data')) }
  return { decision: 'approve', comment, result: correctionIn(data, content) }
}

/** What a repair starts from: the answer that was turned down. */
const turnedDown = ({ hints, messages }: Task): string | undefined =>
  hints?.length ? messages?.findLast(({ role }) => role === 'assistant')?.content : undefined

function PromptFields({ task, error }: { task: Task; error?: Error }): VNode {
  const { jsonSchema } = task
  const earlier = turnedDown(task)
  if (jsonSchema?.properties)
    return <SchemaFields schema={jsonSchema} path="/result" initial={parseJson(earlier ?? '')?.value} error={error} />
  const hint = jsonSchema && `It must fit ${JSON.stringify(jsonSchema)}`
  return <Field path="/result" label="Your answer" rows={8} initial={earlier} hint={hint} error={error} />
}

export function AnswerForm({
  task,
  action,
  isOpen,
  send,
}: {
  task: Task
  action: Action
  isOpen: boolean
  send: (answer: Answer) => Promise<unknown>
}): VNode {
  const { kind, schema, content, correctableStepId } = task
  const { error } = action
  const button = (value: string, text: string, style = ''): VNode => (
    <button name="choice" value={value} class={style} disabled={!isOpen}>
      {text}
    </button>
  )
  return (
    <Form draft={`task ${task.taskId}`} action={action} submit={async (data) => send(await answerIn(data, task))}>
      {/* Enter in a field presses a form's first button, and must decide nothing. */}
      <button disabled hidden />
      {kind === 'prompt' && <PromptFields task={task} error={error} />}
      {correctableStepId !== undefined && (
        <Field
          path="/result"
          label={`The answer of ${correctableStepId}`}
          hint="Correct it here, or approve it as it is."
          rows={10}
          initial={toReadable(content)}
          isCode={typeof content !== 'string'}
          error={error}
        />
      )}
      {schema && <SchemaFields schema={schema} path="/data" error={error} />}
      {kind !== 'prompt' && <Field path="/comment" label="Comment (optional)" rows={2} error={error} />}
      <div class="row actions">
        {button('approve', YES[kind], 'primary')}
        {kind === 'confirmation' && button('rest', 'Run it, and all the rest')}
        {kind !== 'prompt' && button('reject', 'Reject', 'danger')}
      </div>
    </Form>
  )
}
