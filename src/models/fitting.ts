// Fits a conversation to the model that is asked next, which may not be the one that wrote its earlier turns.
import type { Message } from '../kernel/shapes.js'
import { portable } from '../text/portable-schema.js'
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

export function fitTo(
  model: string,
  provider: Provider,
  { messages, tools }: Question,
): Pick<Question, 'messages' | 'tools'> {
  return {
    messages: fitMessages(withTextsInline(messages), model, provider),
    tools: new Map(
      [...(tools ?? [])].map(([name, tool]) => [name, { ...tool, inputSchema: portable(tool.inputSchema) }]),
    ),
  }
}
