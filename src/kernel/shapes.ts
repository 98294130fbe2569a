// The TypeBox building blocks of every request, reply and definition.
import Type, { type Static, type TObject, type TProperties, type TSchema, type TSchemaOptions } from 'typebox'

const ID = '[A-Za-z0-9][A-Za-z0-9._-]{0,127}'
/** A hundred years: any deadline then stays a date that can be written. */
export const LONGEST_DURATION_MS = 3_155_760_000_000

/** An object that refuses keys it does not know. */
export function Strict<Properties extends TProperties>(
  properties: Properties,
  options: TSchemaOptions = {},
): TObject<Properties> {
  return Type.Object(properties, { ...options, additionalProperties: false })
}

/** An object whose keys are the user's own. */
export function Dictionary<Value extends TSchema>(
  value: Value,
  options: TSchemaOptions = {},
): Type.TUnsafe<Record<string, Static<Value>>> {
  return Type.Unsafe({ ...options, type: 'object', additionalProperties: value })
}

export function OpenObject(description: string): Type.TUnsafe<Record<string, unknown>> {
  return Type.Unsafe({ type: 'object', additionalProperties: true, description })
}

export function Choice<const Values extends readonly string[]>(
  values: Values,
  options: TSchemaOptions = {},
): Type.TUnsafe<Values[number]> {
  return Type.Unsafe({ ...options, type: 'string', enum: values })
}

/** One of two shapes of different JSON types. Unlike `anyOf`, a slip in one is reported once, as that shape's. */
export function Either<A extends TSchema, B extends TSchema>(
  a: A,
  b: B,
  options: TSchemaOptions = {},
): Type.TUnsafe<Static<A> | Static<B>> {
  const [first, second] = [a, b] as unknown as [{ type: string }, { type: string }]
  return Type.Unsafe({ ...first, ...second, ...options, type: [first.type, second.type] })
}

/** Objects told apart by their `type`, so that only the matching one's problems are reported. */
export function ByType<Value>(variants: TSchema[], options: TSchemaOptions = {}): Type.TUnsafe<Value> {
  const discriminator = { propertyName: 'type' }
  return Type.Unsafe({ ...options, type: 'object', required: ['type'], discriminator, oneOf: variants })
}

/** Text of a given form. `x-form` words the form for error messages, where a regular expression would not help. */
export function Form(pattern: string, form: string, description?: string): Type.TString {
  return Type.String({ pattern, 'x-form': form, ...(description && { description }) })
}

export function Reference(description: string): Type.TString {
  return Form(`^${ID}(@[1-9][0-9]{0,8}|@latest)?$`, 'an id, or id@revision', description)
}

export function Duration(description: string, minimum = 0): Type.TInteger {
  return Type.Integer({ minimum, maximum: LONGEST_DURATION_MS, description })
}

export const Id = Form(`^${ID}$`, '1 to 128 of A-Z, a-z, 0-9, ".", "_" and "-", starting with a letter or digit')
export const VariableName = Form(
  '^[\\p{L}_][\\p{L}\\p{N}_-]{0,127}$',
  'a name of letters, digits, "_" and "-" that starts with a letter or "_"',
)
export const ModelId = Form('^(caller|[^/\\s]+/\\S+)$', '"provider/model", or "caller"')
export const Time = Type.String({ format: 'date-time' })
export const Share = Type.Number({ minimum: 0, maximum: 1 })

export const Labels = Dictionary(Type.String({ maxLength: 512 }), {
  maxProperties: 64,
  propertyNames: Form('^[^:]{1,128}$', 'a name of 1 to 128 characters, without ":"'),
  description: 'To find the execution by.',
})

export const RUNTIMES = ['desktop', 'cli', 'server'] as const
export const Runtime = Choice(RUNTIMES)
export type Runtime = Static<typeof Runtime>

const ToolCall = Strict({
  id: Type.String(),
  name: Type.String(),
  arguments: Type.Unknown(),
  providerData: Type.Optional(
    OpenObject("Must go back to the provider with the result, as Gemini's `thoughtSignature` must."),
  ),
})
export type ToolCall = Static<typeof ToolCall>

const Origin = Strict(
  {
    model: Type.String(),
    reasoning: Type.Optional(OpenObject("In the provider's own form. It may be signed, so leave it as it is.")),
  },
  { description: "Of an assistant's message: the model that wrote it, which alone gets its reasoning back." },
)

export const Message = Strict({
  role: Choice(['system', 'user', 'assistant', 'tool']),
  content: Type.String(),
  attachments: Type.Optional(
    Type.Array(Type.String(), { description: "Of a user's or a tool's message: images, PDFs or text, as data URLs." }),
  ),
  toolCalls: Type.Optional(Type.Array(ToolCall, { description: "Of an assistant's message." })),
  toolCallId: Type.Optional(Type.String({ description: "Of a tool's message: the call that it answers." })),
  isError: Type.Optional(Type.Boolean()),
  origin: Type.Optional(Origin),
})
export type Message = Static<typeof Message>

export const Usage = Strict({
  inputTokens: Type.Integer(),
  outputTokens: Type.Integer(),
  cachedTokens: Type.Optional(Type.Integer({ description: 'Those of the input that the provider had cached.' })),
  cost: Type.Number(),
})
export type Usage = Static<typeof Usage>
