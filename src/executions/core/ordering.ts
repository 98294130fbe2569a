// When a step's turn comes, and whether it is then run, skipped, copied, edited or held.
import { at } from '../../workflows/graph.js'
import { isInternal } from '../../workflows/program.js'
import { basisOf } from './basis.js'
import { copyAt } from './by-value.js'
import { type Changes, createTask, type Decision, order } from './decision.js'
import { fail, pastLimit } from './failing.js'
import { attemptAgain } from './retries.js'
import {
  countsFor,
  flowOf,
  isPaused,
  isPlaced,
  nodeOf,
  pathOf,
  placeOf,
  type Run,
  type Scope,
  scopeAt,
  type State,
  stepAt,
} from './state.js'

/** Opens those of `positions` whose blockers have all settled. */
export function* openReady(decision: Decision, scope: Scope, positions: Iterable<number>): Changes {
  const { state } = decision
  for (const position of positions) {
    const place = at(flowOf(state, scope).places, position)
    if (scope.end || scope.closing || place.isFinal || (scope.met[position] ?? 0) < place.blockers) continue
    const run = stepAt(state, scope, position)
    if (!run || run.status === 'dormant') yield { type: 'step.opened', path: pathOf(scope, place) }
    else if (run.work?.kind === 'repairs') yield* attemptAgain(decision, run)
  }
}

function isSkippedByJoin(state: State, run: Run): boolean {
  const { join, dependencies } = placeOf(state, run)
  if (!isPlaced(run) || join === 'settled' || dependencies.length === 0) return false
  const isSkipped = (position: number): boolean =>
    stepAt(state, scopeAt(state, run.scope), position)?.status === 'skipped'
  return join === 'all' ? dependencies.some(isSkipped) : dependencies.every(isSkipped)
}

/** Edits, skips, copies or begins a run that has just been opened, or that a pause held there. */
export function* consider({ state }: Decision, run: Run): Changes {
  const { path } = run
  const node = nodeOf(state, run)
  if (isInternal(node)) return yield { type: 'step.started', path }
  if (isPaused(state, run)) return yield order(run, { kind: 'resume' })
  if (countsFor(state, run).stepRuns > state.limits.stepRuns)
    return yield* fail(state, run, pastLimit(state, 'The step runs passed', 'stepRuns'))

  const edit = state.setup.fork?.edits?.[path]
  if (edit) return yield { type: 'step.edited', path, edit }
  if (isSkippedByJoin(state, run)) return yield { type: 'step.skipped', path }
  const copy = copyAt(state, path)
  if (copy && copy.basis === basisOf(state, run, copy.rules)) {
    if (!copy.remake) return yield { type: 'step.copied', path, copy }
    yield { type: 'step.remade', path, standsFor: copy.remake }
  }
  if (node.when) yield order(run, { kind: 'test', condition: 'when' })
  else yield* begin(state, run)
}

/** Starts a run that is not skipped, unless a pause or a confirmation holds it back. */
export function* begin(state: State, run: Run): Changes {
  if (isPaused(state, run)) yield order(run, { kind: 'resume' })
  else if (state.confirmsSteps && isPlaced(run) && !run.isConfirmed && !run.closing)
    yield createTask(state, run, { kind: 'confirmation' })
  else yield { type: 'step.started', path: run.path }
}
