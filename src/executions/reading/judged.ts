// Whose answers a gate step judges. Those steps have completed by then, so their own events never tell of its verdict.
import { own } from '../../kernel/json.js'
import { inspect } from '../../text/liquid/inspect.js'
import { hasBit } from '../../workflows/graph.js'
import { sourcesOfPrevious } from '../core/previous.js'
import { repairTargets } from '../core/repair.js'
import { flowOf, isPlaced, nodeOf, placeOf, type Run, scopeAt, type State, stepAt } from '../core/state.js'

/** The positions of the steps that a gate step's `content` reads. */
function sourcesOf(state: State, gateStep: Run, content: unknown): number[] {
  const scope = scopeAt(state, gateStep.scope)
  const { positions, outputs } = flowOf(state, scope)
  const reads = content === undefined ? [['previous']] : inspect('template', content, '').uses.map(({ read }) => read)
  return reads
    .flatMap(([name = '', stepId = '']) => {
      if (name === 'previous') return sourcesOfPrevious(state, scope, nodeOf(state, gateStep).position)
      return (name === 'steps' ? own(positions, stepId) : own(outputs, name)) ?? []
    })
    .filter((position) => hasBit(placeOf(state, gateStep).ancestors, position))
}

/** The completed steps that a gate step's content comes from. */
export function sourcesOfGate(state: State, gateStep: Run): Run[] {
  return [...new Set(sourcesOf(state, gateStep, nodeOf(state, gateStep).gates[0]?.content))]
    .flatMap((position) => stepAt(state, scopeAt(state, gateStep.scope), position) ?? [])
    .filter(({ status }) => status === 'completed')
}

/** The steps that a gate step repairs, and the step that its content comes from if there is just one. */
export function judgedBy(state: State, run: Run): Run[] {
  const node = nodeOf(state, run)
  if (node.type !== 'gate' || node.gates.length === 0 || !isPlaced(run)) return []
  const sources = sourcesOfGate(state, run)
  return [...new Set([...repairTargets(state, run, node.reach), ...(sources.length === 1 ? sources : [])])]
}

/** The completed steps whose present answers `run` has turned down, if it is a gate step. */
export function turnedDownBy(state: State, run: Run): Run[] {
  const { failure, outcome, work } = run
  const isObjecting =
    failure?.kind === 'gate_failed' ||
    (outcome === 'rejected' && run.verdicts.length > 0) ||
    (work?.kind === 'timer' && work.next === 'repair')
  return isObjecting ? judgedBy(state, run) : []
}
