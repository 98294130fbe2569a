// OpenAI's format, which most other servers imitate. It is read here, since the AI SDK passes each piece of an answer
// through six web streams, and holds over half a megabyte for each call under way.
import { randomUUID } from 'node:crypto'
import { createParser } from 'eventsource-parser'
import { isObject, type JsonObject, own, toText } from '../kernel/json.js'
import type { Message } from '../kernel/shapes.js'
import { parseExact } from '../text/exact-json.js'
import { argumentsIn, type Ending, NOTHING_SAID, type Question, type Wire, withSchemaInWords } from './wire.js'

interface CallDelta {
  index?: number | null
  id?: string | null
  function?: { name?: string | null; arguments?: unknown }
  /** Where Gemini, speaking this format, puts the signature that it wants back. */
  extra_content?: JsonObject | null
}

interface Chunk {
  error?: unknown
  usage?: {
    prompt_tokens?: number
    completion_tokens?: number
    prompt_tokens_details?: { cached_tokens?: number } | null
  } | null
  choices?:
    | {
        finish_reason?: string | null
        delta?: {
          content?: string | { type: string; text?: string }[] | null
          refusal?: string | null
          tool_calls?: CallDelta[] | null
        } | null
      }[]
    | null
}

const DONE = '[DONE]'
/** Without the blank line that would make it an event. */
const UNENDED_DONE = /\ndata: ?\[DONE\]$/

/** Servers that imitate OpenAI have their own words for a natural end. */
const FINISHED = ['stop', 'tool_calls', 'function_call', 'eos', 'eos_token', 'end_turn', 'stop_sequence']
const CUT_SHORT: Record<string, Ending['reason']> = {
  length: 'truncated',
  model_length: 'truncated',
  content_filter: 'refused',
}

function toWire({ role, content, toolCalls, toolCallId }: Message): JsonObject {
  if (role === 'tool') return { role, content, tool_call_id: toolCallId }
  if (!toolCalls?.length) return { role, content: content || (role === 'system' ? '' : NOTHING_SAID) }
  const calls = toolCalls.map(({ id, name, arguments: given, providerData }) => ({
    id,
    type: 'function',
    function: { name, arguments: JSON.stringify(isObject(given) ? given : {}) },
    extra_content: providerData?.extra_content,
  }))
  return { role, content: content || null, tool_calls: calls }
}

function bodyOf(model: string, question: Question, limitKey: string): JsonObject {
  const { temperature, maxTokens, jsonSchema: schema, tools } = question
  // Some servers turn a response format into a grammar, which would leave the model no way to call a tool.
  const isFormat =
    !tools?.size &&
    schema?.type === 'object' &&
    !['anyOf', 'oneOf', 'allOf', 'enum', 'not'].some((keyword) => keyword in schema)
  return {
    model,
    messages: (isFormat ? question.messages : withSchemaInWords(question)).map(toWire),
    temperature,
    [limitKey]: maxTokens,
    // Strict mode refuses any schema with an optional property. The answer is checked here in any case.
    response_format: isFormat
      ? { type: 'json_schema', json_schema: { name: 'response', schema, strict: false } }
      : undefined,
    tools: tools?.size
      ? [...tools].map(([name, { description, inputSchema: parameters }]) => ({
          type: 'function',
          function: { name, description, parameters },
        }))
      : undefined,
    stream: true,
    stream_options: { include_usage: true },
  }
}

interface PartialCall {
  index?: number | null
  id?: string | null
  name?: string | null
  text: string
  extra?: JsonObject | null
}

/** A call comes in pieces under one index. Some servers send no index, or the same for every call, and tell calls apart by id. */
function addToCall(calls: PartialCall[], { index, id, function: part, extra_content: extra }: CallDelta): void {
  let call = calls.findLast((each) => (index ?? each.index) === each.index)
  if (!call || (id && call.id && id !== call.id && part?.name)) calls.push((call = { index, text: '' }))
  call.id ||= id
  call.name ||= part?.name
  call.extra ??= extra
  call.text += toText(part?.arguments)
}

export function chatCompletions(
  baseUrl: string,
  apiKey: string | undefined,
  limitKey: 'max_tokens' | 'max_completion_tokens',
): Wire {
  const url = new URL(baseUrl)
  url.pathname = `${url.pathname.replace(/\/+$/, '')}/chat/completions`
  const headers = {
    'content-type': 'application/json',
    'user-agent': 'stepgate',
    ...(apiKey && { authorization: `Bearer ${apiKey}` }),
  }

  return async (name, question, { watcher, signal, onText }) => {
    const ending: Ending = { toolCalls: [], reason: 'other' }
    const calls: PartialCall[] = []
    let hasRefused = false
    function take({ error, usage, choices }: Chunk): void {
      if (error) throw new Error('The stream holds an error')
      ending.inputTokens = usage?.prompt_tokens ?? ending.inputTokens
      ending.cachedTokens = usage?.prompt_tokens_details?.cached_tokens ?? ending.cachedTokens
      ending.outputTokens = usage?.completion_tokens ?? ending.outputTokens
      const { delta, finish_reason: word } = choices?.[0] ?? {}
      if (word) ending.word = word
      if (typeof delta?.content === 'string') onText(delta.content)
      else for (const { type, text } of delta?.content ?? []) if (type === 'text') onText(toText(text))
      if (delta?.refusal) onText(toText(delta.refusal))
      hasRefused ||= Boolean(delta?.refusal)
      for (const piece of delta?.tool_calls ?? []) addToCall(calls, piece)
    }
    let isDone = false
    const parser = createParser({
      onEvent({ data }) {
        isDone ||= data.startsWith(DONE)
        if (data && !isDone) take(parseExact(data) as Chunk)
      },
    })
    await watcher.post(url, { headers, body: JSON.stringify(bodyOf(name, question, limitKey)), signal }, (text) => {
      parser.feed(text)
      if (isDone || (text.includes(DONE) && UNENDED_DONE.test(watcher.tail))) watcher.finish()
    })
    // The last event may lack its blank line.
    parser.feed('\n\n')

    const { word = '' } = ending
    ending.reason = hasRefused ? 'refused' : FINISHED.includes(word) ? 'finished' : (own(CUT_SHORT, word) ?? 'other')
    ending.toolCalls = calls.map((call) => ({
      id: call.id || `call_${randomUUID().slice(-12)}`,
      name: call.name ?? '',
      arguments: argumentsIn(call.text),
      providerData: call.extra ? { extra_content: call.extra } : undefined,
    }))
    return ending
  }
}
