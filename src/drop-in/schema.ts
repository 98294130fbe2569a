// The shapes of OpenAI's Chat Completions API, as far as Stepgate reads or writes them.
import Type, { type Static, type TProperties, type TSchema } from 'typebox'
import type { JsonObject } from '../kernel/json.js'
import { Choice, Either, Form, OpenObject, Strict } from '../kernel/shapes.js'
import { defineComponent } from '../kernel/validation.js'
import { Budget } from '../workflows/schema.js'

export const DropInSettings = Strict({
  models: Type.Optional(Type.Array(Form('^[^/\\s]+/\\S+$', '"provider/model"'))),
  budget: Type.Optional(Budget),
})
export type DropInSettings = Static<typeof DropInSettings>

/** An object whose other keys are the provider's business. */
const Open = <Properties extends TProperties>(properties: Properties): Type.TObject<Properties> =>
  Type.Object(properties, { additionalProperties: true })

/** OpenAI takes null for a key that is left out, and the SDKs send it. */
function Nullable<Schema extends TSchema>(schema: Schema): Type.TOptional<Type.TUnsafe<Static<Schema> | null>> {
  const { type, enum: values } = schema as { type?: string | string[]; enum?: unknown[] }
  const widened = { ...schema, type: [type, 'null'].flat(), ...(values && { enum: [...values, null] }) }
  return Type.Optional(Type.Unsafe<Static<Schema> | null>(widened))
}

function Named<Schema extends TSchema>(name: string, schema: Schema): Type.TUnsafe<Static<Schema>> {
  return Type.Unsafe<Static<Schema>>(Type.Ref(defineComponent(name, schema)))
}

const Name = Type.String({ minLength: 1 })
const TokenLimit = Nullable(Type.Integer({ minimum: 1, maximum: 1e9 }))

const Part = Open({
  type: Type.String(),
  text: Type.Optional(Type.String()),
  refusal: Type.Optional(Type.String()),
  image_url: Type.Optional(Open({ url: Type.String() })),
  file: Type.Optional(Open({ file_data: Type.Optional(Name) })),
})

const ToolCall = Open({
  id: Type.String(),
  type: Type.Optional(Choice(['function'])),
  function: Open({ name: Type.String(), arguments: Type.String() }),
})

const Message = Open({
  role: Choice(['system', 'developer', 'user', 'assistant', 'tool', 'function']),
  content: Nullable(Either(Type.String(), Type.Array(Part))),
  tool_calls: Nullable(Type.Array(ToolCall)),
  tool_call_id: Nullable(Type.String()),
})

const Tool = Open({
  type: Choice(['function']),
  function: Open({ name: Name, description: Nullable(Type.String()), parameters: Nullable(OpenObject('')) }),
})

const ToolChoice = Either(
  Form('^(none|auto|required)$', '"none", "auto", "required" or an object'),
  Open({ function: Type.Optional(Open({ name: Name })) }),
)

const ResponseFormat = Open({
  type: Choice(['text', 'json_object', 'json_schema']),
  json_schema: Type.Optional(Open({ schema: Type.Optional(OpenObject('')) })),
})

export const CompletionRequest = Open({
  model: Type.String({ minLength: 1, maxLength: 512 }),
  messages: Type.Array(Message, { minItems: 1 }),
  temperature: Nullable(Type.Number({ minimum: 0, maximum: 2 })),
  top_p: Nullable(Type.Number({ minimum: 0, maximum: 1 })),
  max_tokens: TokenLimit,
  max_completion_tokens: TokenLimit,
  stop: Nullable(Either(Type.String(), Type.Array(Type.String(), { maxItems: 64 }))),
  seed: Nullable(Type.Integer()),
  reasoning_effort: Nullable(Choice(['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max'])),
  response_format: Nullable(ResponseFormat),
  tools: Nullable(Type.Array(Tool)),
  tool_choice: Nullable(ToolChoice),
  n: Nullable(Type.Integer({ minimum: 1, description: 'Only 1.' })),
  stream: Nullable(Type.Boolean({ description: 'Send the answer in chunks, once it has passed.' })),
  stream_options: Nullable(Open({ include_usage: Nullable(Type.Boolean()) })),
  metadata: Nullable(OpenObject("The gate's metadata, or more of the workflow's inputs.")),
  user: Nullable(Type.String({ maxLength: 512, description: 'Becomes the label `user`.' })),
})
export type CompletionRequest = Static<typeof CompletionRequest> & JsonObject

const Answer = Strict({
  role: Type.Literal('assistant'),
  content: Type.Union([Type.String(), Type.Null()]),
  refusal: Type.Null(),
  tool_calls: Type.Optional(Type.Array(ToolCall)),
})
export type Answer = Static<typeof Answer>

export const Completion = Named(
  'ChatCompletion',
  Strict({
    id: Type.String(),
    object: Type.Literal('chat.completion'),
    created: Type.Integer(),
    model: Type.String(),
    choices: Type.Array(
      Strict({
        index: Type.Integer(),
        message: Answer,
        logprobs: Type.Null(),
        finish_reason: Choice(['stop', 'tool_calls']),
      }),
    ),
    usage: Strict(
      {
        prompt_tokens: Type.Integer(),
        completion_tokens: Type.Integer(),
        total_tokens: Type.Integer(),
        prompt_tokens_details: Type.Optional(Strict({ cached_tokens: Type.Integer() })),
      },
      { description: 'Of the whole execution, with its repairs and judges.' },
    ),
  }),
)
export type Completion = Static<typeof Completion>

export const ModelList = Strict({
  object: Type.Literal('list'),
  data: Type.Array(
    Strict({ id: Type.String(), object: Type.Literal('model'), created: Type.Integer(), owned_by: Type.String() }),
  ),
})
export type ModelList = Static<typeof ModelList>

export const ChatError = Named(
  'ChatCompletionError',
  Strict({
    error: Strict({
      message: Type.String(),
      type: Type.String(),
      code: Type.String({
        description:
          "`gate_failed`, `awaiting_review`, `model_not_found`, a failure's kind, or an error code in lower case.",
      }),
      param: Type.Union([Type.String(), Type.Null()]),
      hints: Type.Optional(Type.Array(Type.String(), { description: 'Why the gate failed.' })),
      url: Type.Optional(Type.String({ description: 'The console page where a person is needed.' })),
      error_id: Type.Optional(Type.String({ description: 'What the log has an internal error under.' })),
    }),
  }),
)
export type ChatError = Static<typeof ChatError>
