import type { VNode } from 'preact'
import type { Prompt, Workflow } from '../../client/index.js'
import type { JsonObject } from '../../kernel/json.js'
import { fieldsOf } from '../../text/schema-fields.js'
import { useAction } from '../state/actions.js'
import { navigate } from '../state/router.js'
import { client } from '../state/session.js'
import { Card } from '../ui/basics.js'
import { Field, Form, objectIn, textIn } from '../ui/fields.js'
import { SchemaFields, valuesIn } from '../ui/schema-form.js'
import type { Kind, Revision } from './kinds.js'

function schemaOfArguments({ arguments: all = [] }: Prompt): JsonObject {
  return {
    properties: Object.fromEntries(
      all.map(({ name, type, description, default: preset }) => [name, { type, description, default: preset }]),
    ),
    required: all.filter(({ required }) => required).map(({ name }) => name),
  }
}

export function RunForm({ kind, shown: { id, revision, definition } }: { kind: Kind; shown: Revision }): VNode {
  const action = useAction()
  const { error } = action
  const isWorkflow = kind.name === 'Workflow'
  const declared = isWorkflow ? (definition as Workflow).inputSchema : schemaOfArguments(definition as Prompt)
  const isDeclared = declared !== undefined && fieldsOf(declared).length > 0
  const schema = isDeclared ? declared : { properties: { content: { type: 'string' } } }
  const takesOthers = !isDeclared || (isWorkflow && declared.additionalProperties !== false)

  async function start(data: FormData): Promise<void> {
    const inputs = { ...objectIn(data, 'more'), ...((await valuesIn(data, schema, '/inputs')) as JsonObject) }
    const request = { inputs, executionOptions: { model: textIn(data, '/executionOptions/model').trim() || undefined } }
    const reference = `${id}@${revision}`
    const started = await (isWorkflow
      ? client.minimal.executeWorkflow({ workflowId: reference, ...request })
      : client.minimal.executePrompt({ promptId: reference, ...request }))
    navigate(`executions/${started.data.executionId}`)
  }
  return (
    <div class="narrow">
      <Card title="Inputs">
        <Form action={action} submit={start}>
          <SchemaFields schema={schema} path="/inputs" error={error} />
          {takesOthers && (
            <Field
              path="more"
              label="Other inputs, as JSON (optional)"
              placeholder='{"tone": "dry"}'
              rows={2}
              isCode
              error={error}
            />
          )}
          <Field
            path="/executionOptions/model"
            label="Model (optional)"
            placeholder="provider/model"
            hint="For steps that name none. With caller, you write the answers."
            error={error}
          />
          <div class="actions">
            <button class="primary">Start</button>
          </div>
        </Form>
      </Card>
    </div>
  )
}
