// Anthropic's and Gemini's formats and OpenAI's Responses API, through their packages of the AI SDK.
import {
  type LanguageModelV3,
  type LanguageModelV3CallOptions,
  type LanguageModelV3FinishReason,
  TypeValidationError,
} from '@ai-sdk/provider'
import { isObject, type JsonObject, toText } from '../kernel/json.js'
import { subschemasOf } from '../text/subschemas.js'
import { headersFor, urlFor, withExtra } from './addressing.js'
import { AnswerRecord, toPrompt } from './packaged-prompt.js'
import type { Sending } from './reply-watcher.js'
import type { Provider } from './schema.js'
import { argumentsIn, type Ending, type Question, tokensOf, type Wire, withOneSystemMessage } from './wire.js'

/** What one format adds to its package. */
export interface Format {
  modelOf: (name: string, fetch: typeof globalThis.fetch) => LanguageModelV3
  /** Whether the provider's own form for a schema can hold this one. */
  takesSchema: (schema: JsonObject, name: string, question: Question) => boolean
  /** Laid over the options that all formats share. */
  optionsOf: (name: string, question: Question) => Partial<LanguageModelV3CallOptions>
  /** Puts the schema into the request's body, for a format whose package would lose parts of it. */
  withSchema?: (body: JsonObject, schema: JsonObject) => JsonObject
  isStrictByDefault?: boolean
  /** What an event of the stream says that the package does not pass on. */
  read: (event: unknown) => {
    isLast: boolean
    word?: string
    reason?: Ending['reason']
    refusal?: unknown
    totalTokens?: unknown
  }
}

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

/** Anthropic's and Gemini's grammars write only the keys that an object names, so any other object would come out empty. */
export function namesAllKeys(schema: JsonObject): boolean {
  return [...subschemasOf(schema)].every(([{ type, properties, required = [], allOf }]) => {
    if (allOf) return false
    if (!isObject(properties)) return ![type].flat().includes('object')
    return (
      Object.keys(properties).length > 0 && [required].flat().every((key) => Object.hasOwn(properties, toText(key)))
    )
  })
}

function toolChoiceOf({ relayed, tools }: Question): LanguageModelV3CallOptions['toolChoice'] {
  const choice = tools?.size ? relayed?.parameters.tool_choice : undefined
  if (typeof choice === 'string') return { type: choice }
  return choice?.function && { type: 'tool', toolName: choice.function.name }
}

function sharedOptions(question: Question, { isStrictByDefault }: Format): LanguageModelV3CallOptions {
  const { temperature, maxTokens, tools, topP, stop, seed } = question
  return {
    prompt: toPrompt(withOneSystemMessage(question)),
    temperature,
    maxOutputTokens: maxTokens,
    topP,
    stopSequences: stop === undefined ? undefined : [stop].flat(),
    seed,
    tools: tools?.size
      ? [...tools].map(([name, { description, inputSchema }]) => ({
          type: 'function',
          name,
          description,
          inputSchema,
          strict: isStrictByDefault ? false : undefined,
        }))
      : undefined,
    toolChoice: toolChoiceOf(question),
    includeRawChunks: true,
  }
}

export function packagedWire(provider: Provider, format: Format): Wire {
  return async (name, question, { watcher, signal, onText, onNativeSchema }) => {
    const { jsonSchema, isInWordsOnly, extraBody } = question
    const schema =
      jsonSchema && !isInWordsOnly && format.takesSchema(jsonSchema, name, question) ? jsonSchema : undefined
    function amend(text: string): string {
      if (!extraBody && !(schema && format.withSchema)) return text
      const body = JSON.parse(text) as JsonObject
      return JSON.stringify(withExtra((schema && format.withSchema?.(body, schema)) ?? body, extraBody))
    }
    const fetch = (url: string, { headers, body }: Sending): Promise<Response> =>
      watcher.fetch(urlFor(provider, url), { headers: headersFor(provider, headers), body: amend(body), signal })

    if (schema) onNativeSchema?.()
    const { stream } = await format.modelOf(name, fetch as unknown as typeof globalThis.fetch).doStream({
      ...sharedOptions(question, format),
      responseFormat: schema && { type: 'json', schema: format.withSchema ? undefined : schema },
      abortSignal: signal,
      ...format.optionsOf(name, question),
    })
    const ending: Ending = { toolCalls: [], reason: 'other' }
    const record = new AnswerRecord()
    let total: number | undefined
    let ownReason: Ending['reason'] | undefined
    for await (const part of stream) {
      if (part.type === 'error' && !isAboutNewEvent(part.error)) throw part.error
      record.take(part)
      if (part.type === 'raw') {
        const { isLast, word, reason, refusal, totalTokens } = format.read(part.rawValue)
        if (isLast) watcher.finish()
        if (refusal) ending.refusal = (ending.refusal ?? '') + toText(refusal)
        if (typeof totalTokens === 'number') total = totalTokens
        ending.word ??= word
        ownReason ??= reason
      }
      if (part.type === 'text-delta') onText(part.delta)
      if (part.type === 'tool-call')
        ending.toolCalls.push({
          id: part.toolCallId,
          name: part.toolName,
          arguments: argumentsIn(part.input),
          providerData: part.providerMetadata,
        })
      if (part.type !== 'finish') continue
      const { inputTokens: input, outputTokens: output } = part.usage
      Object.assign(ending, tokensOf({ input: input.total, output: output.total, total, cached: input.cacheRead }))
      ending.reason = ownReason ?? reasonOf(part.finishReason)
      ending.word = part.finishReason.raw ?? ending.word
    }
    // Gemini has words for other endings too.
    if (ending.reason === 'finished') delete ending.refusal
    return { ...ending, ...record.reasoning }
  }
}
