// Fits a conversation to the model that is asked next, which may not be the one that wrote its earlier turns.
import type { JsonObject } from '../kernel/json.js'
import type { Message } from '../kernel/shapes.js'
import { portable, without } from '../text/portable-schema.js'
import { rewriteSchema, subschemasOf } from '../text/subschemas.js'
import { withTextsInline } from './attachments.js'
import type { Provider } from './schema.js'
import type { Question } from './wire.js'

/** Mistral takes exactly nine letters and digits, and Anthropic wants no id twice in a conversation. */
function portableId(count: number): string {
  return `call${count.toString(36).padStart(5, '0')}`
}

/** Release 1.0.0 recorded no `origin`. The only signatures that it kept were Gemini's, which Gemini needs back. */
function isWrittenBy({ origin, toolCalls = [] }: Message, model: string, { type }: Provider): boolean {
  if (origin) return origin.model === model
  return (type === 'gemini' || /gemini/i.test(model)) && toolCalls.some(({ providerData }) => providerData)
}

/** A model's own turns stay as they are, ids too, since its signatures may refer to them. */
function fitMessages(messages: Message[], model: string, provider: Provider): Message[] {
  const newIds = new Map<string | undefined, string>()
  let count = 0
  return messages.map((message) => {
    if (message.role === 'tool') return { ...message, toolCallId: newIds.get(message.toolCallId) ?? message.toolCallId }
    newIds.clear()
    if (isWrittenBy(message, model, provider)) return message
    const toolCalls = message.toolCalls?.map((call) => {
      const id = portableId(++count)
      newIds.set(call.id, id)
      return { id, name: call.name, arguments: call.arguments }
    })
    return (toolCalls ?? message.origin) ? { ...message, toolCalls, origin: undefined } : message
  })
}

/** A provider's grammar does not know OpenAPI's `nullable`, and would make the model invent a value in place of null. */
function withNullSpeltOut(schema: JsonObject): JsonObject {
  if (![...subschemasOf(schema)].some(([{ nullable }]) => nullable === true)) return schema
  // The root stays an object, which is all that most providers take.
  return rewriteSchema(without(schema, ['nullable']), (each) => {
    if (each.nullable !== true) return
    const otherwise = without(each, ['nullable'])
    for (const keyword of Object.keys(each)) delete each[keyword]
    each.anyOf = [otherwise, { type: 'null' }]
  })
}

export function fitTo(
  model: string,
  provider: Provider,
  { messages, tools, jsonSchema }: Question,
): Pick<Question, 'messages' | 'tools' | 'jsonSchema'> {
  return {
    jsonSchema: jsonSchema && withNullSpeltOut(jsonSchema),
    messages: fitMessages(withTextsInline(messages), model, provider),
    tools: new Map(
      [...(tools ?? [])].map(([name, tool]) => [name, { ...tool, inputSchema: portable(tool.inputSchema) }]),
    ),
  }
}
