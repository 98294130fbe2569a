// How undos are shown.
import { scopesThatUndo, undoStatusOf, whyUnknown } from '../core/ledger.js'
import { ROOT, type Run, runAt, type Scope, scopeAt, type State } from '../core/state.js'
import type { Event } from '../core/stored.js'
import type { StepResult } from '../schema.js'
import { describeFailure, describePlace } from './places.js'

/** One status for the step's own undo, and those of its items and its child's steps. */
export function describeUndo(state: State, { undos, scope }: Run): StepResult['undo'] {
  if (!undos) return undefined
  const { owed, running, ended, setback } = undos
  const isDue =
    owed > 0 &&
    scopesThatUndo(state, scope).some(({ end, closing }) => ((end ?? closing)?.status ?? 'completed') !== 'completed')
  if (running > 0 || (isDue && !scopeAt(state, ROOT).end))
    return { status: running + ended > 0 ? 'running' : 'pending' }
  const status = undoStatusOf(undos)
  if (status) return setback ? { status, error: describeFailure(setback.failure) } : { status }
  return isDue ? { status: 'skipped' } : undefined
}

/** An event of an undo as `viewer` shows it, under the place of the step that is undone. */
export function showUndoEvent(
  state: State,
  event: Event,
  run: Run,
  viewer: Pick<Scope, 'path'>,
): { type: string; error?: object } | undefined {
  const place = describePlace(state, run.part === 'undo' ? runAt(state, run.parent) : run, viewer)
  switch (event.type) {
    case 'step.started':
      return { type: 'undo.started', ...place }
    case 'step.completed':
      return { type: 'undo.completed', ...place }
    case 'step.failed':
      return { type: 'undo.failed', ...place, error: describeFailure(event.failure) }
    case 'undo.unknown':
      return { type: 'undo.failed', ...place, error: whyUnknown(run) }
    default:
      return undefined
  }
}
