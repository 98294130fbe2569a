import type { ComponentChildren, VNode } from 'preact'
import { useMemo, useRef } from 'preact/hooks'
import type { Execution } from '../../client/index.js'
import { own } from '../../kernel/json.js'
import { useEvents } from '../state/live.js'
import { hasStatus, useQuery } from '../state/requests.js'
import { withQuery } from '../state/router.js'
import { client } from '../state/session.js'
import { AddToSuite } from '../suites/add-case.js'
import { TaskList } from '../tasks/inbox.js'
import { StartedBy } from '../triggers/started-by.js'
import { Card, Fact, Heading, Loaded, Notice, Tabs, Text } from '../ui/basics.js'
import { cost, count, duration, moment } from '../ui/format.js'
import { lazy } from '../ui/lazy.js'
import { ClosingNotices } from './closing.js'
import { BudgetForm, Controls } from './controls.js'
import { ForkButton, ForkWarnings } from './fork-dialog.js'
import { Forks } from './forks.js'
import { useFollowing } from './following.js'
import { elapsedOf, ExecutionStatus, Labels } from './list.js'
import { Revisions } from './revisions.js'
import { SignalForm } from './signal-form.js'
import { LargeResult, StepPanel } from './step-panel.js'
import type { Step } from './steps-view.js'
import { useTicking } from './ticking.js'
import { Timeline } from './timeline.js'

const TASKS_SHOWN = 20

const StepGraph = lazy(async () => (await import('./graph.js')).StepGraph)

function Elapsed({ execution }: { execution: Execution }): VNode {
  useTicking(!execution.endTime)
  return <>{duration(elapsedOf(execution))}</>
}

function Facts({ execution }: { execution: Execution }): VNode {
  const { progress, startTime, usage, budget } = execution
  const spent = (
    used: number,
    most: number | undefined,
    format: (value: number) => string,
    what: string,
  ): ComponentChildren =>
    most === undefined ? (
      format(used)
    ) : (
      <>
        {format(used)} <span class="muted">of {format(most)}</span>
        <meter value={used} max={most} aria-label={`${what} against the budget`} />
      </>
    )
  return (
    <dl class="facts card">
      <Fact name="Status">
        <ExecutionStatus of={execution} />
      </Fact>
      <Fact name="Steps">
        {progress.completedSteps} of {progress.totalSteps}
      </Fact>
      <Fact name="Started">{moment(startTime)}</Fact>
      <Fact name="Duration">
        <Elapsed execution={execution} />
      </Fact>
      <Fact name="Tokens">{spent(usage.inputTokens + usage.outputTokens, budget?.maxTokens, count, 'Tokens')}</Fact>
      <Fact name="Cost">{spent(usage.cost, budget?.maxCost, cost, 'Cost')}</Fact>
    </dl>
  )
}

function Lineage({ execution }: { execution: Execution }): VNode {
  const { executionId, parentExecutionId, forkedFrom, suiteId } = execution
  return (
    <>
      {suiteId ? (
        <a href={`definitions/suites/${suiteId}`}>The suite {suiteId}</a>
      ) : (
        <a href="executions">Executions</a>
      )}{' '}
      ›{' '}
      {parentExecutionId && (
        <>
          <a href={`executions/${parentExecutionId}`}>its parent</a> ›{' '}
        </>
      )}
      <code>{executionId}</code>
      {forkedFrom && (
        <>
          , a fork of <a href={`executions/${forkedFrom}`}>an earlier one</a>
        </>
      )}
    </>
  )
}

interface Props {
  execution: Execution
  steps: Step[]
  query: URLSearchParams
  arriving: ReadonlyMap<string, string>
  onMissing: () => void
}

/** The step whose panel opens when the address names none. The last one may have been skipped, or never reached. */
function firstShownOf({ error, currentStep, stepResults }: Execution, steps: Step[]): string {
  const lastRun = steps.findLast(({ stepId }) => {
    const entry = own(stepResults, stepId)
    return entry?.status === 'completed' || Boolean(entry?.attempts)
  })
  return error?.stepId ?? currentStep ?? (lastRun ?? steps[0])?.stepId ?? ''
}

function ExecutionView({ execution, steps, query, arriving, onMissing }: Props): VNode {
  const { executionId, workflowId, status, error, tasks, pauseMessage, inputs, labels } = execution
  const path = query.get('step') ?? firstShownOf(execution, steps)
  const [stepId] = path.split('/')
  const isTimeline = query.get('view') === 'timeline'
  // Text arrives many times a second, and changes nothing in a thousand steps.
  const drawing = useMemo(
    () =>
      isTimeline ? (
        <Timeline execution={execution} steps={steps} chosen={stepId} />
      ) : (
        <StepGraph execution={execution} steps={steps} chosen={stepId} />
      ),
    [execution, steps, stepId, isTimeline],
  )
  return (
    <>
      <Heading title={workflowId} above={<Lineage execution={execution} />}>
        <Labels of={labels} />
        <AddToSuite execution={execution} />
        <Controls execution={execution} />
      </Heading>
      <StartedBy of={execution} />
      {error && (
        <Notice tone="bad">
          <strong>
            It failed{error.stepId && ` at ${error.stepId}`} ({error.kind}).
          </strong>{' '}
          {error.message}
        </Notice>
      )}
      {execution.queued && (
        <Notice tone="warn">
          It waits for its turn in <a href={`queue?workflow=${workflowId}`}>the queue</a>
          {execution.concurrencyKey && `, under the key "${execution.concurrencyKey}"`}.
        </Notice>
      )}
      <ClosingNotices execution={execution} />
      <ForkWarnings executionId={executionId} />
      <Forks of={execution} />
      <Facts execution={execution} />
      {pauseMessage && <Notice tone="warn">{pauseMessage}</Notice>}
      <BudgetForm execution={execution} />
      <SignalForm execution={execution} />
      {tasks.length > 0 && (
        <Card
          title="Waiting on"
          aside={tasks.length > TASKS_SHOWN && <a href="tasks">{count(tasks.length - TASKS_SHOWN)} more</a>}
        >
          <TaskList tasks={tasks.slice(0, TASKS_SHOWN)} />
        </Card>
      )}
      <div class="columns steps">
        <Card
          title="Steps"
          aside={
            <Tabs
              label="View of the steps"
              tabs={[
                ['Graph', withQuery({ view: undefined }), !isTimeline],
                ['Timeline', withQuery({ view: 'timeline' }), isTimeline],
              ]}
            />
          }
        >
          {drawing}
        </Card>
        <StepPanel
          execution={execution}
          path={path}
          type={steps.find((step) => step.stepId === stepId)?.type}
          query={query}
          arriving={arriving}
          actions={<ForkButton execution={execution} fromStep={stepId} />}
          onMissing={onMissing}
        />
      </div>
      <div class="columns steps">
        <Card title="Inputs">
          <Text value={inputs} />
        </Card>
        {status === 'completed' && (
          <Card title="Final result">
            {execution.resultUrl ? <LargeResult executionId={executionId} /> : <Text value={execution.finalResult} />}
          </Card>
        )}
      </div>
      <Revisions of={execution.revisions} />
    </>
  )
}

/** Nothing is left of an erased execution, so only a page that has shown it can tell it from a wrong address. */
function Missing({ executionId, lastSeen }: { executionId: string; lastSeen?: Execution }): VNode {
  const fate = lastSeen?.parentExecutionId ? 'erased, or replaced by a later attempt of its step' : 'erased'
  return (
    <>
      <Heading title={lastSeen?.workflowId ?? 'No such execution'} above={<a href="executions">Executions</a>} />
      <Notice tone="warn">
        The execution <code>{executionId}</code> has been {lastSeen ? fate : 'erased, or never existed'}.
      </Notice>
    </>
  )
}

export function ExecutionPage({ executionId, query }: { executionId: string; query: URLSearchParams }): VNode {
  const execution = useQuery(async () => (await client.getExecution({ executionId })).data, [executionId])
  const graph = useQuery(async () => (await client.getExecutionGraph({ executionId })).data.steps, [executionId])
  const arriving = useEvents(execution.value && !execution.value.endTime ? executionId : undefined, execution.refresh)
  useFollowing(execution)
  const seen = useRef<Execution>(undefined)
  seen.current = execution.value ?? seen.current
  if (hasStatus(execution.error, 404)) return <Missing executionId={executionId} lastSeen={seen.current} />
  return (
    <Loaded query={execution}>
      {(value) => (
        <Loaded query={graph}>
          {(steps) => (
            <ExecutionView
              execution={value}
              steps={steps}
              query={query}
              arriving={arriving}
              onMissing={execution.refresh}
            />
          )}
        </Loaded>
      )}
    </Loaded>
  )
}
