// A prompt step's tool loop. Each call is a run of its own, so that a crash repeats none that has been answered.
import { plural } from '../../kernel/wording.js'
import { ask } from './asking.js'
import { type Changes, type Decision, order } from './decision.js'
import type { ModelCall } from './events.js'
import { fail } from './failing.js'
import { toolCallPath } from './ids.js'
import type { Calling } from './inputs.js'
import { nodeOf, resultOf, type Run, runAt, type State } from './state.js'

/** Since the last answer that was turned down: a repair may use tools afresh. */
function roundsUsed({ turns }: Run): number {
  return turns.length - 1 - turns.findLastIndex((turn) => 'hints' in turn)
}

export function* callTools(state: State, run: Run, call: ModelCall, { message, calls, elapsedMs }: Calling): Changes {
  const node = nodeOf(state, run)
  const most = node.type === 'prompt' ? node.maxToolRounds : 0
  if (roundsUsed(run) >= most) {
    return yield* fail(state, run, {
      kind: 'limit_exceeded',
      message: `The model was still calling tools after ${plural(most, 'round')}, which is \`maxToolRounds\`.`,
    })
  }
  // The conversation has grown, so it must be measured again.
  yield order(run, {
    kind: 'tools',
    message,
    count: calls.length,
    call: { ...call, inputTokens: undefined, spentMs: call.spentMs + elapsedMs },
  })
  for (const [index, prepared] of calls.entries())
    yield { type: 'step.opened', path: toolCallPath(run.path, index), prepared }
}

export function* toolSettled(decision: Decision, run: Run, settled: Run): Changes {
  const { state } = decision
  const { path, work } = run
  if (work?.kind !== 'tools') return
  // A tool's own failure is an answer for the model. This is a limit that was passed, or one crash too many.
  if (settled.failure) return yield* fail(state, run, settled.failure)
  const calls = Array.from({ length: work.count }, (_call, index) => runAt(state, toolCallPath(path, index)))
  if (calls.some(({ status }) => status !== 'completed')) return
  yield { type: 'tools.answered', path, round: { message: work.message, results: calls.map(resultOf) } }
  yield* ask(decision, run, work.call)
}
