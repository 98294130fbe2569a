import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import type { Execution } from '../../client/index.js'
import { quoteAll } from '../../kernel/wording.js'
import { sendOnce, useAction } from '../state/actions.js'
import { client, may } from '../state/session.js'
import { Card, Notice } from '../ui/basics.js'
import { Field, FieldError, Form, jsonIn, textIn } from '../ui/fields.js'

export function SignalForm({ execution: { executionId, signals = [] } }: { execution: Execution }): VNode | null {
  const action = useAction()
  const [sentName, setSentName] = useState<string>()
  if (signals.length === 0 || !may('sendSignal')) return null

  async function send(data: FormData): Promise<void> {
    setSentName(undefined)
    const [name, body = {}] = [textIn(data, '/name'), jsonIn(data, '/body')]
    if (!name) throw new FieldError('/name', 'This is required.')
    await sendOnce(client.minimal.sendSignal, { executionId, name, body })
    setSentName(name)
  }
  return (
    <Card title="Send a signal">
      <Form action={action} submit={send} draft={`signal ${executionId}`}>
        <Field
          path="/name"
          label="Name"
          hint={`Steps wait for ${quoteAll(signals, 5)}.`}
          initial={signals[0]}
          error={action.error}
        />
        <Field path="/body" label="Body, as JSON" placeholder="{}" rows={2} isCode error={action.error} />
        <button class="primary">Send the signal</button>
        {sentName && <Notice tone="good">The signal {sentName} has arrived. It is kept until a step takes it.</Notice>}
      </Form>
    </Card>
  )
}
