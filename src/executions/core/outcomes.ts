// What becomes of a command: its outcome, or its loss in a crash.
import { nodeTypeOf } from '../steps/index.js'
import { actOnAnswer } from './answers.js'
import { ask, askFailed } from './asking.js'
import { isLingering, takeLastOutcome } from './closing.js'
import { consult } from './consulting.js'
import { type Changes, type Decision, order } from './decision.js'
import { cancel, fail, pastLimit } from './failing.js'
import { applyVerdicts, offer } from './gating.js'
import { callReturned, isApprovalSpent, seekApproval } from './guarding.js'
import type { Failed, Input, Outcome, QueueNews } from './inputs.js'
import { begin } from './ordering.js'
import { reachesOutside } from './pending.js'
import { retryOrFail } from './retries.js'
import { costsNoRetry, defer } from './standing.js'
import { countsFor, isCommand, nodeOf, type Run } from './state.js'
import type { CommandWork } from './stored.js'
import { callTools, countToolTime, isToolCall, restartToolTime } from './tool-rounds.js'

const MOST_INTERRUPTIONS = 10

function* commandFailed(decision: Decision, run: Run, command: CommandWork, failed: Failed): Changes {
  if (command.kind === 'ask') yield* askFailed(decision, run, command.call, failed)
  else if (command.kind === 'request' && isApprovalSpent(run, failed)) yield seekApproval(run)
  else if (costsNoRetry(decision.state, run, failed)) yield* [defer(run, failed), order(run, command)]
  else if (run.status === 'running') yield* retryOrFail(decision, run, failed)
  else yield* fail(decision.state, run, failed.failure)
}

function* use(decision: Decision, run: Run, command: CommandWork, outcome: Outcome): Changes {
  const { state } = decision
  const node = nodeOf(state, run)
  switch (outcome.kind) {
    case 'tested':
      if (run.status === 'running')
        return yield* nodeTypeOf(node).rules.tested?.(decision, run, node, outcome.holds) ?? []
      return outcome.holds ? yield* begin(state, run) : yield { type: 'step.skipped', path: run.path }
    case 'prepared':
      return yield* nodeTypeOf(node).rules.prepared?.(decision, run, node, outcome) ?? []
    case 'measured':
      if (command.kind === 'measure') yield* ask(decision, run, { ...command.call, inputTokens: outcome.inputTokens })
      return
    case 'answered':
      if (run.part === 'guardedCall') return yield* callReturned(state, run, outcome)
      if (run.part === 'toolCall') yield* countToolTime(state, run, outcome.elapsedMs)
      return yield* offer(state, run, outcome)
    case 'calling':
      if (command.kind === 'ask') yield* callTools(state, run, command.call, outcome)
      if (command.kind === 'mock') yield* callTools(state, run, { tried: 0, spentMs: 0 }, outcome)
      return
    case 'questioned':
      return yield* consult(run, outcome)
    case 'judged':
      return yield* (
        nodeTypeOf(node).rules.judged?.(decision, run, node, outcome) ?? applyVerdicts(decision, run, outcome)
      )
    case 'ruled':
      if (outcome.answer && command.kind === 'mock' && command.task)
        return yield* actOnAnswer(decision, run, command.task, outcome.answer)
      return yield* nodeTypeOf(node).rules.timeUp?.(decision, run, node) ?? []
    case 'failed':
      return yield* commandFailed(decision, run, command, outcome)
  }
}

/** A late outcome, of work that has since timed out, been cancelled or been replaced, changes nothing. */
export function* takeOutcome(
  decision: Decision,
  { path, epoch, outcome, bytes, usage }: Input & { type: 'outcome' },
): Changes {
  const { state } = decision
  const run = state.runs[path]
  const command = run?.work
  if (run?.epoch !== epoch || !isCommand(command)) return
  const callFailure = reachesOutside(command) && outcome.kind === 'failed' ? outcome.failure : undefined
  const hasUndo = nodeOf(state, run).undo !== undefined
  const hadNoEffect = (hasUndo && outcome.kind === 'failed' && outcome.hadNoEffect) || undefined
  yield { type: 'work.finished', path, bytes, usage, reasoning: outcome.reasoning, callFailure, hadNoEffect }
  if (isLingering(state, run)) return yield* takeLastOutcome(state, run, outcome)
  const isWithinLimit = countsFor(state, run).bytes <= state.limits.executionBytes || run.part === 'undo'
  if (isWithinLimit) return yield* use(decision, run, command, outcome)
  // The step fails for the limit, but its undo needs the answer.
  if (hasUndo && outcome.kind === 'answered') yield { type: 'step.answered', path, result: outcome.result }
  yield* fail(state, run, pastLimit(state, 'The bytes stored passed', 'executionBytes'))
}

export function* takeQueueNews({ state }: Decision, { path, epoch, reason }: QueueNews): Changes {
  const run = state.runs[path]
  if (run?.epoch !== epoch || !isCommand(run.work) || run.heldFor === reason) return
  yield reason ? { type: 'work.held', path, reason } : { type: 'work.released', path }
  // A lingering call that was never sent is dropped. One that a crash cut off is sent again, to learn its result.
  if (isLingering(state, run) && !run.mayHaveActed) yield* cancel(state, run)
}

/** Orders lost commands again, at no cost in retries. */
export function* recover(decision: Decision, paths = Object.keys(decision.state.runs)): Changes {
  const { state } = decision
  for (const run of paths.map((path) => state.runs[path])) {
    const command = run?.work
    if (!run || !isCommand(command)) continue
    const { heldFor: reason } = run
    if (reason) {
      // The call was never sent. Its new epoch keeps whatever may still hold the old one from sending it too.
      yield order(run, command)
      if (reachesOutside(command)) yield { type: 'work.held', path: run.path, reason }
      continue
    }
    // Nobody knows what the provider billed, so a budget takes it to be all that was set aside.
    yield { type: 'work.interrupted', path: run.path, usage: command.kind === 'ask' ? command.reserved : undefined }
    if (run.interruptions >= MOST_INTERRUPTIONS) {
      yield* fail(state, run, {
        kind: 'crashed',
        message: `The service stopped during this attempt ${MOST_INTERRUPTIONS} times running.`,
      })
    } else if (command.kind === 'ask') {
      yield* ask(decision, run, { ...command.call, spentMs: 0 })
    } else if (command.kind === 'request' && run.wasApproved) {
      yield seekApproval(run)
    } else {
      if (isToolCall(run)) yield* restartToolTime(state, run)
      yield order(run, command)
    }
  }
}
