// What a task is listed by, and what is told of one beyond the `Task` itself.
import Type, { type Static } from 'typebox'
import { Evaluation } from '../gates/schema.js'
import { PAGE_QUERY } from '../kernel/paging.js'
import { Choice, Dictionary, Id, Message, OpenObject, Strict, Time } from '../kernel/shapes.js'
import { LabelFilter, Task, TaskAnswer, TaskKind } from './schema.js'

export const TaskQuery = Strict({
  kind: Type.Optional(TaskKind),
  executionId: Type.Optional(Type.String({ minLength: 1 })),
  workflowId: Type.Optional(Id),
  label: Type.Optional(LabelFilter),
  mine: Type.Optional(Type.Boolean({ description: 'When true, only those that the caller may answer.' })),
  ...PAGE_QUERY,
})
export type TaskQuery = Static<typeof TaskQuery>

const Closing = Strict(
  {
    reason: Choice(['answered', 'expired', 'cancelled'], { description: '`cancelled` when its step ended first.' }),
    time: Time,
    by: Type.Optional(Type.String()),
    answer: Type.Optional(TaskAnswer),
  },
  { description: 'Absent while the task is open.' },
)
export type Closing = Static<typeof Closing>

export const TaskDetails = Strict({
  task: Task,
  stepName: Type.Optional(Type.String()),
  labels: Dictionary(Type.String()),
  inputs: OpenObject('Those of the execution that the step is in, which may be a child.'),
  item: Type.Optional(Type.Unknown({ description: 'Inside a `for_each`.' })),
  previous: Type.Array(
    Strict({
      stepId: Type.String(),
      result: Type.Optional(Type.Unknown({ description: 'Absent when it is too large to be here.' })),
    }),
    { description: "The results that the step's `previous` is made of." },
  ),
  prompt: Type.Optional(Type.Array(Message, { description: 'The conversation that an escalated answer replied to.' })),
  refusal: Type.Optional(Type.String({ description: 'Why the caller may not answer such a task.' })),
  closing: Type.Optional(Closing),
})
export type TaskDetails = Static<typeof TaskDetails>

export const Trial = Strict({
  passed: Type.Boolean({ description: 'Every gate passed it.' }),
  evaluations: Type.Array(Evaluation),
})
export type Trial = Static<typeof Trial>
