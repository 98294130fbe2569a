// Forks an ended execution, and first says what the service would run again.
import type { VNode } from 'preact'
import { useEffect, useId, useRef } from 'preact/hooks'
import type { Execution, Output } from '../../client/index.js'
import { own, toPointer, toReadable } from '../../kernel/json.js'
import { sendOnce, useAction } from '../state/actions.js'
import { useDraft } from '../state/drafts.js'
import { useQuery } from '../state/requests.js'
import { navigate } from '../state/router.js'
import { actsAs, client, may } from '../state/session.js'
import { shared } from '../state/shared.js'
import { Loaded, Warnings, type WithChildren } from '../ui/basics.js'
import { DialogButton } from '../ui/dialog.js'
import { Field, FieldError, Form, jsonIn, textIn } from '../ui/fields.js'
import { count } from '../ui/format.js'

type PlannedStep = Output<'planFork'>['steps'][number]

const NAMES_SHOWN = 30

const OUTCOMES: [PlannedStep['outcome'], string][] = [
  ['edited', 'Completes with a changed result'],
  ['runs', 'Will run'],
  ['runs_in_part', 'Will run, and may keep some of its items or steps'],
  ['reconsidered', 'Was skipped, and runs if its condition now holds'],
  ['copied_if_same', 'Kept, unless a result that it reads changes'],
  ['copied', 'Kept'],
]

/** Only the reply that starts a fork has its warnings, so they are kept here for the fork's page. */
const lastFork = shared<{ executionId?: string; warnings?: string[] }>({})

export function ForkWarnings({ executionId }: { executionId: string }): VNode {
  const fork = lastFork.use()
  return <Warnings of={fork.executionId === executionId ? fork.warnings : undefined} />
}

function Plan({ steps }: { steps: PlannedStep[] }): VNode {
  return (
    <dl class="plan">
      {OUTCOMES.map(([outcome, title]) => {
        const ids = steps.filter((step) => step.outcome === outcome).map(({ stepId }) => stepId)
        return (
          ids.length > 0 && (
            <div key={outcome}>
              <dt>{title}</dt>
              <dd>
                {ids.slice(0, NAMES_SHOWN).join(', ')}
                {ids.length > NAMES_SHOWN && (
                  <details>
                    <summary>{count(ids.length - NAMES_SHOWN)} more</summary>
                    {ids.slice(NAMES_SHOWN).join(', ')}
                  </details>
                )}
              </dd>
            </div>
          )
        )
      })}
    </dl>
  )
}

function Checkbox({ isOn, set, children }: WithChildren & { isOn: boolean; set: (isOn: boolean) => void }): VNode {
  return (
    <label class="tick">
      <input type="checkbox" checked={isOn} onChange={({ currentTarget }) => set(currentTarget.checked)} /> {children}
    </label>
  )
}

/** What there is to change: the step's result, or else its last answer, such as one that a gate turned down. */
async function lastValueOf({ executionId, stepResults }: Execution, stepId: string): Promise<unknown> {
  const step = own(stepResults, stepId)
  if (step?.resultUrl) return (await client.getStepResult({ executionId, stepId })).data.result
  if (!step?.attempts || step.status === 'completed') return step?.result
  const { data } = await client.listAttempts({ executionId, path: stepId, per_page: 200 })
  return data.findLast(({ path, answer }) => path === stepId && answer !== null)?.answer
}

function resultIn(data: FormData, path: string): unknown {
  const result = data.has('isJson') ? jsonIn(data, path) : textIn(data, path)
  if (!textIn(data, path).trim())
    throw new FieldError(path, 'Give a result. For an empty one, write "" or null as JSON.')
  return result
}

interface Choices {
  stepId: string
  useLatest?: boolean
  isChanged?: boolean
  /** Until it is chosen, it follows the step's result. */
  isJson?: boolean
}

interface Props {
  execution: Execution
  fromStep?: string
}

function ForkForm({ execution, fromStep, close }: Props & { close: () => void }): VNode {
  const { executionId } = execution
  const [action, selectId] = [useAction(), useId()]
  const draft = `fork ${executionId}`
  const [drafted, setDrafted] = useDraft<Choices>(`${draft} choices`)
  const choices = drafted ?? { stepId: fromStep ?? '' }
  const choose = (changes: Partial<Choices>): void => setDrafted({ ...choices, ...changes })
  useEffect(() => {
    if (fromStep && fromStep !== choices.stepId) choose({ stepId: fromStep, isJson: undefined })
  }, [])

  const { stepId, useLatest = false } = choices
  // The steps are remembered, so that the fields stay while the next plan is on its way.
  const known = useRef<PlannedStep[]>(undefined)
  const takes = known.current?.find((step) => step.stepId === stepId)?.takes
  const mayChange = stepId !== '' && actsAs('editor')
  const isChanged = mayChange && choices.isChanged === true && takes !== 'nothing'
  const request = { executionId, useLatest, fromStep: isChanged ? undefined : stepId || undefined }
  const plan = useQuery(async () => {
    const reply = await client.planFork({ ...request, changed: isChanged ? [stepId] : undefined })
    known.current = reply.data.steps
    return reply
  }, [request, isChanged && stepId])
  const last = useQuery(
    async () => ({ value: isChanged ? await lastValueOf(execution, stepId) : undefined }),
    [stepId, isChanged],
  )
  const stepIds = new Set(known.current?.map((step) => step.stepId) ?? Object.keys(execution.stepResults))
  const path = toPointer(['results', stepId])

  async function submit(data: FormData): Promise<void> {
    const results = isChanged ? { [stepId]: resultIn(data, path) } : undefined
    const { data: fork, meta } = await sendOnce(client.minimal.forkExecution, { ...request, results })
    lastFork.set({ executionId: fork.executionId, warnings: meta.warnings })
    close()
    navigate(`executions/${fork.executionId}`)
  }
  function resultField({ value = null }: { value: unknown }): VNode {
    const isJson = choices.isJson ?? (takes === 'json' || (value !== null && typeof value !== 'string'))
    // The text of an answer that did not fit its schema is already meant as JSON.
    const isQuoted = isJson && own(execution.stepResults, stepId)?.status === 'completed'
    const initial = value === null ? '' : isQuoted ? JSON.stringify(value, null, 2) : toReadable(value)
    const hint = "The step's own gates do not judge it. It is marked with your name."
    return (
      <>
        <Field
          path={path}
          label="Changed result"
          hint={hint}
          initial={initial}
          rows={6}
          isCode={isJson}
          error={action.error}
        />
        <Checkbox isOn={isJson} set={(isOn) => choose({ isJson: isOn })}>
          It is JSON
        </Checkbox>
        {isJson && <input type="hidden" name="isJson" />}
      </>
    )
  }
  return (
    <Form action={action} submit={submit} draft={draft}>
      <div class="field">
        <label for={selectId}>From the step</label>
        <select
          id={selectId}
          value={stepId}
          onChange={({ currentTarget }) => choose({ stepId: currentTarget.value, isJson: undefined })}
        >
          <option value="">None: keep all that completed</option>
          {[...(stepId ? stepIds.add(stepId) : stepIds)].map((id) => (
            <option value={id}>{id}</option>
          ))}
        </select>
      </div>
      <Checkbox isOn={useLatest} set={(isOn) => choose({ useLatest: isOn })}>
        Use the newest revisions, or the released ones
      </Checkbox>
      {mayChange && takes === 'nothing' && (
        <p class="muted">
          An approval, a gate step or a <code>finally</code> step cannot be given a result.
        </p>
      )}
      {mayChange && takes !== 'nothing' && (
        <Checkbox isOn={isChanged} set={(isOn) => choose({ isChanged: isOn })}>
          Change its result, in place of running it
        </Checkbox>
      )}
      {isChanged && <Loaded query={last}>{resultField}</Loaded>}
      <div class="planned" aria-live="polite">
        <Loaded query={plan}>
          {({ data, meta }) => (
            <>
              <Plan steps={data.steps} />
              <Warnings of={meta.warnings} />
            </>
          )}
        </Loaded>
      </div>
      <div class="actions">
        <button class="primary" disabled={!plan.value || !last.value}>
          Start the fork
        </button>
        <button type="button" onClick={close}>
          Close
        </button>
      </div>
    </Form>
  )
}

export function ForkButton({ execution, fromStep }: Props): VNode | null {
  const { endTime, parentExecutionId, suiteId } = execution
  if (!endTime || parentExecutionId || suiteId !== undefined || !may('forkExecution')) return null
  return (
    <DialogButton label={fromStep ? `Fork from ${fromStep}` : 'Fork'} title="Fork this execution">
      {(close) => <ForkForm execution={execution} fromStep={fromStep} close={close} />}
    </DialogButton>
  )
}
