import type { NodeOf } from '../../workflows/program.js'
import { order, type StepRules } from '../core/decision.js'

export const gate: StepRules<NodeOf<'gate'>> = {
  *attempt(_decision, run, node) {
    // It completes rather than being skipped, which would skip its dependents too.
    if (node.gates.length === 0)
      yield { type: 'step.completed', path: run.path, result: { value: 'Not evaluated: gateValidation is off.' } }
    else yield order(run, { kind: 'check' })
  },
}
