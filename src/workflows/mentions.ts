import { mention, type Mention } from '../definitions/references.js'
import { stepTypeOf } from '../executions/steps/index.js'
import { toGateUse } from '../gates/schema.js'
import type { WorkflowDefinition } from './schema.js'
import { everyStepOf, type InnerStep } from './step-schemas.js'

function stepMentions(step: InnerStep): Mention[] {
  return [
    ...(step.gates ?? []).flatMap((entry) => mention('gate', toGateUse(entry).gateId)),
    ...(stepTypeOf(step).mentions?.(step.config ?? {}) ?? []),
  ]
}

export function workflowMentions(definition: WorkflowDefinition): Mention[] {
  const { defaults, responseSchema } = definition
  return [
    ...everyStepOf(definition).flatMap(stepMentions),
    ...stepMentions({ type: 'prompt', config: defaults }),
    ...mention('schema', responseSchema),
  ]
}
