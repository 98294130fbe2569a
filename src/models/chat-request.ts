// A request in OpenAI's chat format, and what some of the servers that imitate it want otherwise.
import { isObject, type JsonObject, own } from '../kernel/json.js'
import type { Message } from '../kernel/shapes.js'
import { withNumericBounds } from '../text/subschemas.js'
import { type Relayed, textOf } from './relayed.js'
import {
  describeSchema,
  fileIn,
  isPlainObjectSchema,
  nameOfDocument,
  NOTHING_SAID,
  type Question,
  withOneSystemMessage,
} from './wire.js'

export interface Dialect {
  /** Laid over the usual body. A key that is undefined is left out. */
  options?: (question: Question) => JsonObject
  document?: (dataUrl: string) => JsonObject
  /** Stands for the `reasoning_content` of a message that has none. */
  noReasoning?: string
  /** Stands for the signature of another model's tool call. */
  unsigned?: JsonObject
}

const DIALECTS: Record<string, Dialect> = {
  // Mistral refuses keys that it does not know, knows two efforts, and reports usage unasked.
  'api.mistral.ai': {
    options: ({ seed, reasoningEffort: effort }) => ({
      seed: undefined,
      random_seed: seed,
      reasoning_effort: effort && (['none', 'minimal'].includes(effort) ? 'none' : 'high'),
      stream_options: undefined,
    }),
    document: (dataUrl) => ({ type: 'document_url', document_url: dataUrl }),
  },
  'api.deepseek.com': {
    options: ({ reasoningEffort }) =>
      reasoningEffort === 'none' ? { reasoning_effort: undefined, thinking: { type: 'disabled' } } : {},
    noReasoning: '',
  },
  'generativelanguage.googleapis.com': {
    unsigned: { google: { thought_signature: 'skip_thought_signature_validator' } },
  },
}

export function dialectAt({ hostname }: URL): Dialect {
  return own(DIALECTS, hostname) ?? {}
}

function userMessage(text: string, attachments: string[], { document }: Dialect): JsonObject {
  if (attachments.length === 0) return { role: 'user', content: text || NOTHING_SAID }
  const files = attachments.map((url, index) =>
    fileIn(url).isImage
      ? { type: 'image_url', image_url: { url } }
      : (document?.(url) ?? { type: 'file', file: { filename: nameOfDocument(index), file_data: url } }),
  )
  return { role: 'user', content: text ? [{ type: 'text', text }, ...files] : files }
}

function assistantMessage({ content: text, toolCalls = [], origin }: Message, dialect: Dialect): JsonObject {
  const { reasoning_content, reasoning, reasoning_details, thinking } = origin?.reasoning ?? {}
  const calls = toolCalls.map(({ id, name, arguments: given, providerData }, index) => ({
    id,
    type: 'function',
    function: { name, arguments: JSON.stringify(isObject(given) ? given : {}) },
    extra_content: providerData?.extra_content ?? (origin || index > 0 ? undefined : dialect.unsigned),
  }))
  const chunks = [
    { type: 'thinking', thinking: [{ type: 'text', text: thinking }] },
    ...(text ? [{ type: 'text', text }] : []),
  ]
  return {
    role: 'assistant',
    content: thinking ? chunks : text || (calls.length > 0 ? null : NOTHING_SAID),
    tool_calls: calls.length > 0 ? calls : undefined,
    reasoning_content: reasoning_content ?? dialect.noReasoning,
    reasoning,
    reasoning_details,
  }
}

/** A tool's message holds only text, so the files of a round follow its results in a user's message. */
function messagesOf(model: string, messages: Message[], dialect: Dialect): JsonObject[] {
  const files: string[] = []
  return messages.flatMap((message, index): JsonObject[] => {
    const { role, content, attachments = [], toolCallId } = message
    if (role === 'system') return [{ role, content }]
    if (role === 'user') return [userMessage(content, attachments, dialect)]
    if (role === 'assistant') return [assistantMessage(message, dialect)]
    files.push(...attachments)
    const result = { role, content, tool_call_id: toolCallId }
    if (files.length === 0 || messages[index + 1]?.role === 'tool') return [result]
    // Mistral's models, wherever they run, refuse a user's message right after a tool's.
    const pause = /[sx]tral/i.test(model) ? [{ role: 'assistant', content: NOTHING_SAID }] : []
    return [result, ...pause, userMessage('The tools gave these files, in order.', files.splice(0), dialect)]
  })
}

function formatOf({ jsonSchema: schema, tools, isInWordsOnly }: Question): JsonObject | undefined {
  // Some servers turn a response format into a grammar, which would leave the model no way to call a tool.
  if (!schema || isInWordsOnly || tools?.size || !isPlainObjectSchema(schema)) return undefined
  // Strict mode refuses any schema with an optional property. The answer is checked here in any case.
  return { type: 'json_schema', json_schema: { name: 'response', schema, strict: false } }
}

/** A bound such as the `maximum` of a 64-bit integer became text on arrival, and providers refuse a schema with that. */
function relayedSchemas({ tools, response_format: format }: Relayed['parameters']): JsonObject {
  const restore = (holder: JsonObject, key: string): JsonObject =>
    isObject(holder[key]) ? { ...holder, [key]: withNumericBounds(holder[key]) } : holder
  return {
    ...(tools && { tools: tools.map((tool) => ({ ...tool, function: restore(tool.function, 'parameters') })) }),
    ...(isObject(format) &&
      isObject(format.json_schema) && {
        response_format: { ...format, json_schema: restore(format.json_schema, 'schema') },
      }),
  }
}

/** The caller's own messages and keys, and then the turns of any repairs. */
function relayedKeys(model: string, question: Question, relayed: Relayed, dialect: Dialect): JsonObject {
  const { jsonSchema, isInWordsOnly } = question
  const messages: JsonObject[] = relayed.messages.map((message) =>
    message.role === 'assistant' ? { reasoning_content: dialect.noReasoning, ...message } : { ...message },
  )
  if (jsonSchema && isInWordsOnly) {
    const [first] = relayed.messages
    const system = first?.role === 'system' ? [textOf(first)] : []
    messages.splice(0, system.length, { role: 'system', content: [...system, describeSchema(jsonSchema)].join('\n\n') })
  }
  return {
    model,
    ...relayed.parameters,
    ...relayedSchemas(relayed.parameters),
    ...(isInWordsOnly && { response_format: undefined }),
    messages: [...messages, ...messagesOf(model, question.messages.slice(relayed.messages.length), dialect)],
  }
}

export function chatRequest(model: string, question: Question, limitKey: string, dialect: Dialect): JsonObject {
  const { temperature, maxTokens, tools, reasoningEffort, topP, stop, seed, relayed } = question
  return {
    model,
    messages: relayed ? undefined : messagesOf(model, withOneSystemMessage(question), dialect),
    temperature,
    [limitKey]: maxTokens,
    reasoning_effort: reasoningEffort,
    top_p: topP,
    stop: stop && [stop].flat(),
    seed,
    response_format: formatOf(question),
    tools: tools?.size
      ? [...tools].map(([name, { description, inputSchema: parameters }]) => ({
          type: 'function',
          function: { name, description, parameters },
        }))
      : undefined,
    ...(relayed && relayedKeys(model, question, relayed, dialect)),
    stream: true,
    stream_options: { include_usage: true },
    ...dialect.options?.(question),
  }
}
