import type { NodeOf } from '../../workflows/program.js'
import { ask } from '../core/asking.js'
import { order, type StepRules } from '../core/decision.js'
import { offer } from '../core/gating.js'

/** A judge runs by these rules too, with its messages already prepared. */
export const prompt: StepRules<NodeOf<'prompt' | 'judge'>> = {
  *attempt(decision, run) {
    if (run.prepared) yield* ask(decision, run)
    else yield order(run, { kind: 'prepare' })
  },

  *prepared(decision, run, _node, { value }) {
    yield { type: 'step.prepared', path: run.path, prepared: value }
    yield* ask(decision, run)
  },

  *answered({ state }, run, _node, { result = null, answer }) {
    yield* offer(state, run, { result, answer })
  },
}
