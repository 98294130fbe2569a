import Type, { type Static } from 'typebox'
import { IDENTITY, Metadata } from '../definitions/kind.js'
import { GateUses } from '../gates/schema.js'
import { Choice, Either, ModelId, OpenObject, Reference, Strict, VariableName } from '../kernel/shapes.js'
import { MODEL_OPTIONS } from '../models/options.js'

export const Models = Either(ModelId, Type.Array(ModelId, { minItems: 1 }), {
  description: 'One model, or a list to fall back through.',
})
export const AnswerSchema = Either(Reference(''), OpenObject(''), {
  description: 'The id of a response schema, or a JSON Schema.',
})
export const ExecutionMode = Choice(['auto', 'template', 'chain', 'workflow'])
export type ExecutionMode = Static<typeof ExecutionMode>

const Argument = Strict({
  name: VariableName,
  type: Type.Optional(Choice(['string', 'number', 'integer', 'boolean', 'array', 'object'])),
  description: Type.Optional(Type.String()),
  required: Type.Optional(Type.Boolean({ description: 'False by default: a missing argument is then null.' })),
  default: Type.Optional(Type.Unknown()),
})
export type Argument = Static<typeof Argument>

export const PromptDefinition = Strict({
  ...IDENTITY,
  template: Type.String(),
  system: Type.Optional(Type.String({ description: 'A template for the system message.' })),
  arguments: Type.Optional(Type.Array(Argument)),
  model: Type.Optional(Models),
  ...MODEL_OPTIONS,
  envelopeId: Type.Optional(Reference('An envelope, which gets the rendered template as `prompt`.')),
  responseSchema: Type.Optional(AnswerSchema),
  gates: Type.Optional(GateUses),
  chainSteps: Type.Optional(
    Type.Array(Strict({ promptId: Reference('A prompt.'), stepName: Type.Optional(Type.String()) }), { minItems: 1 }),
  ),
  workflowId: Type.Optional(Reference('The workflow that executing this prompt runs.')),
  executionMode: Type.Optional(ExecutionMode),
  metadata: Type.Optional(Metadata),
})
export type PromptDefinition = Static<typeof PromptDefinition>
