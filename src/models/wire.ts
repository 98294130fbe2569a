// What the wire formats have in common.
import type { JsonObject } from '../kernel/json.js'
import type { Message, ToolCall } from '../kernel/shapes.js'
import { parseJson } from '../text/plain.js'
import type { ModelOptions } from './options.js'
import type { ReplyWatcher } from './reply-watcher.js'

export interface Question extends ModelOptions {
  /** A wire format gets only images and PDFs as `attachments`, each as `data:<type>;base64,<data>`. */
  messages: Message[]
  /** Sent only when set: newer models refuse any temperature. */
  temperature?: number
  maxTokens?: number
  jsonSchema?: JsonObject
  /** The schema goes in words alone, and not in the provider's own form for it too. */
  isInWordsOnly?: boolean
  /** By the name that the model calls each by. */
  tools?: ReadonlyMap<string, { description: string; inputSchema: JsonObject }>
}

export interface Exchange {
  /** The way to the network. */
  watcher: ReplyWatcher
  signal: AbortSignal
  onText: (text: string) => void
}

export interface Ending {
  toolCalls: ToolCall[]
  inputTokens?: number
  outputTokens?: number
  /** A part of `inputTokens`. */
  cachedTokens?: number
  /** The model's thinking, as far as the provider shows it. */
  reasoning?: string
  /** The words of a refusal. */
  refusal?: string
  reason: 'finished' | 'truncated' | 'refused' | 'other'
  /** The provider's own word for the reason. A stream that gave none has failed. */
  word?: string
}

/** Asks the model of that name, and rejects on any failure. */
export type Wire = (name: string, question: Question, exchange: Exchange) => Promise<Ending>

/** Some providers refuse an empty turn, which a rejected empty answer would be. */
export const NOTHING_SAID = '(nothing)'

export function describeSchema(schema: JsonObject): string {
  return `Answer with one JSON value, and nothing else, that fits this JSON Schema:\n${JSON.stringify(schema)}`
}

/** For a provider that cannot be given the schema itself. */
export function withSchemaInWords({ messages, jsonSchema }: Question): Message[] {
  if (!jsonSchema) return messages
  const afterSystem = messages.findIndex(({ role }) => role !== 'system')
  return messages.toSpliced(afterSystem, 0, { role: 'system', content: describeSchema(jsonSchema) })
}

/** Arguments that are no JSON stay text, and the model is told so. */
export function argumentsIn(text: string): unknown {
  return parseJson(text || '{}')?.value ?? text
}
