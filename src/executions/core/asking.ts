// One attempt's way through its list of models.
import { CALLER } from '../../models/directory.js'
import { isBudgeted, needsOf } from './budget.js'
import { type Changes, createTask, type Decision, order } from './decision.js'
import type { Failed } from './inputs.js'
import { askingOf, modelOf } from './models.js'
import { retryOrFail } from './retries.js'
import { costsNoRetry, defer } from './standing.js'
import { nodeOf, type Run } from './state.js'
import type { ModelCall, Setback } from './stored.js'

export function* ask({ state }: Decision, run: Run, call: ModelCall = { tried: 0, spentMs: 0 }): Changes {
  if (modelOf(state, run, call) === CALLER) yield createTask(state, run, { kind: 'prompt' })
  else if (!isBudgeted(state, run)) yield order(run, { kind: 'ask', call })
  else if (call.inputTokens === undefined) yield order(run, { kind: 'measure', call })
  else yield order(run, { kind: 'budget', call, needs: needsOf(state, run, call, call.inputTokens) })
}

export function* askFailed(decision: Decision, run: Run, call: ModelCall, failed: Failed): Changes {
  const { state } = decision
  const { retry, timeoutMs } = nodeOf(state, run)
  const { models } = askingOf(state, run)
  // The model did answer, so it is told what was wrong rather than passed over.
  if (failed.failure.kind === 'validation_error') return yield* retryOrFail(decision, run, failed, run.firstModel)

  const isFree = costsNoRetry(state, run, failed)
  if (isFree && call.tried + 1 >= models.length) {
    yield defer(run, failed)
    const afresh = { tried: 0, spentMs: call.spentMs, inputTokens: call.inputTokens }
    return yield* ask(decision, run, call.isSpent ? call : afresh)
  }

  const isRetried = (each: Setback | undefined): each is Setback =>
    each !== undefined && retry.kinds.includes(each.failure.kind)
  const { failure, retryAfterMs } = isRetried(call.setback) && !isRetried(failed) ? call.setback : failed
  const next = {
    ...call,
    tried: call.tried + 1,
    spentMs: call.spentMs + (isFree ? 0 : (failed.elapsedMs ?? 0)),
    setback: { failure, retryAfterMs },
    isSpent: call.isSpent || !isFree || undefined,
  }
  const isOutOfTime = !isFree && (failed.failure.kind === 'timeout' || next.spentMs >= timeoutMs)
  if (next.tried < models.length && (!isOutOfTime || modelOf(state, run, next) === CALLER))
    return yield* ask(decision, run, next)
  // A model that hangs would use up every attempt, so the retry starts with the one after it.
  const firstModel = isOutOfTime && models.length > 1 ? (run.firstModel + next.tried) % models.length : undefined
  yield* retryOrFail(decision, run, { ...failed, failure, retryAfterMs }, firstModel)
}
