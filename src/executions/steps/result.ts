import { at } from '../../workflows/graph.js'
import type { NodeOf } from '../../workflows/program.js'
import { order, type StepRules } from '../core/decision.js'
import { offer } from '../core/gating.js'
import { sourcesOfPrevious } from '../core/previous.js'
import type { Ref } from '../core/refs.js'
import { flowOf, resultOf, scopeAt, stepAt } from '../core/state.js'

/** Follows all the steps of a workflow, and makes its `finalResult`. */
export const result: StepRules<NodeOf<'result'>> = {
  *attempt({ state }, run, { template, responseSchema, position }) {
    if (template !== undefined) return yield order(run, { kind: 'prepare' })
    const scope = scopeAt(state, run.scope)
    const entryOf = (each: number): [string, Ref] => [
      at(flowOf(state, scope).places, each).stepId,
      resultOf(stepAt(state, scope, each)),
    ]
    const endings = { fields: sourcesOfPrevious(state, scope, position).map(entryOf) }
    if (!responseSchema) return yield* offer(state, run, { result: endings })
    yield { type: 'step.prepared', path: run.path, prepared: endings }
    yield order(run, { kind: 'prepare' })
  },

  *prepared({ state }, run, _node, { value, response }) {
    yield* offer(state, run, { result: value, response })
  },
}
