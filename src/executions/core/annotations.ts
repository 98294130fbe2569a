// What readers are told of a run beyond its status. No rule of the engine depends on any of it.
import { type Run, scopesAround, type State } from './state.js'
import type { Event } from './stored.js'

/** Takes each event of a run, before the event is applied. */
export function noteAnnotations(state: State, run: Run, event: Event): void {
  if (event.type === 'call.refused' || (event.type === 'step.retrying' && event.gates))
    for (const scope of scopesAround(state, run)) scope.wasRepaired = true
  switch (event.type) {
    case 'step.retrying':
      run.retry = {
        attempt: run.attempts + 1,
        isRepair: event.gates !== undefined,
        failure: event.failure,
        dueAt: event.at + event.delayMs,
      }
      return
    case 'attempt.started':
      if (run.retry) run.retry.dueAt = event.at
      return
    case 'task.created':
      if (event.task.kind === 'escalation') run.outcome = 'rejected'
      return
    case 'task.closed':
      if (event.task.kind === 'approval') run.outcome = 'expired'
      return
    case 'task.completed': {
      const { task, decision, by, comment } = event
      if (decision === 'reject') run.outcome = 'rejected'
      if (task.kind !== 'escalation' || decision === 'reject') return
      run.outcome = undefined
      const target = task.target === undefined ? undefined : state.runs[task.target]
      if (target) target.reviewer = { by, comment }
      return
    }
    case 'step.corrected':
      run.corrected = run.reviewer
      return
    case 'step.copied':
      Object.assign(run, { outcome: event.copy.outcome, corrected: event.copy.corrected })
      return
    default:
  }
}
