// A request, in the form that the providers' packages take.
import type { LanguageModelV3CallOptions, LanguageModelV3Message, SharedV3ProviderOptions } from '@ai-sdk/provider'
import type { JsonObject } from '../kernel/json.js'
import type { Message } from '../kernel/shapes.js'
import type { Wire } from './providers.js'

export interface Question {
  messages: Message[]
  /** Sent only when set: newer models refuse any temperature. */
  temperature?: number
  maxTokens?: number
  jsonSchema?: JsonObject
  /** By the name that the model calls each by. */
  tools?: ReadonlyMap<string, { description: string; inputSchema: JsonObject }>
}

export function describeSchema(schema: JsonObject): string {
  return `Answer with one JSON value, and nothing else, that fits this JSON Schema:\n${JSON.stringify(schema)}`
}

function toPrompt(messages: Message[]): LanguageModelV3Message[] {
  const toolNames = new Map<string, string>()
  const prompt: LanguageModelV3Message[] = []
  for (const { role, content, toolCalls = [], toolCallId = '', isError } of messages) {
    // Anthropic refuses an empty turn, which a rejected empty answer would be.
    const text = content || toolCalls.length === 0 ? [{ type: 'text' as const, text: content || '(nothing)' }] : []
    const last = prompt.at(-1)
    for (const { id, name } of toolCalls) toolNames.set(id, name)
    if (role === 'system') prompt.push({ role, content })
    else if (role === 'user') prompt.push({ role, content: text })
    else if (role === 'assistant') {
      const calls = toolCalls.map((call) => ({
        type: 'tool-call' as const,
        toolCallId: call.id,
        toolName: call.name,
        input: call.arguments,
        providerOptions: call.providerData as SharedV3ProviderOptions | undefined,
      }))
      prompt.push({ role, content: [...text, ...calls] })
    } else {
      const output = { type: isError ? ('error-text' as const) : ('text' as const), value: content }
      const result = { type: 'tool-result' as const, toolCallId, toolName: toolNames.get(toolCallId) ?? '', output }
      // Gemini wants the results of one round in one message.
      if (last?.role === 'tool') last.content.push(result)
      else prompt.push({ role, content: [result] })
    }
  }
  return prompt
}

export function toOptions(
  { messages, temperature, maxTokens, jsonSchema, tools }: Question,
  wire: Wire,
): LanguageModelV3CallOptions {
  const options: LanguageModelV3CallOptions = {
    prompt: toPrompt(messages),
    temperature,
    maxOutputTokens: maxTokens,
    providerOptions: wire.options,
  }
  if (tools?.size)
    options.tools = [...tools].map(([name, { description, inputSchema }]) => ({
      type: 'function',
      name,
      description,
      inputSchema,
    }))
  if (!jsonSchema) return options
  // Some servers turn a response format into a grammar, which would leave the model no way to call a tool.
  if (wire.takesSchema(jsonSchema) && !options.tools)
    return { ...options, responseFormat: { type: 'json', schema: jsonSchema } }
  const afterSystem = messages.findIndex(({ role }) => role !== 'system')
  return {
    ...options,
    prompt: options.prompt.toSpliced(afterSystem, 0, { role: 'system', content: describeSchema(jsonSchema) }),
  }
}
