import type { ComponentChildren, VNode } from 'preact'
import { useEffect } from 'preact/hooks'
import type { Execution } from '../../client/index.js'
import { own } from '../../kernel/json.js'
import { conversationHref } from '../definitions/conversations.js'
import { hasStatus, useQuery } from '../state/requests.js'
import { client } from '../state/session.js'
import { Card, Loaded, Text } from '../ui/basics.js'
import { NoRows, pageIn, Pager } from '../ui/pager.js'
import { Attempts } from './attempts.js'
import { Items, panelHref, StepStatus } from './items.js'
import { StepNotices } from './step-notices.js'
import { isOpen, type StepEntry } from './steps-view.js'

/** For a result that was too large to come with its execution. */
export function LargeResult({ executionId, stepId }: { executionId: string; stepId?: string }): VNode {
  const query = useQuery(
    () => (stepId ? client.getStepResult({ executionId, stepId }) : client.getFinalResult({ executionId })),
    [executionId, stepId],
  )
  return <Loaded query={query}>{({ data }) => <Text value={data.result} />}</Loaded>
}

/** Changes whenever there may be more to read of a step: with each poll while it runs, and otherwise with its entry. */
function changeKeyOf(execution: Execution, step: Execution['stepResults'][string] | undefined): unknown {
  if (step?.status === 'running' || step?.undo?.status === 'running') return execution
  return JSON.stringify([{ ...step, duration: 0, result: null }, execution.tasks.map(({ taskId }) => taskId)])
}

function whyNoAttempts(step: StepEntry | undefined, outer: StepEntry | undefined): string {
  if (step?.status === 'skipped') return 'It was skipped.'
  return outer?.copied ? 'It was kept with the whole of its loop, whose result holds it.' : 'It has not run.'
}

interface Props {
  execution: Execution
  /** A step's id, or the path of one of its items. */
  path: string
  /** The step's type. */
  type?: string
  query: URLSearchParams
  arriving: ReadonlyMap<string, string>
  actions: ComponentChildren
  /** Called when the execution turns out to be gone. */
  onMissing: () => void
}

export function StepPanel({ execution, path, type, query, arriving, actions, onMissing }: Props): VNode {
  const { executionId, stepResults, forkedFrom } = execution
  const parts = path.split('/')
  const [stepId = ''] = parts
  const outer = own(stepResults, stepId)
  const isItem = parts.length > 1
  const page = pageIn(query, 'attempts')
  const details = useQuery(
    () =>
      Promise.all([
        client.listAttempts({ executionId, path, page }),
        isItem ? client.listLoopItems({ executionId, item: path }) : undefined,
        outer?.undo ? client.listAttempts({ executionId, path: `${path}/~undo` }) : undefined,
      ]),
    [executionId, path, page],
  )
  const changeKey = changeKeyOf(execution, outer)
  useEffect(details.refresh, [changeKey])
  useEffect(() => {
    if (hasStatus(details.error, 404)) onMissing()
  }, [details.error])
  const item = details.value?.[1]?.data[0]
  const step: StepEntry | undefined = isItem ? item : outer
  const ownType = isItem ? item?.type : type
  const texts = [...arriving].filter(([from]) => from === path || from.startsWith(`${path}/`)).slice(0, 3)
  const title = parts.map((part, index) =>
    index < parts.length - 1 ? (
      <>
        <a href={panelHref(parts.slice(0, index + 1).join('/'))}>{part}</a> ›{' '}
      </>
    ) : (
      part
    ),
  )
  return (
    <Card
      title={title}
      aside={
        <>
          {step && <StepStatus of={step} />}
          {actions}
        </>
      }
    >
      {step && (
        <StepNotices step={step} type={ownType} sourceHref={forkedFrom && `executions/${forkedFrom}?step=${stepId}`} />
      )}
      {step?.executionId && (
        <p>
          <a class="button" href={`executions/${step.executionId}`}>
            Open its child execution
          </a>
        </p>
      )}
      {step?.conversation && (
        <p>
          <a class="button" href={conversationHref(execution.workflowId, step.conversation)}>
            Open its conversation
          </a>
        </p>
      )}
      {step?.items && !step.copied && (
        <Items executionId={executionId} path={path} loop={step} query={query} changeKey={changeKey} />
      )}
      <Loaded query={details}>
        {([attempts, , undos]) => {
          const isLastAnswer = JSON.stringify(attempts.data.at(-1)?.answer) === JSON.stringify(step?.result)
          const showsResult = step?.status === 'completed' && !isLastAnswer
          // Until it ends, a loop's own attempt says nothing that its items do not.
          const shown = attempts.data.filter(({ status }) => !isOpen(status) || !step?.items || step.gateResults)
          return (
            <>
              <Attempts of={shown} isGateStep={ownType === 'gate'} />
              <Pager of={attempts.pagination} name="attempts" />
              {showsResult && (
                <>
                  <h3>Result</h3>
                  {step.resultUrl ? (
                    <LargeResult executionId={executionId} stepId={path} />
                  ) : (
                    <Text value={step.result} />
                  )}
                </>
              )}
              {undos && undos.data.length > 0 && (
                <>
                  <h3>Its undo</h3>
                  <Attempts of={undos.data} isGateStep={false} />
                </>
              )}
              {attempts.data.length === 0 && (attempts.pagination.total > 0 || !showsResult) && (
                <NoRows of={attempts.pagination} name="attempts">
                  {whyNoAttempts(step, outer)}
                </NoRows>
              )}
            </>
          )
        }}
      </Loaded>
      {texts.map(([from, text]) => (
        <div key={from} class="arriving">
          <h3>Arriving{from !== path && ` for ${from}`}</h3>
          <div class="tail">
            <Text value={text} />
          </div>
        </div>
      ))}
    </Card>
  )
}
