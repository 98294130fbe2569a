// OpenAI's format, which most other servers imitate. It is read here, since the AI SDK passes each piece of an answer
// through six web streams, and holds over half a megabyte for each call under way.
import { randomUUID } from 'node:crypto'
import { createParser } from 'eventsource-parser'
import { type JsonObject, own, toText } from '../kernel/json.js'
import { parseExact } from '../text/exact-json.js'
import { headersFor, urlFor, withExtra } from './addressing.js'
import { type Gathered, gatherReasoning, type ReasoningDelta, reasoningOf } from './chat-reasoning.js'
import { chatRequest, dialectAt } from './chat-request.js'
import type { Provider } from './schema.js'
import { argumentsIn, type Ending, tokensOf, type Wire } from './wire.js'

interface CallDelta {
  index?: number | null
  id?: string | null
  function?: { name?: string | null; arguments?: unknown }
  /** Where Gemini, speaking this format, puts the signature that it wants back. */
  extra_content?: JsonObject | null
}

interface ChatUsage {
  prompt_tokens?: number
  completion_tokens?: number
  total_tokens?: number
  prompt_tokens_details?: { cached_tokens?: number | null } | null
  /** DeepSeek's name for the cached tokens. */
  prompt_cache_hit_tokens?: number
}

interface Chunk {
  error?: unknown
  usage?: ChatUsage | null
  choices?:
    | {
        finish_reason?: string | null
        /** OpenRouter's other place for one. */
        error?: unknown
        delta?: (ReasoningDelta & { refusal?: string | null; tool_calls?: CallDelta[] | null }) | null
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

export function chatCompletions(provider: Provider, baseUrl: string): Wire {
  const url = urlFor(provider, baseUrl)
  url.pathname = `${url.pathname.replace(/\/+$/, '')}/chat/completions`
  const apiKey = provider.apiKey?.trim()
  const headers = headersFor(provider, {
    'content-type': 'application/json',
    'user-agent': 'stepgate',
    ...(apiKey && { authorization: `Bearer ${apiKey}` }),
  })
  // OpenAI's reasoning models refuse the older `max_tokens`, which is all that many other servers know.
  const limitKey = provider.type === 'openai' ? 'max_completion_tokens' : 'max_tokens'

  return async (name, question, { watcher, signal, onText, onNativeSchema }) => {
    const ending: Ending = { toolCalls: [], reason: 'other' }
    const calls: PartialCall[] = []
    const gathered: Gathered = {}
    const used: ChatUsage = {}
    function take({ error, usage, choices }: Chunk): void {
      if (error || choices?.[0]?.error) throw new Error('The stream holds an error')
      for (const [key, count] of Object.entries(usage ?? {})) if (count !== null) Object.assign(used, { [key]: count })
      const { delta, finish_reason: word } = choices?.[0] ?? {}
      if (word) ending.word = word
      if (typeof delta?.content === 'string') onText(delta.content)
      else for (const { type, text } of delta?.content ?? []) if (type === 'text') onText(toText(text))
      if (delta?.refusal) {
        onText(toText(delta.refusal))
        ending.refusal = (ending.refusal ?? '') + toText(delta.refusal)
      }
      if (delta) gatherReasoning(gathered, delta)
      for (const piece of delta?.tool_calls ?? []) addToCall(calls, piece)
    }
    let isDone = false
    const parser = createParser({
      onEvent({ data }) {
        isDone ||= data.startsWith(DONE)
        if (data && !isDone) take(parseExact(data) as Chunk)
      },
    })
    const body = chatRequest(name, question, limitKey, dialectAt(url))
    if (body.response_format) onNativeSchema?.()
    await watcher.post(url, { headers, body: JSON.stringify(withExtra(body, question.extraBody)), signal }, (text) => {
      parser.feed(text)
      if (isDone || (text.includes(DONE) && UNENDED_DONE.test(watcher.tail))) watcher.finish()
    })
    // The last event may lack its blank line.
    parser.feed('\n\n')

    const { word = '' } = ending
    ending.reason = ending.refusal
      ? 'refused'
      : FINISHED.includes(word)
        ? 'finished'
        : (own(CUT_SHORT, word) ?? 'other')
    ending.toolCalls = calls.map((call) => ({
      id: call.id || randomUUID().slice(-9),
      name: call.name ?? '',
      arguments: argumentsIn(call.text),
      providerData: call.extra ? { extra_content: call.extra } : undefined,
    }))
    const tokens = tokensOf({
      input: used.prompt_tokens,
      output: used.completion_tokens,
      total: used.total_tokens,
      cached: used.prompt_tokens_details?.cached_tokens ?? used.prompt_cache_hit_tokens,
    })
    return Object.assign(ending, tokens, reasoningOf(gathered))
  }
}
