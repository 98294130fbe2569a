// The entries of a prompt step's `tools`.
import Type, { type Static } from 'typebox'
import { mention, type Mention } from '../definitions/references.js'
import { ExpiresIn, OrTemplate } from '../executions/steps/settings.js'
import { GATE_USE, GateUses, toGateUse } from '../gates/schema.js'
import { Either, OpenObject, Reference, Strict } from '../kernel/shapes.js'
import { ToolName } from '../tools/schema.js'

const Approval = Strict({
  when: Type.Optional(Type.String({ description: 'A condition. Without it, every call waits for a person.' })),
  message: Type.Optional(Type.String({ description: 'A template.' })),
  approvers: Type.Optional(Type.Array(Type.String(), { minItems: 1, description: 'The actors who may answer.' })),
  expiresIn: ExpiresIn,
})
export type Approval = Static<typeof Approval>

const GuardedTool = Strict({
  tool: Type.Optional(ToolName),
  workflowId: Type.Optional(Reference('A workflow to lend, in place of `tool`.')),
  arguments: Type.Optional(OrTemplate(OpenObject(''), 'an object of arguments that the model cannot see or set')),
  gates: Type.Optional({ ...GateUses, description: "Gates that judge a call's arguments before it is made." }),
  metadata: GATE_USE.metadata,
  approval: Type.Optional(Either(Type.Boolean(), Approval, { description: 'A person approves a call first.' })),
})
export type GuardedTool = Static<typeof GuardedTool>

export const ToolEntries = Type.Array(Either(ToolName, GuardedTool), {
  description:
    'What the model may call: each `server` or `server/tool`, or an object that guards one or lends a workflow.',
})
export type ToolEntry = Static<typeof ToolEntries>[number]

export function toolMentions(entries: ToolEntry[] = []): Mention[] {
  return entries
    .filter((entry) => typeof entry !== 'string')
    .flatMap(({ workflowId, gates = [] }) => [
      ...mention('workflow', workflowId),
      ...gates.flatMap((use) => mention('gate', toGateUse(use).gateId)),
    ])
}
