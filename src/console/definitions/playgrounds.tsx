import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import type { Gate, Output } from '../../client/index.js'
import { useAction } from '../state/actions.js'
import { client, identity, may } from '../state/session.js'
import { Card, Empty, Text } from '../ui/basics.js'
import { Field, Form, objectIn, textIn } from '../ui/fields.js'
import { count } from '../ui/format.js'
import { Messages, Verdict } from '../ui/verdict.js'
import type { Revision } from './kinds.js'

export function GatePlayground({ shown: { id, revision, definition } }: { shown: Revision }): VNode {
  const action = useAction()
  const [evaluation, setEvaluation] = useState<Output<'evaluateGate'>>()
  async function judge(data: FormData): Promise<void> {
    setEvaluation(undefined)
    const context = {
      content: textIn(data, '/context/content'),
      metadata: objectIn(data, '/context/metadata'),
    }
    // A trial stays out of the gate's metrics, where the role allows that.
    const reply = may('tryGate')
      ? client.tryGate({ definition: definition as Gate, context })
      : client.evaluateGate({ gateId: `${id}@${revision}`, context })
    setEvaluation((await reply).data)
  }
  return (
    <div class="columns">
      <Card title="Content">
        <Form action={action} submit={judge}>
          <Field path="/context/content" label="Text to judge" rows={12} error={action.error} />
          <Field path="/context/metadata" label="Metadata, as JSON (optional)" rows={2} isCode error={action.error} />
          <div class="actions">
            <button class="primary">Judge it</button>
          </div>
        </Form>
      </Card>
      <Card title="Verdict">
        <div aria-live="polite">
          {evaluation ? (
            <Verdict of={evaluation} />
          ) : (
            <Empty>Paste some text, and see how each requirement scores it.</Empty>
          )}
        </div>
      </Card>
    </div>
  )
}

const RUNTIMES = ['desktop', 'cli', 'server'] as const

export function EnvelopePlayground({ shown: { id, revision, definition } }: { shown: Revision }): VNode {
  const action = useAction()
  const [adaptations, setAdaptations] = useState<Output<'renderEnvelope'>[]>([])
  const names = Array.from(
    JSON.stringify(definition.sections).matchAll(/\{\{-?\s*([\p{L}_][\p{L}\p{N}_-]*)/gu),
    ([, name = '']) => [name, `(${name})`],
  )
  async function render(data: FormData): Promise<void> {
    const variables = objectIn(data, '/variables')
    const allowed = RUNTIMES.filter((runtime) => (identity.get()?.runtime ?? runtime) === runtime)
    const replies = await Promise.all(
      allowed.map((runtime) => client.renderEnvelope({ envelopeId: `${id}@${revision}`, runtime, variables })),
    )
    setAdaptations(replies.map((reply) => reply.data))
  }
  return (
    <>
      <Card>
        <Form action={action} submit={render}>
          <Field
            path="/variables"
            label="Variables, as JSON"
            rows={4}
            isCode
            initial={JSON.stringify(Object.fromEntries(names), null, 2)}
            error={action.error}
          />
          <div class="actions">
            <button class="primary">Render</button>
          </div>
        </Form>
      </Card>
      <div class="columns three">
        {adaptations.map(({ runtime, finalContent, messages, tokenCount, trimmed }) => (
          <Card
            key={runtime}
            title={runtime}
            aside={
              <span class="muted">
                {count(tokenCount)} tokens{trimmed.length > 0 && `, after trimming ${trimmed.join(', ')}`}
              </span>
            }
          >
            <h3>A person sees</h3>
            <Text value={finalContent} />
            <h3>The model gets</h3>
            <Messages of={messages} />
          </Card>
        ))}
      </div>
    </>
  )
}
