import { mention, type Mention } from '../definitions/references.js'
import { toGateUse } from '../gates/schema.js'
import type { WorkflowDefinition } from './schema.js'
import { type Config, type InnerStep, withInnerSteps } from './step-schemas.js'

function promptMentions({ promptId, envelopeId, responseSchema }: Config<'prompt'> = {}): Mention[] {
  return [...mention('prompt', promptId), ...mention('envelope', envelopeId), ...mention('schema', responseSchema)]
}

function stepMentions(step: InnerStep): Mention[] {
  return [
    ...(step.gates ?? []).flatMap((entry) => mention('gate', toGateUse(entry).gateId)),
    ...(step.type === 'prompt' ? promptMentions(step.config) : []),
    ...(step.type === 'gate' ? mention('gate', step.config.gateId) : []),
    ...(step.type === 'workflow' ? mention('workflow', step.config.workflowId) : []),
  ]
}

export function workflowMentions({ steps, defaults, responseSchema }: WorkflowDefinition): Mention[] {
  return [
    ...steps.flatMap(withInnerSteps).flatMap(stepMentions),
    ...promptMentions(defaults),
    ...mention('schema', responseSchema),
  ]
}
