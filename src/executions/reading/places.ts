import { isInternal } from '../../workflows/program.js'
import { nodeOf, placeOf, type Run, type Scope, type State } from '../core/state.js'
import type { Failure } from '../core/stored.js'

export interface ShownPlace {
  stepId: string
  path: string
  index?: number
}

/** How replies name a run, as seen from `scope`. */
export function describePlace(state: State, run: Run, scope: Pick<Scope, 'path'>): ShownPlace {
  return { stepId: placeOf(state, run).stepId, path: run.path.slice(scope.path.length + 1), index: run.index }
}

export function describeFailure({ kind, message }: Failure): Pick<Failure, 'kind' | 'message'> {
  return { kind, message }
}

/** What a judge or a model's tool call does is shown as its step's. */
export function visibleRun(state: State, run: Run): Run {
  const owner = isInternal(nodeOf(state, run)) && state.runs[run.parent]
  return owner ? visibleRun(state, owner) : run
}
