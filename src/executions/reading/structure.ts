// The steps of an execution as they were linked.
import { at } from '../../workflows/graph.js'
import { flowOf, type Scope, type State } from '../core/state.js'
import type { ExecutionGraph } from '../schema.js'

export function describeGraph(state: State, scope: Scope): ExecutionGraph {
  const { places } = flowOf(state, scope)
  const steps = places.slice(0, -1).map(({ stepId, node, dependencies, isFinal }) => ({
    stepId,
    type: at(state.program.nodes, node).type,
    dependencies: dependencies.map((position) => at(places, position).stepId),
    finally: isFinal,
  }))
  return { steps }
}
