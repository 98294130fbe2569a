import type { VNode } from 'preact'
import type { Output } from '../../client/index.js'
import { toReadable } from '../../kernel/json.js'
import { Notice, Status, Table, Text } from '../ui/basics.js'
import { Difference } from '../ui/difference.js'
import { duration, spending } from '../ui/format.js'
import { Messages, Verdict } from '../ui/verdict.js'

type Attempt = Output<'listAttempts'>

function Calls({ of }: { of: Attempt['calls'] }): VNode {
  return (
    <Table columns={['Model', 'Used', 'Error']}>
      {of.map(({ model, isJudge, usage, error }) => (
        <tr key={`${model} ${isJudge}`}>
          <td>
            <code>{model}</code> {isJudge && <span class="muted">as judge</span>}
          </td>
          <td>{spending(usage)}</td>
          <td class="wide">{error?.message}</td>
        </tr>
      ))}
    </Table>
  )
}

function AttemptDetails({ attempt, before, isLast }: { attempt: Attempt; before?: Attempt; isLast: boolean }): VNode {
  const { startTime, endTime, model, calls, messages, toolCalls, reasoning, answer, evaluations, error } = attempt
  const isTurnedDown = evaluations.some(({ passed }) => !passed)
  const own = calls.find((call) => call.model === model && !call.isJudge)
  const facts = [
    model,
    endTime && duration(Date.parse(endTime) - Date.parse(startTime)),
    own && own.usage.inputTokens > 0 && spending(own.usage),
  ]
  const earlier = answer === null ? undefined : (before?.answer ?? undefined)
  return (
    <details class="attempt" open={isLast}>
      <summary>
        <strong>Attempt {attempt.attempt}</strong> {endTime && <Status of={error ? 'failed' : 'completed'} />}{' '}
        <span class="muted">{facts.filter(Boolean).join(' · ')}</span>
      </summary>
      {error && !isTurnedDown && <Notice tone="warn">{error.message}</Notice>}
      {calls.some((call) => call !== own) && <Calls of={calls} />}
      {messages.length > 0 && (
        <details>
          <summary>Messages ({messages.length})</summary>
          <Messages of={messages} />
        </details>
      )}
      {reasoning && (
        <details>
          <summary>Reasoning</summary>
          <Text value={reasoning} />
        </details>
      )}
      {toolCalls.map(({ server, tool, arguments: given, result, isError }) => (
        <details>
          <summary>
            Called{' '}
            <code>
              {server} {tool}
            </code>{' '}
            {isError && <Status of="failed" />}
          </summary>
          <Text value={given ?? {}} />
          <Text value={result} />
        </details>
      ))}
      {answer !== null && (
        <>
          <h3>{model ? 'Answer' : 'Result'}</h3>
          <Text value={answer} />
        </>
      )}
      {earlier !== undefined && (
        <>
          <h3>What changed since attempt {before?.attempt}</h3>
          <Difference before={toReadable(earlier)} after={toReadable(answer)} by="words" />
        </>
      )}
      {evaluations.map((evaluation) => (
        <Verdict key={evaluation.evaluationId} of={evaluation} />
      ))}
    </details>
  )
}

export function Attempts({ of }: { of: Attempt[] }): VNode {
  return (
    <>
      {of.map((attempt, index) => (
        <AttemptDetails
          key={attempt.attempt}
          attempt={attempt}
          before={of.slice(0, index).findLast(({ answer }) => answer !== null)}
          isLast={index === of.length - 1}
        />
      ))}
    </>
  )
}
