import { at } from '../../workflows/graph.js'
import { isTransparent } from '../../workflows/program.js'
import { flowOf, type Scope, type State, stepAt } from './state.js'

/** The positions of the steps that `previous` is made of, for the step at `position`. */
export function sourcesOfPrevious(state: State, scope: Scope, position: number): number[] {
  const { places } = flowOf(state, scope)
  const isSkipped = (each: number): boolean => stepAt(state, scope, each)?.status === 'skipped'
  const sources: number[] = []
  const seen = new Set<number>()
  // A stack, since a chain of skipped steps may be thousands long.
  const waiting = [position]
  for (let next = waiting.pop(); next !== undefined; next = waiting.pop()) {
    if (seen.has(next)) continue
    seen.add(next)
    const { dependencies, node } = at(places, next)
    if (next !== position && !isSkipped(next) && !isTransparent(at(state.program.nodes, node))) {
      sources.push(next)
      continue
    }
    const taken = dependencies.filter((each) => !isSkipped(each))
    for (const each of (taken.length > 0 ? taken : dependencies).toReversed()) waiting.push(each)
  }
  return sources
}
