// Makes an execution a case of a suite that tests what it ran.
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import type { Execution, Output } from '../../client/index.js'
import { useAction } from '../state/actions.js'
import { useQuery } from '../state/requests.js'
import { client, may } from '../state/session.js'
import { Loaded, Notice } from '../ui/basics.js'
import { DialogButton } from '../ui/dialog.js'
import { Field, Form, textIn } from '../ui/fields.js'

interface Props {
  execution: Execution
}

async function suitesFor({ workflowId, revisions }: Execution): Promise<string[]> {
  const ids: string[] = []
  const idOf = (reference = ''): string => reference.split('@')[0] ?? ''
  for await (const suite of client.listSuites({ per_page: 100 }))
    if (idOf(suite.workflowId) === workflowId || Object.hasOwn(revisions.prompts, idOf(suite.promptId)))
      ids.push(suite.id)
  return ids
}

function AddForm({ execution, close }: Props & { close: () => void }): VNode {
  const { executionId, workflowId } = execution
  const [action, suites] = [useAction(), useQuery(() => suitesFor(execution), [executionId])]
  const [added, setAdded] = useState<Output<'addSuiteCase'>>()
  async function add(data: FormData): Promise<void> {
    const expect = textIn(data, '/expect')
      .split('\n')
      .filter((line) => line.trim())
    const request = { suiteId: textIn(data, 'suiteId'), executionId, expect: expect.length > 0 ? expect : undefined }
    setAdded((await client.addSuiteCase(request)).data)
  }
  const closing = (
    <button type="button" onClick={close}>
      Close
    </button>
  )
  if (added)
    return (
      <>
        <Notice tone="good">
          It is a case of <a href={`definitions/suites/${added.suiteId}`}>{added.suiteId}</a> from revision{' '}
          {added.revision}.
        </Notice>
        {closing}
      </>
    )
  return (
    <Loaded query={suites}>
      {(ids) =>
        ids[0] === undefined ? (
          <p class="row">
            No suite tests {workflowId} yet. <a href="new/suites">Write one</a> {closing}
          </p>
        ) : (
          <Form action={action} submit={add} draft={`case ${executionId}`}>
            <Field path="suiteId" label="Suite" choices={ids.map((id) => [id, id])} initial={ids[0]} />
            <Field
              path="/expect"
              label="What should hold (optional)"
              hint="One condition on each line."
              placeholder="result.category == 'refund'"
              rows={2}
              isCode
              error={action.error}
            />
            {!execution.endTime && (
              <Notice tone="warn">
                It has not ended. The case gets no mock for a call, an approval or a signal that is still to come, and
                fails there.
              </Notice>
            )}
            <Notice tone="warn">
              The case is a copy of its inputs, and of what its calls, approvals and signals gave. Erasing the execution
              does not remove it.
            </Notice>
            <div class="actions">
              <button class="primary">Add the case</button>
              {closing}
            </div>
          </Form>
        )
      }
    </Loaded>
  )
}

export function AddToSuite({ execution }: Props): VNode | null {
  if (!may('addSuiteCase') || execution.suiteId !== undefined) return null
  return (
    <DialogButton label="Add to a suite" title="Add this execution to a suite">
      {(close) => <AddForm execution={execution} close={close} />}
    </DialogButton>
  )
}
