import type { VNode } from 'preact'
import type { Prompt, Workflow } from '../../client/index.js'
import { canonicalJson, type JsonObject } from '../../kernel/json.js'
import { fieldsOf } from '../../text/schema-fields.js'
import { sendOnce, useAction } from '../state/actions.js'
import { navigate } from '../state/router.js'
import { client } from '../state/session.js'
import { Card } from '../ui/basics.js'
import { Field, Form, objectIn, textIn } from '../ui/fields.js'
import { SchemaFields, valuesIn } from '../ui/schema-form.js'
import type { Kind, Revision } from './kinds.js'

export interface TrialProps {
  kind: Kind
  shown: Revision
  /** The address names the revision, so a newer one is not followed. */
  isPinned: boolean
  /** Reads it again, since a newer revision may have come since the page last looked. */
  reread: () => Promise<Revision>
}

const READ_AS = {
  text: { type: 'string' },
  json: { type: ['object', 'array'], description: 'A list or an object.' },
}

/** The declared inputs, or else those that the templates read. A prompt can have both. */
function schemaOf(kind: Kind, { definition, inputs = [] }: Revision): JsonObject {
  const { inputSchema } = definition as Workflow
  if (inputSchema && (fieldsOf(inputSchema).length > 0 || inputSchema.additionalProperties === false))
    return inputSchema
  const declared = (kind.name === 'Prompt' && (definition as Prompt).arguments) || []
  const others = inputs.filter(({ name }) => !declared.some((argument) => argument.name === name))
  const properties: [string, JsonObject][] = [
    ...declared.map(({ name, type, description, default: preset }): [string, JsonObject] => [
      name,
      { type, description, default: preset },
    ]),
    ...others.map(({ name, takes }): [string, JsonObject] => [name, READ_AS[takes]]),
  ]
  const required = [...declared.filter((each) => each.required), ...others.filter(({ isOptional }) => !isOptional)]
  return { properties: Object.fromEntries(properties), required: required.map(({ name }) => name) }
}

export function RunForm({ kind, shown, isPinned, reread }: TrialProps): VNode {
  const action = useAction()
  const { error } = action
  const { id, revision } = shown
  const schema = schemaOf(kind, shown)
  const hasFields = fieldsOf(schema).length > 0

  async function start(data: FormData): Promise<void> {
    const typed = hasFields ? ((await valuesIn(data, schema, '/inputs')) as JsonObject) : {}
    const inputs = { ...objectIn(data, 'more'), ...typed }
    const request = { inputs, executionOptions: { model: textIn(data, '/executionOptions/model').trim() || undefined } }
    const newest = await reread()
    if (canonicalJson(schemaOf(kind, newest)) !== canonicalJson(schema))
      throw new Error(`Nothing was started: revision ${newest.revision} has other inputs. Check them, and start again.`)
    // Without a revision, a second try is the same request even if another revision has come between.
    const reference = isPinned ? `${id}@${revision}` : id
    const started = await (kind.name === 'Workflow'
      ? sendOnce(client.minimal.executeWorkflow, { workflowId: reference, ...request })
      : sendOnce(client.minimal.executePrompt, { promptId: reference, ...request }))
    navigate(`executions/${started.data.executionId}`)
  }
  return (
    <div class="narrow">
      <Card title="Inputs" aside={<span class="muted">For revision {revision}</span>}>
        <Form action={action} submit={start} draft={`run ${kind.folder}/${id}`}>
          {hasFields && <SchemaFields schema={schema} path="/inputs" error={error} />}
          {schema.additionalProperties !== false && (
            <Field
              path="more"
              label="Other inputs, as JSON (optional)"
              placeholder='{"tone": "dry"}'
              hint={
                hasFields && !shown.definition.inputSchema
                  ? 'To give a number in place of text, leave its field blank and give it here.'
                  : undefined
              }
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
