import { isoTime } from '../../kernel/clock.js'
import { at } from '../../workflows/graph.js'
import { flowOf, openRunsUnder, ROOT, type Scope, scopeAt, type State, statusOf } from '../core/state.js'
import type { Path } from '../core/stored.js'
import type { ExecutionSummary } from '../schema.js'

/** When the last `wait` or delay that is under way at or below `path` ends, or 0. */
function endOfDelays(state: State, path: Path): number {
  if (path === ROOT || state.delays.length === 0) return state.delays.at(-1)?.until ?? 0
  return openRunsUnder(state, path).reduce(
    (latest, { work, path: inner }) =>
      Math.max(latest, work?.kind === 'timer' ? work.until : endOfDelays(state, inner)),
    0,
  )
}

/** A summary's size, and the work to make it, do not grow with the workflow. */
export function summarize(state: State, scope: Scope, now: number): ExecutionSummary {
  const { id: workflowId, revision, places, plan } = flowOf(state, scope)
  const { executionId, end, closing, ledger, doneSteps: completedSteps, firstUnsettled, usage, budget } = scope
  const totalSteps = places.length - 1
  const status = statusOf(state, scope)
  const caller = state.runs[scope.path]
  const failure = end?.failure
  return {
    executionId,
    workflowId,
    revision,
    status,
    queued: (state.isQueued && !end) || undefined,
    concurrencyKey: caller ? undefined : state.setup.queue?.key,
    trigger: caller ? undefined : state.setup.trigger,
    pauseReason: end ? undefined : state.pause?.reason,
    pauseMessage: end ? undefined : state.pause?.message,
    closingAs: end ? undefined : closing?.status,
    undoFailed: ledger?.undoFailed,
    currentStep:
      end || closing || state.isQueued || firstUnsettled >= totalSteps ? null : at(places, firstUnsettled).stepId,
    progress: {
      completedSteps,
      totalSteps,
      percentage: completedSteps === totalSteps ? 100 : Math.min(Math.round((100 * completedSteps) / totalSteps), 99),
    },
    startTime: isoTime(scope.startedAt),
    estimatedCompletion: end
      ? undefined
      : isoTime(
          Math.min(
            Math.max(scope.startedAt + plan.estimatedDuration, endOfDelays(state, scope.path), now),
            Date.UTC(9999, 0),
          ),
        ),
    endTime: end ? isoTime(end.at) : null,
    labels: state.setup.labels,
    error: failure
      ? { kind: failure.kind, message: failure.message, stepId: failure.stepId, hints: failure.hints }
      : null,
    usage,
    budget,
    forkedFrom: caller ? undefined : state.setup.fork?.from,
    hasEdits: !caller && state.setup.fork?.edits ? true : undefined,
    suiteId: state.setup.suite?.id,
    parentExecutionId: caller && scopeAt(state, caller.scope).executionId,
  }
}

/** A stored summary as it stands at `now`: an estimate that has passed moves on with the clock. */
export function asOf(now: number, stored: ExecutionSummary): ExecutionSummary {
  const hasPassed = stored.estimatedCompletion !== undefined && Date.parse(stored.estimatedCompletion) < now
  return hasPassed ? { ...stored, estimatedCompletion: isoTime(now) } : stored
}
