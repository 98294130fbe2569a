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

/** `deed` is what the person did, as in "Approved". */
export function Attribution({ verb, by, comment }: { verb: string; by: string; comment?: string }): VNode {
  return (
    <>
      {verb} by <strong>{by}</strong>
      {comment ? ': ' : '.'}
      {comment && <q>{comment}</q>}
    </>
  )
}

function Change({ title, before, after }: { title: string; before: unknown; after: unknown }): VNode {
  return (
    <>
      <h3>{title}</h3>
      <Difference before={toReadable(before)} after={toReadable(after)} by="words" />
    </>
  )
}

type Call = Attempt['toolCalls'][number]

const CALL_VERBS: Partial<Record<NonNullable<Call['status']>, string>> = {
  made: 'Called',
  running: 'Calling',
  waiting: 'Wants to call',
}

function ToolCall({ of: call }: { of: Call }): VNode {
  const { server, tool, arguments: given = {}, result, isError, status = 'made' } = call
  const { evaluations = [], review, proposedArguments, mayHaveBeenMade, executionId } = call
  const mark = status === 'made' ? isError && 'failed' : status
  return (
    <details>
      <summary>
        {CALL_VERBS[status] ?? 'Wanted to call'}{' '}
        <code>
          {server} {tool}
        </code>{' '}
        {mark && <Status of={mark === 'refused' ? 'rejected' : mark}>{mark}</Status>}{' '}
        {review?.decision === 'approve' && <span class="muted">approved by {review.by}</span>}
      </summary>
      {mayHaveBeenMade && <Notice tone="warn">It was cut off after an approval, so it may have been made then.</Notice>}
      {review && (
        <p>
          <Attribution verb={review.decision === 'approve' ? 'Approved' : 'Rejected'} {...review} />
        </p>
      )}
      {proposedArguments ? (
        <Change title="The arguments, as the approver changed them" before={proposedArguments} after={given} />
      ) : (
        <Text value={given} />
      )}
      {evaluations.map((evaluation) => (
        <Verdict key={evaluation.evaluationId} of={evaluation} />
      ))}
      {result && <Text value={result} />}
      {executionId && (
        <p>
          <a href={`executions/${executionId}`}>Open its child execution</a>
        </p>
      )}
    </details>
  )
}

/** A gate step's own answer is only its verdict, so what is compared there is what it judged. */
function Changes({ attempt, before, isGateStep }: { attempt: Attempt; before: Attempt; isGateStep: boolean }): VNode {
  const since = `since attempt ${before.attempt}`
  if (!isGateStep) return <Change title={`What changed ${since}`} before={before.answer} after={attempt.answer} />
  const earlier = new Map(Object.entries(before.judged ?? {}))
  return (
    <>
      {Object.entries(attempt.judged ?? {}).map(
        ([stepId, result]) =>
          earlier.has(stepId) && (
            <Change
              key={stepId}
              title={`What changed in ${stepId} ${since}`}
              before={earlier.get(stepId)}
              after={result}
            />
          ),
      )}
    </>
  )
}

interface Props {
  attempt: Attempt
  before?: Attempt
  isLast: boolean
  isGateStep: boolean
}

function AttemptDetails({ attempt, before, isLast, isGateStep }: Props): VNode {
  const { startTime, endTime, model, calls, messages, toolCalls, reasoning, answer, evaluations, error } = attempt
  const { status, review, corrected } = attempt
  const own = calls.find((call) => call.model === model && !call.isJudge)
  const facts = [
    model,
    endTime && duration(Date.parse(endTime) - Date.parse(startTime)),
    own && own.usage.inputTokens > 0 && spending(own.usage),
  ]
  return (
    <details class="attempt" open={isLast}>
      <summary>
        <strong>Attempt {attempt.attempt}</strong> <Status of={status} />{' '}
        <span class="muted">{facts.filter(Boolean).join(' · ')}</span>
      </summary>
      {error && status !== 'rejected' && <Notice tone="warn">{error.message}</Notice>}
      {review && !corrected && (
        <p>
          <Attribution verb={review.decision === 'approve' ? 'Approved' : 'Rejected'} {...review} />
        </p>
      )}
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
      {toolCalls.map((call) => (
        <ToolCall of={call} />
      ))}
      {answer !== null && (
        <>
          <h3>{model ? 'Answer' : 'Result'}</h3>
          <Text value={answer} />
        </>
      )}
      {before && answer !== null && <Changes attempt={attempt} before={before} isGateStep={isGateStep} />}
      {evaluations.map((evaluation) => (
        <Verdict key={evaluation.evaluationId} of={evaluation} />
      ))}
      {corrected && <Change title={`What ${corrected.by} changed`} before={answer} after={corrected.result} />}
    </details>
  )
}

export function Attempts({ of, isGateStep }: { of: Attempt[]; isGateStep: boolean }): VNode {
  return (
    <>
      {of.map((attempt, index) => (
        <AttemptDetails
          key={attempt.attempt}
          attempt={attempt}
          before={of.slice(0, index).findLast(({ answer }) => answer !== null)}
          isGateStep={isGateStep}
          isLast={index === of.length - 1}
        />
      ))}
    </>
  )
}
