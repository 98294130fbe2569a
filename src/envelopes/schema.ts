import Type, { type Static } from 'typebox'
import { IDENTITY } from '../definitions/kind.js'
import { Choice, Dictionary, Message, Runtime, Strict } from '../kernel/shapes.js'

export const SECTION_METADATA = {
  visibility: Type.Optional(
    Choice(['visible_to_user', 'hidden_from_user'], {
      description: 'Hiding is presentation, and no place for secrets.',
    }),
  ),
  priority: Type.Optional(
    Choice(['low', 'medium', 'high'], { description: '`medium` by default. The lowest is shortened first.' }),
  ),
  adaptable: Type.Optional(Type.Boolean({ description: 'Whether it may be shortened to fit; false by default.' })),
}

const Section = Strict({
  content: Type.String({ description: 'A template.' }),
  metadata: Type.Optional(Type.Object(SECTION_METADATA, { additionalProperties: true })),
})
export type Section = Static<typeof Section>

const Adapter = Strict({
  includeSections: Type.Optional(Type.Array(Type.String())),
  systemInjection: Type.Optional(Choice(['prepend', 'header', 'explicit'])),
  contextWindow: Type.Optional(Type.Integer({ minimum: 1, maximum: 1e9, description: 'In tokens.' })),
})
export type Adapter = Required<Static<typeof Adapter>>

export const Envelope = Strict({
  metadata: Type.Object({ ...IDENTITY, runtime: Type.Optional(Runtime) }, { additionalProperties: true }),
  sections: Dictionary(Section, { minProperties: 1 }),
  adapters: Type.Optional(
    Strict({ desktop: Type.Optional(Adapter), cli: Type.Optional(Adapter), server: Type.Optional(Adapter) }),
  ),
})
export type Envelope = Static<typeof Envelope> & { metadata: Record<string, unknown> }

export const TokenLimits = Choice(['within_bounds', 'trimmed', 'exceeded'])

export const Adaptation = Strict({
  runtime: Runtime,
  finalContent: Type.String({ description: 'What a person may see.' }),
  hiddenContent: Type.String(),
  messages: Type.Array(Message, { description: 'What the model gets.' }),
  tokenCount: Type.Integer({ description: "Of the messages' text." }),
  contextWindow: Type.Integer({ description: "The adapter's, in tokens." }),
  tokenLimits: TokenLimits,
  trimmed: Type.Array(Type.String(), { description: 'The sections that were shortened.' }),
  cuts: Type.Array(Strict({ section: Type.String(), characters: Type.Integer(), start: Type.String() }), {
    description: 'How many characters each of them lost, and how the lost text starts.',
  }),
})
export type Adaptation = Static<typeof Adaptation>
