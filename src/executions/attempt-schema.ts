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

const Review = Strict(
  { ...REVIEWER, decision: Choice(['approve', 'reject']) },
  { description: "A person's decision on it." },
)

const AttemptToolCall = Strict({
  server: Type.Optional(Type.String()),
  tool: Type.Optional(Type.String()),
  arguments: Type.Optional(OpenObject('')),
  result: Type.String(),
  isError: Type.Boolean(),
  status: Type.Optional(
    Choice(['running', 'waiting', 'made', 'refused', 'rejected', 'expired', 'failed', 'cancelled'], {
      description:
        'Only a guarded call has this, and what follows. It is listed from its start, with an empty `result`.',
    }),
  ),
  evaluations: Type.Optional(Type.Array(Evaluation)),
  review: Type.Optional(Review),
  proposedArguments: Type.Optional(OpenObject("The model's, where an approver changed them.")),
  mayHaveBeenMade: Type.Optional(Type.Boolean({ description: 'It was cut off after an approval.' })),
  executionId: Type.Optional(Type.String({ description: "A lent workflow's child." })),
})
export type AttemptToolCall = Static<typeof AttemptToolCall>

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
  toolCalls: Type.Array(AttemptToolCall),
  evaluations: Type.Array(Evaluation),
  judged: Type.Optional(OpenObject('For a gate step: the results that it judged, by step id.')),
  review: Type.Optional(Review),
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
