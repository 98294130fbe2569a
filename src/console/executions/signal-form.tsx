import type { VNode } from 'preact'
import { useRef, useState } from 'preact/hooks'
import { randomId } from '../../client/ids.js'
import { useAction } from '../state/requests.js'
import { client, may } from '../state/session.js'
import { Card, Notice } from '../ui/basics.js'
import { Field, FieldError, Form, jsonIn, textIn } from '../ui/fields.js'
import type { StepsView } from './steps-view.js'

/** Offered while a step waits for something other than a task. */
export function SignalForm({ execution: { executionId, stepResults, tasks }, steps }: StepsView): VNode | null {
  const action = useAction()
  const [sentName, setSentName] = useState<string>()
  /** Sending the same again after a lost reply must not satisfy a second step, so it keeps its key until it is confirmed. */
  const unconfirmed = useRef<{ text: string; idempotencyKey: string } | undefined>(undefined)
  const withTasks = new Set(tasks.map(({ path }) => path.split('/')[0]))
  const listening = steps.filter(({ stepId }) => stepResults[stepId]?.status === 'waiting' && !withTasks.has(stepId))
  if (listening.length === 0 || !may('sendSignal')) return null

  async function send(data: FormData): Promise<void> {
    setSentName(undefined)
    const [name, body = {}] = [textIn(data, '/name').trim(), jsonIn(data, '/body')]
    if (!name) throw new FieldError('/name', 'This is required.')
    const text = JSON.stringify([name, body])
    if (unconfirmed.current?.text !== text) unconfirmed.current = { text, idempotencyKey: randomId('idem') }
    const { idempotencyKey } = unconfirmed.current
    await client.minimal.sendSignal({ executionId, name, body }, { idempotencyKey })
    unconfirmed.current = undefined
    setSentName(name)
  }
  return (
    <Card title="Send a signal">
      <Form action={action} submit={send}>
        <Field
          path="/name"
          label="Name"
          hint="The step's id, unless it states a name."
          initial={listening.find(({ type }) => type === 'signal')?.stepId}
          error={action.error}
        />
        <Field path="/body" label="Body, as JSON" placeholder="{}" rows={2} isCode error={action.error} />
        <button class="primary">Send the signal</button>
        {sentName && <Notice tone="good">The signal {sentName} has arrived. It is kept until a step takes it.</Notice>}
      </Form>
    </Card>
  )
}
