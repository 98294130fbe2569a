// What a provider streams in each wire format. Every answer uses 100 input tokens, 90 of them cached, and 35 output tokens.
import type { Json } from './api.js'

export const events = (...all: object[]): string => all.map((data) => `data: ${JSON.stringify(data)}\n\n`).join('')

interface Format {
  provider: Json
  says: (text: string) => string
  /** Thinks, and then calls a tool with no arguments. */
  calls: (tool: string, thought: string, signature: string) => string
}

export function chatStream(finish: string, ...deltas: Json[]): string {
  const usage = {
    prompt_tokens: 100,
    completion_tokens: 9,
    total_tokens: 135,
    prompt_tokens_details: { cached_tokens: 90 },
  }
  return events(...deltas.map((delta) => ({ choices: [{ delta }] })), { choices: [{ finish_reason: finish }], usage })
}

export const chatCall = (name: string, more: Json = {}): Json => ({
  tool_calls: [{ index: 0, id: 'call_own-1', function: { name, arguments: '{}' }, ...more }],
})

/** Each block is its start, and then its deltas. */
export function anthropicStream(delta: Json, ...blocks: Json[][]): string {
  const usage = { input_tokens: 4, cache_read_input_tokens: 90, cache_creation_input_tokens: 6 }
  return events(
    { type: 'message_start', message: { id: 'm', usage } },
    ...blocks.flatMap(([start, ...deltas], index) => [
      { type: 'content_block_start', index, content_block: start },
      ...deltas.map((each) => ({ type: 'content_block_delta', index, delta: each })),
      { type: 'content_block_stop', index },
    ]),
    { type: 'message_delta', delta, usage: { output_tokens: 35 } },
    { type: 'message_stop' },
  )
}

const anthropicText = (text: string): Json[] => [
  { type: 'text', text: '' },
  { type: 'text_delta', text },
]

/** Each item is followed by its deltas. */
export function responsesStream(...items: [Json, ...Json[]][]): string {
  const usage = { input_tokens: 100, output_tokens: 35, total_tokens: 135, input_tokens_details: { cached_tokens: 90 } }
  return events(
    { type: 'response.created', response: { id: 'r', created_at: 1, model: 'm' } },
    ...items.flatMap(([item, ...deltas], index) => [
      { type: 'response.output_item.added', output_index: index, item: { ...item, encrypted_content: undefined } },
      ...deltas.map((delta) => ({ item_id: item.id, output_index: index, ...delta })),
      { type: 'response.output_item.done', output_index: index, item },
    ]),
    { type: 'response.completed', response: { usage } },
  )
}

function geminiStream(...parts: Json[]): string {
  const usageMetadata = {
    promptTokenCount: 100,
    candidatesTokenCount: 9,
    totalTokenCount: 135,
    cachedContentTokenCount: 90,
  }
  const said = parts.map((part) => ({ candidates: [{ content: { parts: [part] } }] }))
  return events(...said, { candidates: [{ finishReason: 'STOP' }], usageMetadata })
}

export const FORMATS = {
  chat: {
    provider: { type: 'openai-compatible' },
    says: (content) => chatStream('stop', { content }),
    calls(tool, thought, signature) {
      const detail = { type: 'reasoning.text', index: 0 }
      const pieces = [thought.slice(0, 3), thought.slice(3)].map((text) => ({
        reasoning: text,
        reasoning_details: [{ ...detail, text }],
      }))
      return chatStream('tool_calls', ...pieces, { reasoning_details: [{ ...detail, signature }] }, chatCall(tool))
    },
  },
  responses: {
    provider: { type: 'openai', api: 'responses' },
    says: (delta) =>
      responsesStream([
        { type: 'message', id: 'msg_1' },
        { type: 'response.output_text.delta', delta },
      ]),
    calls: (name, delta, signature) =>
      responsesStream(
        [
          { type: 'reasoning', id: 'rs_1', encrypted_content: signature },
          { type: 'response.reasoning_summary_part.added', summary_index: 0 },
          { type: 'response.reasoning_summary_text.delta', summary_index: 0, delta },
          { type: 'response.reasoning_summary_part.done', summary_index: 0 },
        ],
        [{ type: 'function_call', id: 'fc_1', call_id: 'call_own-1', name, arguments: '{}', status: 'completed' }],
      ),
  },
  anthropic: {
    provider: { type: 'anthropic' },
    says: (text) => anthropicStream({ stop_reason: 'end_turn' }, anthropicText(text)),
    calls: (name, thinking, signature) =>
      anthropicStream(
        { stop_reason: 'tool_use' },
        [
          { type: 'thinking', thinking: '' },
          { type: 'thinking_delta', thinking },
          { type: 'signature_delta', signature },
        ],
        anthropicText('One moment.'),
        [{ type: 'redacted_thinking', data: 'hidden' }],
        [{ type: 'tool_use', id: 'call_own-1', name, input: {} }],
      ),
  },
  gemini: {
    provider: { type: 'gemini' },
    says: (text) => geminiStream({ text }),
    calls: (name, text, thoughtSignature) =>
      geminiStream({ text, thought: true }, { functionCall: { id: 'call_own-1', name, args: {} }, thoughtSignature }),
  },
} satisfies Record<string, Format>
