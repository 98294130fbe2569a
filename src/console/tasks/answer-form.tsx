import type { VNode } from 'preact'
import type { Input } from '../../client/index.js'
import { toReadable } from '../../kernel/json.js'
import type { Action } from '../state/requests.js'
import { Field, Form, jsonIn, SchemaFields, textIn, valuesIn } from '../ui/fields.js'
import type { Task } from './inbox.js'

export type Answer = Omit<Input<'completeTask'>, 'taskId'>

function answerIn(data: FormData, { kind, schema, jsonSchema, content }: Task): Answer {
  if (kind === 'prompt')
    return { result: jsonSchema?.properties ? valuesIn(data, jsonSchema, '/result') : textIn(data, '/result') }
  const choice = textIn(data, 'choice')
  const comment = textIn(data, '/comment') || undefined
  if (choice === 'reject') return { decision: 'reject', comment }
  if (kind === 'confirmation') return { decision: 'approve', comment, rest: choice === 'rest' }
  if (kind === 'approval') return { decision: 'approve', comment, data: schema && valuesIn(data, schema, '/data') }
  const isCorrected = data.has('/result') && textIn(data, '/result') !== toReadable(content).replaceAll('\r\n', '\n')
  const result = isCorrected
    ? typeof content === 'string'
      ? textIn(data, '/result')
      : jsonIn(data, '/result')
    : undefined
  return { decision: 'approve', comment, result }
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
  const { kind, schema, jsonSchema, content, correctableStepId } = task
  const { error } = action
  const button = (value: string, text: string, style = ''): VNode => (
    <button name="choice" value={value} class={style} disabled={!isOpen}>
      {text}
    </button>
  )
  return (
    <Form action={action} submit={(data) => send(answerIn(data, task))}>
      {/* Enter in a field presses a form's first button, and must decide nothing. */}
      <button disabled hidden />
      {kind === 'prompt' &&
        (jsonSchema?.properties ? (
          <SchemaFields schema={jsonSchema} path="/result" error={error} />
        ) : (
          <Field
            path="/result"
            label="Your answer"
            rows={8}
            hint={jsonSchema && `It must fit ${JSON.stringify(jsonSchema)}`}
            error={error}
          />
        ))}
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
        {button(
          'approve',
          kind === 'prompt' ? 'Send the answer' : kind === 'confirmation' ? 'Run it' : 'Approve',
          'primary',
        )}
        {kind === 'confirmation' && button('rest', 'Run it, and all the rest')}
        {kind !== 'prompt' && button('reject', 'Reject', 'danger')}
      </div>
    </Form>
  )
}
