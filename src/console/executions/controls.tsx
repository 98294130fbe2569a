// What can be done to a root execution, as far as the role allows.
import type { VNode } from 'preact'
import type { Execution } from '../../client/index.js'
import { type Action, useAction } from '../state/actions.js'
import { navigate } from '../state/router.js'
import { actsAs, client, may } from '../state/session.js'
import { shared } from '../state/shared.js'
import { Card, Notice } from '../ui/basics.js'
import { Form } from '../ui/fields.js'
import { SchemaFields, valuesIn } from '../ui/schema-form.js'

interface Props {
  execution: Execution
  action: Action
}

/** Only the reply that starts a fork has its warnings, so they are kept here for the fork's page. */
const lastFork = shared<{ executionId?: string; warnings?: string[] }>({})

export function ForkWarnings({ executionId }: { executionId: string }): VNode {
  const fork = lastFork.use()
  const warnings = (fork.executionId === executionId && fork.warnings) || []
  return (
    <>
      {warnings.map((warning) => (
        <Notice key={warning} tone="warn">
          {warning}
        </Notice>
      ))}
    </>
  )
}

export function ForkButton({
  execution: { executionId, endTime, parentExecutionId },
  action,
  fromStep,
}: Props & { fromStep?: string }): VNode | null {
  if (!endTime || parentExecutionId || !may('forkExecution')) return null
  async function fork(useLatest: boolean): Promise<void> {
    const { data, meta } = await client.minimal.forkExecution({ executionId, fromStep, useLatest })
    lastFork.set({ executionId: data.executionId, warnings: meta.warnings })
    navigate(`executions/${data.executionId}`)
  }
  return fromStep ? (
    <button onClick={() => action.run(() => fork(false))}>Fork from {fromStep}</button>
  ) : (
    <>
      <button title="Starts anew, and keeps the steps that completed" onClick={() => action.run(() => fork(false))}>
        Fork
      </button>
      <button title="Also runs again what the newest revisions change" onClick={() => action.run(() => fork(true))}>
        Fork with the newest revisions
      </button>
    </>
  )
}

export function Controls({ execution, action }: Props): VNode | null {
  const { executionId, status, endTime, parentExecutionId } = execution
  if (endTime) return <ForkButton execution={execution} action={action} />
  if (parentExecutionId || !may('pauseExecution')) return null
  return (
    <>
      {status === 'paused' ? (
        <button class="primary" onClick={() => action.run(() => client.minimal.resumeExecution({ executionId }))}>
          Resume
        </button>
      ) : (
        <button onClick={() => action.run(() => client.minimal.pauseExecution({ executionId }))}>Pause</button>
      )}
      <button
        class="danger"
        onClick={() =>
          confirm('Cancel this execution?') && action.run(() => client.minimal.cancelExecution({ executionId }))
        }
      >
        Cancel
      </button>
    </>
  )
}

const BOUNDS = [
  ['maxTokens', 'Tokens in all'],
  ['maxCost', 'Cost in all'],
] as const

export function BudgetForm({
  execution: { executionId, pauseReason, parentExecutionId, budget = {} },
}: {
  execution: Execution
}): VNode | null {
  const action = useAction()
  if (pauseReason !== 'budget' || parentExecutionId || !actsAs('editor')) return null
  const bounds = BOUNDS.filter(([name]) => budget[name] !== undefined)
  const schema = {
    properties: Object.fromEntries(
      bounds.map(([name, title]) => [name, { type: 'number', title, default: budget[name] }]),
    ),
    required: bounds.map(([name]) => name),
  }
  return (
    <Card title="Raise the budget">
      <Form
        action={action}
        submit={async (data) =>
          client.minimal.resumeExecution({
            executionId,
            budget: (await valuesIn(data, schema, '/budget')) as Execution['budget'],
          })
        }
      >
        <div class="filters">
          <SchemaFields schema={schema} path="/budget" error={action.error} />
          <button class="primary">Resume with this budget</button>
        </div>
      </Form>
    </Card>
  )
}
