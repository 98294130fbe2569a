// What starts a workflow by itself.
import Type, { type Static } from 'typebox'
import { Choice, Dictionary, Form, Id, OpenObject, Strict, Time } from '../kernel/shapes.js'

export const TriggerId = Form('^[A-Za-z0-9][A-Za-z0-9_-]{0,127}$', '1 to 128 of A-Z, a-z, 0-9, "_" and "-"')
export const TriggerKind = Choice(['schedule', 'hook'])

export const Trigger = Strict({
  id: TriggerId,
  cron: Type.Optional(Type.String({ description: 'Five fields, or six with the seconds first.' })),
  timezone: Type.Optional(Type.String({ description: 'For `cron`; UTC by default.' })),
  catchUp: Type.Optional(Type.Boolean({ description: 'When false, no time that was missed is run.' })),
  overlap: Type.Optional(Choice(['skip', 'allow'], { description: 'While its last execution has not ended.' })),
  hook: Type.Optional(Id),
  when: Type.Optional(Type.String({ description: 'A condition.' })),
  inputs: Type.Optional(OpenObject('Value templates.')),
  labels: Type.Optional(Dictionary(Type.String(), { description: 'Templates.' })),
})
export type Trigger = Static<typeof Trigger>

/** What an execution keeps of the trigger that started it. */
export const Triggering = Strict({ id: TriggerId, kind: TriggerKind, time: Time })
export type Triggering = Static<typeof Triggering>
