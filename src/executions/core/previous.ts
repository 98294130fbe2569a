import { at } from '../../workflows/graph.js'
import { flowOf, type Run, type Scope, type State, stepAt } from './state.js'

/** Caches each run's sources, so that a long chain of skipped steps stays linear. A reset makes a new run. */
const cachedSources = new WeakMap<Run, { attempts: number; sources: number[] }>()

/** The positions of the steps that `previous` is made of, for the step at `position`. */
export function sourcesOfPrevious(state: State, scope: Scope, position: number): number[] {
  const { places } = flowOf(state, scope)
  const isSkipped = (each: number): boolean => stepAt(state, scope, each)?.status === 'skipped'
  const sources = new Set<number>()
  const seen = new Set<number>()
  // A stack, since that chain may be thousands long.
  const waiting = [position]
  for (let next = waiting.pop(); next !== undefined; next = waiting.pop()) {
    if (seen.has(next)) continue
    seen.add(next)
    const { dependencies, node } = at(places, next)
    const run = next === position ? undefined : stepAt(state, scope, next)
    const found = run && cachedSources.get(run)
    if (run && run.status !== 'skipped' && !at(state.program.nodes, node).traits.isTransparent) sources.add(next)
    else if (found && found.attempts === run.attempts) for (const each of found.sources) sources.add(each)
    else {
      const taken = dependencies.filter((each) => !isSkipped(each))
      for (const each of (taken.length > 0 ? taken : dependencies).toReversed()) waiting.push(each)
    }
  }
  const own = stepAt(state, scope, position)
  if (own) cachedSources.set(own, { attempts: own.attempts, sources: [...sources] })
  return [...sources]
}
