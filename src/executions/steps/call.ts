import type { NodeOf } from '../../workflows/program.js'
import { order, type StepRules } from '../core/decision.js'

/** An `http` step or a `tool` step. A model's tool call runs by these rules too, with its request already prepared. */
export const call: StepRules<NodeOf<'http' | 'tool' | 'tool_call'>> = {
  *attempt(_decision, run) {
    // Rendered once, so that every attempt under one idempotency key sends the same request.
    yield order(run, { kind: run.prepared ? 'request' : 'prepare' })
  },

  *prepared(_decision, run, _node, { value }) {
    yield { type: 'step.prepared', path: run.path, prepared: value }
    yield order(run, { kind: 'request' })
  },
}
