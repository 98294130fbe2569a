import type { NodeOf } from '../../workflows/program.js'
import { order, prepareFirst, type StepRules } from '../core/decision.js'
import { offer } from '../core/gating.js'

export const wait: StepRules<NodeOf<'wait'>> = {
  attempt: prepareFirst,

  *prepared({ now }, run, _node, { amount = 0 }) {
    yield order(run, { kind: 'timer', until: now + Math.ceil(amount), next: 'continue' })
  },

  *timeUp({ state }, run) {
    yield* offer(state, run, { result: null })
  },
}
