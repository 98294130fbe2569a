import { at } from '../../workflows/graph.js'
import type { Asking } from '../../workflows/program.js'
import { nodeOf, type Run, type State } from './state.js'
import type { ModelCall } from './stored.js'

/** The model settings of a prompt step or a judge. */
export function askingOf(state: State, run: Run): Asking {
  const node = nodeOf(state, run)
  if (!('models' in node)) throw new Error(`A ${node.type} step asks no model`)
  return node
}

export function modelOf(state: State, run: Run, { tried }: ModelCall): string {
  const { models } = askingOf(state, run)
  return at(models, (run.firstModel + tried) % models.length)
}
