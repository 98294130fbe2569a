import Type, { type Static } from 'typebox'
import { Evaluation } from '../gates/schema.js'
import { Choice, Message, OpenObject, Strict, Time, Usage } from '../kernel/shapes.js'
import { orNull, PLACE, REVIEWER, StepError } from './schema.js'

const AttemptCall = Strict({
  model: Type.String(),
  isJudge: Type.Boolean(),
  usage: Usage,
  error: Type.Optional(StepError),
})
export type AttemptCall = Static<typeof AttemptCall>

export const Attempt = Strict({
  ...PLACE,
  attempt: Type.Integer(),
  status: Choice(['running', 'waiting', 'completed', 'failed', 'rejected', 'corrected', 'expired', 'cancelled']),
  startTime: Time,
  endTime: orNull(Time),
  model: Type.Optional(
    Type.String({ description: "The step's model whose failure is the `error`, or else the last that was asked." }),
  ),
  messages: Type.Array(Message),
  reasoning: Type.Optional(Type.String({ description: 'What the model thought. No gate or later step sees it.' })),
  answer: Type.Unknown({ description: "A model's text, or another step's result, whether or not a gate passed it." }),
  toolCalls: Type.Array(
    Strict({
      server: Type.Optional(Type.String()),
      tool: Type.Optional(Type.String()),
      arguments: Type.Optional(OpenObject('')),
      result: Type.String(),
      isError: Type.Boolean(),
    }),
  ),
  evaluations: Type.Array(Evaluation),
  judged: Type.Optional(OpenObject('For a gate step: the results that it judged, by step id.')),
  review: Type.Optional(
    Strict({ ...REVIEWER, decision: Choice(['approve', 'reject']) }, { description: "A person's decision on it." }),
  ),
  corrected: Type.Optional(
    Strict({ ...REVIEWER, result: Type.Unknown() }, { description: 'What a person put in the place of `answer`.' }),
  ),
  calls: Type.Array(AttemptCall, {
    description: 'One for each model that was tried or that judged: all that it used, and the error of its last call.',
  }),
  usage: Type.Optional(Usage),
  error: orNull(StepError),
})
export type Attempt = Static<typeof Attempt>
