import { order, type StepRules } from './decision.js'

/** The rules of whatever calls a service or a tool. A model's tool call comes with its request already prepared. */
export const CALLING: StepRules<unknown> = {
  *attempt(_decision, run) {
    // The request is rendered once, so that every attempt under one idempotency key sends the same.
    yield order(run, { kind: run.prepared ? 'request' : 'prepare' })
  },

  *prepared(_decision, run, _node, { value }) {
    yield { type: 'step.prepared', path: run.path, prepared: value }
    yield order(run, { kind: 'request' })
  },
}
