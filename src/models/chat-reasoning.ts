// Gathers a model's reasoning from a stream in OpenAI's chat format, where each server has its own place for it.
import { type JsonObject, toText } from '../kernel/json.js'
import type { Ending } from './wire.js'

/** One of OpenRouter's `reasoning_details`, or a piece of one. */
interface Detail extends JsonObject {
  type?: string
  index?: number
  text?: string | null
  summary?: string | null
  signature?: string | null
}

export interface ContentChunk {
  type: string
  text?: string
  /** Mistral's. */
  thinking?: ContentChunk[]
}

export interface ReasoningDelta {
  content?: string | ContentChunk[] | null
  /** DeepSeek, llama.cpp and xAI. */
  reasoning_content?: unknown
  /** Ollama, vLLM, Groq and OpenRouter. */
  reasoning?: unknown
  reasoning_details?: Detail[] | null
}

export interface Gathered {
  reasoning_content?: string
  reasoning?: string
  thinking?: string
  reasoning_details?: Detail[]
}

/** A signature covers a whole block, so its pieces must be joined. OpenRouter may give every block the same index. */
function addDetail(details: Detail[], piece: Detail): void {
  const last = details.at(-1)
  const key = piece.type === 'reasoning.text' ? 'text' : piece.type === 'reasoning.summary' ? 'summary' : undefined
  if (!key || !last || last.type !== piece.type || last.index !== piece.index || (last.signature && piece[key]))
    return void details.push(piece)
  const given = Object.entries(piece).filter(([, value]) => value !== null && value !== '')
  details[details.length - 1] = { ...last, ...Object.fromEntries(given), [key]: toText(last[key]) + toText(piece[key]) }
}

export function gatherReasoning(gathered: Gathered, delta: ReasoningDelta): void {
  for (const key of ['reasoning_content', 'reasoning'] as const)
    if (typeof delta[key] === 'string') gathered[key] = (gathered[key] ?? '') + delta[key]
  for (const piece of delta.reasoning_details ?? []) addDetail((gathered.reasoning_details ??= []), piece)
  if (!Array.isArray(delta.content)) return
  for (const { text } of delta.content.flatMap(({ thinking }) => thinking ?? []))
    gathered.thinking = (gathered.thinking ?? '') + toText(text)
}

export function reasoningOf({ reasoning, ...others }: Gathered): Pick<Ending, 'reasoning' | 'replay'> {
  const { reasoning_content, thinking, reasoning_details: details = [] } = others
  const detailed = details.map(({ text, summary }) => toText(text ?? summary)).join('\n\n')
  // Where a server sends `reasoning` beside another form, it is a copy.
  const replay = Object.keys(others).length > 0 ? others : reasoning ? { reasoning } : undefined
  return { reasoning: reasoning_content || reasoning || thinking || detailed, replay }
}
