// What becomes of an errand: its outcome, or its loss in a crash.
import { rulesOf } from '../steps/index.js'
import { ask, askFailed } from './asking.js'
import { type Changes, type Decision, order } from './decision.js'
import type { Errand } from './events.js'
import { fail, pastLimit } from './failing.js'
import { applyVerdicts, consultJudges, offer } from './gating.js'
import type { Failed, Input, Outcome } from './inputs.js'
import { begin } from './ordering.js'
import { retryOrFail } from './retries.js'
import { isErrand, nodeOf, type Run } from './state.js'
import { callTools, countToolTime, restartToolTime } from './tool-rounds.js'

const MOST_INTERRUPTIONS = 10

function* errandFailed(decision: Decision, run: Run, errand: Errand, failed: Failed): Changes {
  if (errand.kind === 'ask') yield* askFailed(decision, run, errand.call, failed)
  else if (run.status === 'running') yield* retryOrFail(decision, run, failed)
  else yield* fail(decision.state, run, failed.failure)
}

function* use(decision: Decision, run: Run, errand: Errand, outcome: Outcome): Changes {
  const { state } = decision
  const node = nodeOf(state, run)
  switch (outcome.kind) {
    case 'tested':
      if (run.status === 'running') return yield* rulesOf(node).tested?.(decision, run, node, outcome.holds) ?? []
      return outcome.holds ? yield* begin(state, run) : yield { type: 'step.skipped', path: run.path }
    case 'prepared':
      return yield* rulesOf(node).prepared?.(decision, run, node, outcome) ?? []
    case 'measured':
      if (errand.kind === 'measure') yield* ask(decision, run, { ...errand.call, inputTokens: outcome.inputTokens })
      return
    case 'answered':
      if (node.type === 'tool_call') yield* countToolTime(state, run, outcome.elapsedMs)
      return yield* offer(state, run, outcome)
    case 'calling':
      if (errand.kind === 'ask') yield* callTools(state, run, errand.call, outcome)
      return
    case 'questioned':
      return yield* consultJudges(run, outcome.draft, outcome.questions)
    case 'judged':
      return yield* applyVerdicts(decision, run, outcome)
    case 'failed':
      return yield* errandFailed(decision, run, errand, outcome)
  }
}

/** A late outcome, of work that has since timed out, been cancelled or been replaced, changes nothing. */
export function* takeOutcome(
  decision: Decision,
  { path, turn, outcome, bytes, usage }: Input & { type: 'outcome' },
): Changes {
  const { state } = decision
  const run = state.runs[path]
  const errand = run?.work
  if (run?.turn !== turn || !isErrand(errand)) return
  yield { type: 'work.finished', path, bytes, usage }
  if (state.counts.bytes > state.limits.executionBytes)
    yield* fail(state, run, pastLimit(state, 'The bytes stored passed', 'executionBytes'))
  else yield* use(decision, run, errand, outcome)
}

/** Orders lost errands again, at no cost in retries. */
export function* recover(decision: Decision, paths = Object.keys(decision.state.runs)): Changes {
  const { state } = decision
  for (const run of paths.map((path) => state.runs[path])) {
    const errand = run?.work
    if (!run || !isErrand(errand)) continue
    // Nobody knows what the provider billed, so a budget takes it to be all that was set aside.
    yield { type: 'work.interrupted', path: run.path, usage: errand.kind === 'ask' ? errand.reserved : undefined }
    if (run.interruptions >= MOST_INTERRUPTIONS) {
      yield* fail(state, run, {
        kind: 'crashed',
        message: `The service stopped during this attempt ${MOST_INTERRUPTIONS} times running.`,
      })
    } else if (errand.kind === 'ask') {
      yield* ask(decision, run, { ...errand.call, spentMs: 0 })
    } else {
      if (nodeOf(state, run).type === 'tool_call') yield* restartToolTime(state, run)
      yield order(run, errand)
    }
  }
}
