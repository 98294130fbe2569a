// What the wire formats have in common.
import type { JsonObject } from '../kernel/json.js'
import type { Message, ToolCall } from '../kernel/shapes.js'
import { parseJson } from '../text/plain.js'
import type { ModelOptions } from './options.js'
import type { Relayed } from './relayed.js'
import type { ReplyWatcher } from './reply-watcher.js'

export interface Question extends ModelOptions {
  /** A wire format gets only images and PDFs as `attachments`, each as `data:<type>;base64,<data>`. */
  messages: Message[]
  jsonSchema?: JsonObject
  /** The schema goes in words alone, and not in the provider's own form for it too. */
  isInWordsOnly?: boolean
  /** By the name that the model calls each by. */
  tools?: ReadonlyMap<string, { description: string; inputSchema: JsonObject }>
  /** Merged into the request's body last. */
  extraBody?: JsonObject
  /** What the first of `messages` and the `tools` were made from. Chat Completions sends this in their place. */
  relayed?: Relayed
}

export interface Exchange {
  /** The way to the network. */
  watcher: ReplyWatcher
  signal: AbortSignal
  onText: (text: string) => void
  /** Called before a request is sent that holds the schema in the provider's own form. */
  onNativeSchema?: () => void
}

export interface Ending {
  toolCalls: ToolCall[]
  inputTokens?: number
  outputTokens?: number
  /** A part of `inputTokens`. */
  cachedTokens?: number
  /** The model's thinking, as far as the provider shows it. */
  reasoning?: string
  /** The reasoning as this model wants it back. A member that is plain text is not signed; any other may be. */
  replay?: JsonObject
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

/**
 * Chat templates refuse or drop a system message that is not first. The schema is always told in words, since many
 * servers use their own form of it only as a grammar, and the model never reads it.
 */
export function withOneSystemMessage({ messages, jsonSchema }: Question): Message[] {
  const texts = messages.flatMap(({ role, content }) => (role === 'system' && content ? content : []))
  if (jsonSchema) texts.push(describeSchema(jsonSchema))
  const others = messages.filter(({ role }) => role !== 'system')
  return texts.length > 0 ? [{ role: 'system', content: texts.join('\n\n') }, ...others] : others
}

/** OpenAI's formats take a schema only if it is plainly an object. */
export function isPlainObjectSchema(schema: JsonObject): boolean {
  return schema.type === 'object' && !['anyOf', 'oneOf', 'allOf', 'enum', 'not'].some((keyword) => keyword in schema)
}

export function fileIn(dataUrl: string): { mediaType: string; data: string; isImage: boolean } {
  const mediaType = dataUrl.slice('data:'.length, dataUrl.indexOf(';'))
  return { mediaType, data: dataUrl.slice(dataUrl.indexOf(',') + 1), isImage: mediaType.startsWith('image/') }
}

/** OpenAI refuses a PDF that has no name. */
export function nameOfDocument(index: number): string {
  return `document-${index + 1}.pdf`
}

type Count = number | null | undefined

/** xAI and Gemini's compatible endpoint leave reasoning out of the output, though it is in the total and is billed. */
export function tokensOf({
  input,
  output,
  total,
  cached,
}: Record<'input' | 'output' | 'total' | 'cached', Count>): Pick<
  Ending,
  'inputTokens' | 'outputTokens' | 'cachedTokens'
> {
  if (!input) return {}
  // A server that reports more cached tokens than input has left them out of the input.
  const inputTokens = cached && cached > input ? input + cached : input
  return {
    inputTokens,
    outputTokens: Math.max(output ?? 0, (total ?? 0) - inputTokens),
    cachedTokens: cached && cached > 0 ? Math.round(cached) : undefined,
  }
}

/** Arguments that are no JSON stay text, and the model is told so. */
export function argumentsIn(text: string): unknown {
  return parseJson(text || '{}')?.value ?? text
}
