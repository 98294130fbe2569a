// Anthropic's and Gemini's formats, through their packages of the AI SDK.
import {
  type LanguageModelV3,
  type LanguageModelV3FinishReason,
  type LanguageModelV3Message,
  type SharedV3ProviderOptions,
  TypeValidationError,
} from '@ai-sdk/provider'
import { isObject, valueAt } from '../kernel/json.js'
import type { Message } from '../kernel/shapes.js'
import { argumentsIn, type Ending, NOTHING_SAID, type Wire, withSchemaInWords } from './wire.js'

const REASONS: Partial<Record<LanguageModelV3FinishReason['unified'], Ending['reason']>> = {
  stop: 'finished',
  'tool-calls': 'finished',
  length: 'truncated',
  'content-filter': 'refused',
}

/** Gemini's refusals that its package has no reason for. */
const MORE_REFUSALS = ['LANGUAGE', 'IMAGE_PROHIBITED_CONTENT', 'IMAGE_RECITATION']

function reasonOf({ unified, raw = '' }: LanguageModelV3FinishReason): Ending['reason'] {
  return MORE_REFUSALS.includes(raw) ? 'refused' : (REASONS[unified] ?? 'other')
}

/** Anthropic may add types of event at any time, and asks that they be passed over. Its package reports each as an error. */
function isAboutNewEvent(error: unknown): boolean {
  const type = TypeValidationError.isInstance(error) && isObject(error.value) ? error.value.type : undefined
  return typeof type === 'string' && !/^(?:(?:message|content_block)_(?:start|delta|stop)|error)$/.test(type)
}

/** Anthropic's `message_stop`, or the event in which Gemini says why it has finished or will not begin. */
function isLastEvent(event: unknown): boolean {
  return (
    valueAt(event, ['type']) === 'message_stop' ||
    Boolean(valueAt(event, ['candidates', 0, 'finishReason']) ?? valueAt(event, ['promptFeedback', 'blockReason']))
  )
}

function toPrompt(messages: Message[]): LanguageModelV3Message[] {
  // Both formats hold the system's words apart, before the conversation.
  const prompt: LanguageModelV3Message[] = messages.flatMap(({ role, content }) =>
    role === 'system' ? { role, content } : [],
  )
  const toolNames = new Map<string, string>()
  for (const { role, content, toolCalls = [], toolCallId = '', isError } of messages) {
    const text = content || toolCalls.length === 0 ? [{ type: 'text' as const, text: content || NOTHING_SAID }] : []
    const last = prompt.at(-1)
    for (const { id, name } of toolCalls) toolNames.set(id, name)
    if (role === 'user') prompt.push({ role, content: text })
    else if (role === 'assistant') {
      const calls = toolCalls.map((call) => ({
        type: 'tool-call' as const,
        toolCallId: call.id,
        toolName: call.name,
        input: call.arguments,
        providerOptions: call.providerData as SharedV3ProviderOptions | undefined,
      }))
      prompt.push({ role, content: [...text, ...calls] })
    } else if (role === 'tool') {
      const output = { type: isError ? ('error-text' as const) : ('text' as const), value: content }
      const result = { type: 'tool-result' as const, toolCallId, toolName: toolNames.get(toolCallId) ?? '', output }
      // Gemini wants the results of one round in one message.
      if (last?.role === 'tool') last.content.push(result)
      else prompt.push({ role, content: [result] })
    }
  }
  return prompt
}

/** Both take only a part of JSON Schema, and their packages would silently drop the rest, so a schema goes in words. */
export function packagedWire(modelOf: (name: string, fetch: typeof globalThis.fetch) => LanguageModelV3): Wire {
  return async (name, question, { watcher, signal, onText }) => {
    const { temperature, maxTokens, tools } = question
    const { stream } = await modelOf(name, watcher.fetch).doStream({
      prompt: toPrompt(withSchemaInWords(question)),
      temperature,
      maxOutputTokens: maxTokens,
      tools: tools?.size
        ? [...tools].map(([key, { description, inputSchema }]) => ({
            type: 'function',
            name: key,
            description,
            inputSchema,
          }))
        : undefined,
      abortSignal: signal,
      includeRawChunks: true,
    })
    const ending: Ending = { toolCalls: [], reason: 'other' }
    for await (const part of stream) {
      if (part.type === 'error' && !isAboutNewEvent(part.error)) throw part.error
      if (part.type === 'raw' && isLastEvent(part.rawValue)) watcher.finish()
      if (part.type === 'text-delta') onText(part.delta)
      if (part.type === 'tool-call')
        ending.toolCalls.push({
          id: part.toolCallId,
          name: part.toolName,
          arguments: argumentsIn(part.input),
          providerData: part.providerMetadata,
        })
      if (part.type !== 'finish') continue
      ending.inputTokens = part.usage.inputTokens.total
      ending.outputTokens = part.usage.outputTokens.total
      ending.reason = reasonOf(part.finishReason)
      ending.word = part.finishReason.raw
    }
    return ending
  }
}
