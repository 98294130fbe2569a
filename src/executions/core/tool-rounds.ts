// A prompt step's tool loop. Each call is a run of its own, so that a crash repeats none that has been answered.
import { plural } from '../../kernel/wording.js'
import { ask } from './asking.js'
import { type Changes, type Decision, order } from './decision.js'
import { fail } from './failing.js'
import type { Calling } from './inputs.js'
import { partPath } from './parts.js'
import { retryOrFail } from './retries.js'
import { nodeOf, resultOf, type Run, runAt, type State } from './state.js'
import type { ModelCall, Path, Work } from './stored.js'

/** Counts the rounds since the last rejected answer, so that a repair may use tools afresh. */
function roundsUsed({ turns }: Run): number {
  return turns.length - 1 - turns.findLastIndex(({ kind }) => kind === 'rejection')
}

export const isToolCall = ({ part }: Run): boolean => part === 'toolCall' || part === 'guardedCall'

/** A plain call takes the path of one of the round before. A guarded call's is new, and stays its own. */
function pathsFor({ path, guardedCalls = 0 }: Run, { calls, guards }: Calling): Path[] {
  let serial = guardedCalls
  return calls.map((_call, index) => {
    const guard = guards?.[index] ?? undefined
    return guard === undefined
      ? partPath(path, 'toolCall', index)
      : `${partPath(path, 'guardedCall', guard)}-${serial++}`
  })
}

function callAt(state: State, { path }: Run, { parts }: Work & { kind: 'tools' }, index: number): Run | undefined {
  return state.runs[parts ? `${path}/${parts[index]}` : partPath(path, 'toolCall', index)]
}

export function* callTools(state: State, run: Run, call: ModelCall, calling: Calling): Changes {
  const { message, calls, toolNames, elapsedMs } = calling
  const node = nodeOf(state, run)
  const most = node.type === 'prompt' ? node.maxToolRounds : 0
  if (roundsUsed(run) >= most) {
    return yield* fail(state, run, {
      kind: 'limit_exceeded',
      message: `The model was still calling tools after ${plural(most, 'round')}, which is \`maxToolRounds\`.`,
    })
  }
  const paths = pathsFor(run, calling)
  // The conversation has grown, so it must be measured again.
  yield order(run, {
    kind: 'tools',
    message,
    count: calls.length,
    parts: calling.guards && paths.map((path) => path.slice(run.path.length + 1)),
    call: { ...call, inputTokens: undefined, spentMs: call.spentMs + elapsedMs },
  })
  for (const [index, path] of paths.entries()) {
    const tool = toolNames?.[index] ?? undefined
    yield { type: 'step.opened', path, prepared: calls[index], tool, callee: calling.callees?.[index] ?? undefined }
  }
}

/** What is left of the `timeout` of the call's step. */
export function timeLeftFor(state: State, toolCall: Run): number {
  const { work } = runAt(state, toolCall.parent)
  const spentMs = work?.kind === 'tools' ? work.call.spentMs : 0
  return Math.max(nodeOf(state, toolCall).timeoutMs - spentMs, 1)
}

/** The calls of a round run side by side, so it takes as long as the slowest. */
export function* countToolTime(state: State, toolCall: Run, elapsedMs = 0): Changes {
  const step = runAt(state, toolCall.parent)
  if (step.work?.kind === 'tools' && elapsedMs > (step.work.longestMs ?? 0))
    yield order(step, { ...step.work, longestMs: elapsedMs })
}

/** An attempt's `timeout` starts anew after a crash. */
export function* restartToolTime(state: State, toolCall: Run): Changes {
  const step = runAt(state, toolCall.parent)
  if (step.work?.kind === 'tools')
    yield order(step, { ...step.work, call: { ...step.work.call, spentMs: 0 }, longestMs: undefined })
}

export function* toolSettled(decision: Decision, run: Run, settled: Run): Changes {
  const { state } = decision
  const { path, work } = run
  if (work?.kind !== 'tools') return
  // A tool's own failure is an answer for the model. This is a gate's stop, a limit that was passed, or one crash too many.
  if (settled.failure) return yield* fail(state, run, settled.failure)
  for (let index = work.count - 1; index >= 0; index--)
    if (callAt(state, run, work, index)?.status !== 'completed') return
  const results = Array.from({ length: work.count }, (_call, index) => resultOf(callAt(state, run, work, index)))
  yield { type: 'tools.answered', path, round: { message: work.message, results } }

  const spentMs = work.call.spentMs + (work.longestMs ?? 0)
  const { timeoutMs } = nodeOf(state, run)
  if (spentMs < timeoutMs) return yield* ask(decision, run, { ...work.call, spentMs })
  // The round is on record, so a retry goes on from it.
  const message = `The model and its tools gave no answer within ${timeoutMs} ms.`
  yield* retryOrFail(decision, run, { failure: { kind: 'timeout', message } })
}
