// What can be done to a root execution, as far as the role allows.
import type { VNode } from 'preact'
import { useEffect } from 'preact/hooks'
import type { Execution } from '../../client/index.js'
import { useAction } from '../state/actions.js'
import { actsAs, client, may } from '../state/session.js'
import { Card, Failure } from '../ui/basics.js'
import { Field, FieldError, Form, textIn } from '../ui/fields.js'
import { ForkButton } from './fork-dialog.js'

type Budget = NonNullable<Execution['budget']>

/** A budget that is still too small pauses the execution again at once, which would look as if nothing was sent. */
async function resume(executionId: string, budget?: Budget): Promise<void> {
  const { data } = await client.minimal.resumeExecution({ executionId, budget })
  if (data.pauseReason !== 'budget') return
  if (budget) throw new Error(`The budget was raised, and is still too small. ${data.pauseMessage}`)
  const cure = actsAs('editor') ? 'Raise the budget below.' : 'Ask an editor to raise the budget.'
  throw new Error(`It paused again, since its budget does not cover the next call. ${cure}`)
}

export function Controls({ execution }: { execution: Execution }): VNode | null {
  const { executionId, status, endTime, closingAs, parentExecutionId } = execution
  const action = useAction()
  useEffect(action.forget, [status])
  if (endTime) return <ForkButton execution={execution} />
  if (parentExecutionId || !may('pauseExecution')) return null
  if (closingAs) {
    const question = 'End it now? What has not been undone stays as it is, and no `finally` step runs.'
    const endNow = (): Promise<unknown> => client.minimal.cancelExecution({ executionId, undo: false })
    return actsAs('editor') ? (
      <div class="row controls">
        <button class="danger" onClick={() => confirm(question) && action.run(endNow)}>
          End without undoing
        </button>
        <Failure error={action.error} />
      </div>
    ) : null
  }
  return (
    <div class="row controls">
      {status === 'paused' ? (
        <button class="primary" onClick={() => action.run(() => resume(executionId))}>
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
      <Failure error={action.error} />
    </div>
  )
}

const BOUNDS = [
  ['maxTokens', 'Tokens in all'],
  ['maxCost', 'Cost in all'],
] as const

/** No bound may be lowered, and one at least must be raised. */
function raisedIn(data: FormData, budget: Budget): Budget {
  const bounds = BOUNDS.flatMap(([name]) => {
    const [was, path] = [budget[name], `/budget/${name}`]
    const text = textIn(data, path).trim()
    return was === undefined ? [] : { name, path, was, asked: text ? Number(text) : NaN }
  })
  const raised = bounds.filter(({ asked, was }) => asked > was)
  const wrong =
    bounds.find(({ asked, was }) => !Number.isFinite(asked) || asked < was) ?? (raised.length === 0 && bounds[0])
  if (wrong) throw new FieldError(wrong.path, `Give a number above ${wrong.was}.`)
  return Object.fromEntries(raised.map(({ name, asked }) => [name, asked]))
}

export function BudgetForm({ execution }: { execution: Execution }): VNode | null {
  const { executionId, status, pauseReason, parentExecutionId, budget = {} } = execution
  const action = useAction()
  useEffect(action.forget, [status])
  if (pauseReason !== 'budget' || parentExecutionId || !actsAs('editor')) return null
  return (
    <Card title="Raise the budget">
      <Form action={action} submit={async (data) => resume(executionId, raisedIn(data, budget))}>
        <div class="filters">
          {BOUNDS.filter(([name]) => budget[name] !== undefined).map(([name, label]) => (
            <Field
              key={name}
              path={`/budget/${name}`}
              label={label}
              initial={String(budget[name])}
              error={action.error}
            />
          ))}
          <button class="primary">Resume with this budget</button>
        </div>
      </Form>
    </Card>
  )
}
