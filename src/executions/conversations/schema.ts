import Type, { type Static } from 'typebox'
import { Message, Strict, Time } from '../../kernel/shapes.js'

/** A key of this length fits in a request's line once it is percent-encoded, in any script. */
export const LONGEST_KEY = 1024

export const ConversationSummary = Strict({
  key: Type.String(),
  turns: Type.Integer(),
  time: Time,
})
export type ConversationSummary = Static<typeof ConversationSummary>

export const ConversationQuery = Strict({
  before: Type.Optional(Type.Integer({ minimum: 1, maximum: 1e9, description: 'The `before` of an earlier reply.' })),
  turns: Type.Optional(Type.Boolean({ description: 'Also tell where each turn came from.' })),
})
export type ConversationQuery = Static<typeof ConversationQuery>

export const Conversation = Strict({
  messages: Type.Array(Message, { description: 'Those of the latest turns, oldest first.' }),
  before: Type.Optional(Type.Integer({ description: 'There are older turns. Send this to get them.' })),
  turns: Type.Optional(
    Type.Array(
      Strict({
        executionId: Type.String({ description: "The root execution's." }),
        time: Time,
        messages: Type.Integer({ description: 'How many of `messages` are its own.' }),
      }),
    ),
  ),
})
export type Conversation = Static<typeof Conversation>
