// The steps of an execution as they were linked, and the items of its loops.
import { at } from '../../workflows/graph.js'
import { isInternal } from '../../workflows/program.js'
import { flowOf, isLeftOver, isPlaced, nodeOf, type Run, type Scope, type State } from '../core/state.js'
import type { ExecutionGraph, LoopItem } from '../schema.js'
import { describeStep } from './execution.js'

export function describeGraph(state: State, scope: Scope): ExecutionGraph {
  const { places } = flowOf(state, scope)
  const steps = places.slice(0, -1).map(({ stepId, node, dependencies }) => ({
    stepId,
    type: at(state.program.nodes, node).type,
    dependencies: dependencies.map((position) => at(places, position).stepId),
  }))
  return { steps }
}

/** Of the loop at `path`, or of all. They come in the order in which they began. */
export function itemsOf(state: State, scope: Scope, path: string | undefined): Run[] {
  const isItem = (run: Run): boolean => run.scope === scope.path && !isPlaced(run) && !isInternal(nodeOf(state, run))
  return Object.values(state.runs).filter(
    (run) => isItem(run) && (path === undefined || run.parent === `${scope.path}/${path}`) && !isLeftOver(state, run),
  )
}

export function describeItem(state: State, scope: Scope, item: Run, now: number): LoopItem {
  const { result: _result, ...facts } = describeStep(state, scope, item, now)
  return {
    path: item.path.slice(scope.path.length + 1),
    index: item.index ?? 0,
    type: nodeOf(state, item).type,
    ...facts,
  }
}
