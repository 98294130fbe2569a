// A streamed reply. Nothing of an answer is sent before all of it has passed.
import { type Clock, waitAtMost } from '../kernel/clock.js'
import type { JsonObject } from '../kernel/json.js'
import type { BareReply } from '../kernel/operation.js'
import type { Outcome } from './replies.js'
import type { Completion } from './schema.js'

/** How long the status line is held back, so that an early failure gets its own status. */
const HOLD_MS = 15_000
const COMMENT_EVERY_MS = 5000
/** A chunk's text. It is cut by code points, so that no chunk ends in half a character. */
const PIECE = /.{1,512}/gsu

const event = (data: unknown): string => `data: ${JSON.stringify(data)}\n\n`

function* chunksOf({ choices, usage, ...head }: Completion, includesUsage: boolean): Generator<JsonObject> {
  const shared = { ...head, object: 'chat.completion.chunk', ...(includesUsage && { usage: null }) }
  for (const { index, message, finish_reason: reason } of choices) {
    const chunk = (delta: JsonObject, finish: string | null = null): JsonObject => ({
      ...shared,
      choices: [{ index, delta, logprobs: null, finish_reason: finish }],
    })
    yield chunk({ role: 'assistant', content: message.content === null ? null : '', refusal: null })
    for (const [content] of message.content?.matchAll(PIECE) ?? []) yield chunk({ content })
    for (const [place, call] of message.tool_calls?.entries() ?? [])
      yield chunk({ tool_calls: [{ index: place, ...call }] })
    yield chunk({}, reason)
  }
  if (includesUsage) yield { ...shared, choices: [], usage }
}

export async function streamReply(coming: Promise<Outcome>, includesUsage: boolean, clock: Clock): Promise<BareReply> {
  const early = await waitAtMost(HOLD_MS, coming, { clock })
  if (early && 'json' in early) return early

  async function* events(): AsyncGenerator<string, void> {
    let outcome = early
    while (!outcome) {
      yield ': waiting\n\n'
      outcome = await waitAtMost(COMMENT_EVERY_MS, coming, { clock })
    }
    // The SDKs raise an event that has the key `error`.
    for (const data of 'json' in outcome ? [outcome.json] : chunksOf(outcome.completion, includesUsage))
      yield event(data)
    if ('completion' in outcome) yield 'data: [DONE]\n\n'
  }
  return { status: 200, events: events() }
}
