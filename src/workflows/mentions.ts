import { mention, type Mention } from '../definitions/references.js'
import { stepTypeOf } from '../executions/steps/index.js'
import { toGateUse } from '../gates/schema.js'
import type { WorkflowDefinition } from './schema.js'
import { type InnerStep, withInnerSteps } from './step-schemas.js'

function stepMentions(step: InnerStep): Mention[] {
  return [
    ...(step.gates ?? []).flatMap((entry) => mention('gate', toGateUse(entry).gateId)),
    ...(stepTypeOf(step).mentions?.(step.config ?? {}) ?? []),
  ]
}

export function workflowMentions({ steps, defaults, responseSchema }: WorkflowDefinition): Mention[] {
  return [
    ...steps.flatMap(withInnerSteps).flatMap(stepMentions),
    ...stepMentions({ type: 'prompt', config: defaults }),
    ...mention('schema', responseSchema),
  ]
}
