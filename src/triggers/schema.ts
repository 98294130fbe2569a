// What starts a workflow by itself.
import Type, { type Static } from 'typebox'
import { Choice, Form, Id, Labels, OpenObject, Strict, Time } from '../kernel/shapes.js'

export const TriggerId = Form('^[A-Za-z0-9][A-Za-z0-9_-]{0,127}$', '1 to 128 of A-Z, a-z, 0-9, "_" and "-"')
const TriggerKind = Choice(['schedule', 'hook'])

export const Trigger = Strict({
  id: TriggerId,
  startPaused: Type.Optional(Type.Boolean({ description: 'It is paused when it is added, until it is resumed.' })),
  cron: Type.Optional(Type.String({ maxLength: 512, description: 'Five fields, or six with the seconds first.' })),
  timezone: Type.Optional(Type.String({ maxLength: 64, description: 'For `cron`; UTC by default.' })),
  catchUp: Type.Optional(Type.Boolean({ description: 'When false, no time that was missed is run.' })),
  overlap: Type.Optional(Choice(['skip', 'allow'], { description: 'While its last execution has not ended.' })),
  hook: Type.Optional(Id),
  when: Type.Optional(Type.String({ description: 'A condition.' })),
  inputs: Type.Optional(OpenObject('Value templates.')),
  labels: Type.Optional(Type.Unsafe<Static<typeof Labels>>({ ...Labels, description: 'Templates.' })),
})
export type Trigger = Static<typeof Trigger>

/** What an execution keeps of the trigger that started it. */
export const Triggering = Strict({ id: TriggerId, kind: TriggerKind, time: Time })
export type Triggering = Static<typeof Triggering>

export interface TriggerKey {
  workflowId: string
  triggerId: string
}

const TimeOrNull = (description: string): Type.TUnion<[Type.TString, Type.TNull]> =>
  Type.Union([Time, Type.Null()], { description })

export const TriggerState = Strict({
  workflowId: Id,
  triggerId: TriggerId,
  kind: TriggerKind,
  cron: Type.Optional(Type.String()),
  timezone: Type.Optional(Type.String()),
  hook: Type.Optional(Id),
  paused: Type.Boolean(),
  nextTime: TimeOrNull('Null for a hook, and while it is paused.'),
  lastTime: TimeOrNull('The `trigger.time` of the last execution that it started.'),
  lastExecutionId: Type.Union([Type.String(), Type.Null()], { description: 'Null again once that is erased.' }),
  lastStatus: Type.Optional(Type.String({ description: "That execution's status." })),
  error: Type.Optional(Type.String({ description: 'Why it could not start its workflow when it last tried.' })),
})
export type TriggerState = Static<typeof TriggerState>
