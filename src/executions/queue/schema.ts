import Type, { type Static } from 'typebox'
import { Choice, Dictionary, Id, Strict, Time } from '../../kernel/shapes.js'
import { Triggering } from '../../triggers/schema.js'

export const QueuedExecution = Strict({
  executionId: Type.String(),
  workflowId: Id,
  startTime: Time,
  labels: Dictionary(Type.String()),
  concurrencyKey: Type.Optional(Type.String()),
  trigger: Type.Optional(Triggering),
  waitingFor: Choice(['place', 'trigger'], { description: '`trigger` while the one that started it is paused.' }),
})
export type QueuedExecution = Static<typeof QueuedExecution>
