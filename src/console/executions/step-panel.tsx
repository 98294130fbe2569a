import type { ComponentChildren, VNode } from 'preact'
import { useEffect } from 'preact/hooks'
import type { Execution, Output } from '../../client/index.js'
import { nameFiles } from '../../text/files-in-text.js'
import { useQuery } from '../state/requests.js'
import { withQuery } from '../state/router.js'
import { client } from '../state/session.js'
import { Card, Empty, Loaded, Notice, Status, Table, Text } from '../ui/basics.js'
import { pageIn, Pager } from '../ui/pager.js'
import { duration } from '../ui/format.js'
import { Attempts } from './attempts.js'
import { isOpen, whyHeld } from './steps-view.js'

const hrefTo = (path: string): string => withQuery({ step: path, items: undefined, attempts: undefined })

/** For a result that was too large to come with its execution. */
export function LargeResult({ executionId, stepId }: { executionId: string; stepId?: string }): VNode {
  const query = useQuery(
    () => (stepId ? client.getStepResult({ executionId, stepId }) : client.getFinalResult({ executionId })),
    [executionId, stepId],
  )
  return <Loaded query={query}>{({ data }) => <Text value={data.result} />}</Loaded>
}

function Items({ rows }: { rows: Output<'listLoopItems'>[] }): VNode {
  return (
    <Table columns={['Item', 'Status', 'Duration', 'Attempts']}>
      {rows.map(({ path, executionId, status, attempts, error, ...item }) => (
        <tr key={path}>
          <td class="wide">
            <a href={executionId ? `executions/${executionId}` : hrefTo(path)}>{path}</a>
            {item.waitingFor && <p class="muted">It {whyHeld(item)}.</p>}
            {error && <p class="muted clipped">{nameFiles(error.message)}</p>}
          </td>
          <td>
            <Status of={status} />
          </td>
          <td>{!isOpen(status) && duration(item.duration)}</td>
          <td>{attempts}</td>
        </tr>
      ))}
    </Table>
  )
}

interface Props {
  execution: Execution
  /** A step's id, or the path of one of its items. */
  path: string
  query: URLSearchParams
  arriving: ReadonlyMap<string, string>
  actions: ComponentChildren
}

export function StepPanel({ execution, path, query, arriving, actions }: Props): VNode {
  const { executionId } = execution
  const parts = path.split('/')
  const step = Object.hasOwn(execution.stepResults, path) ? execution.stepResults[path] : undefined
  const [attemptPage, itemPage] = [pageIn(query, 'attempts'), pageIn(query, 'items')]
  const details = useQuery(
    () =>
      Promise.all([
        client.listAttempts({ executionId, path, page: attemptPage }),
        client.listLoopItems({ executionId, path, page: itemPage }),
      ]),
    [executionId, path, attemptPage, itemPage],
  )
  useEffect(details.refresh, [execution])
  const texts = [...arriving].filter(([from]) => from === path || from.startsWith(`${path}/`)).slice(0, 3)
  const title = parts.map((part, index) =>
    index < parts.length - 1 ? (
      <>
        <a href={hrefTo(parts.slice(0, index + 1).join('/'))}>{part}</a> ›{' '}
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
          {step && <Status of={step.status} />}
          {actions}
        </>
      }
    >
      {step?.error && <Notice tone="bad">{step.error.message}</Notice>}
      {step?.waitingFor && <Notice tone="warn">It {whyHeld(step)}, and goes on by itself.</Notice>}
      {step?.executionId && (
        <p>
          <a class="button" href={`executions/${step.executionId}`}>
            Open its child execution
          </a>
        </p>
      )}
      <Loaded query={details}>
        {([attempts, items]) => {
          const isLastAnswer = JSON.stringify(attempts.data.at(-1)?.answer) === JSON.stringify(step?.result)
          const showsResult = step?.status === 'completed' && !isLastAnswer
          // Until it ends, a loop's own attempt says nothing that its items do not.
          const shown = attempts.data.filter(({ endTime }) => endTime || items.data.length === 0)
          return (
            <>
              {items.data.length > 0 && (
                <>
                  <Items rows={items.data} />
                  <Pager of={items.pagination} name="items" />
                </>
              )}
              <Attempts of={shown} />
              <Pager of={attempts.pagination} name="attempts" />
              {showsResult && (
                <>
                  <h3>Result{step.copied && ', kept from the execution that this is a fork of'}</h3>
                  {step.resultUrl ? (
                    <LargeResult executionId={executionId} stepId={path} />
                  ) : (
                    <Text value={step.result} />
                  )}
                </>
              )}
              {attempts.data.length === 0 && !showsResult && <Empty>It has not run.</Empty>}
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
