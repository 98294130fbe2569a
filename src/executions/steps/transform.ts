import type { NodeOf } from '../../workflows/program.js'
import { prepareFirst, type StepRules } from '../core/decision.js'
import { offer } from '../core/gating.js'

export const transform: StepRules<NodeOf<'transform'>> = {
  attempt: prepareFirst,

  *prepared({ state }, run, _node, { value }) {
    yield* offer(state, run, { result: value })
  },
}
