// A conversation as the packages of the AI SDK take it, and the record of an answer from which it is given back to them.
import type {
  LanguageModelV3Message,
  LanguageModelV3StreamPart,
  LanguageModelV3ToolResultOutput,
  SharedV3ProviderOptions,
} from '@ai-sdk/provider'
import { isObject, mapValues, toText } from '../kernel/json.js'
import type { Message } from '../kernel/shapes.js'
import { isLink } from './attachments.js'
import { type Ending, fileIn, nameOfDocument, NOTHING_SAID } from './wire.js'

type ContentOf<Role> = Extract<LanguageModelV3Message, { role: Role }>['content']

/**
 * A block of an answer. Providers want reasoning back in its place among the others, so those are recorded too, though
 * what they say is in the message's `content` and `toolCalls`.
 */
interface Block {
  type: 'reasoning' | 'text' | 'tool-call'
  /** Of reasoning. */
  text?: string
  /** Of text. */
  length?: number
  providerOptions?: SharedV3ProviderOptions
}

export class AnswerRecord {
  readonly #blocks: Block[] = []
  readonly #latest = new Map<string, Block>()

  take(part: LanguageModelV3StreamPart): void {
    if (part.type === 'tool-call') this.#blocks.push({ type: 'tool-call' })
    const type = part.type.startsWith('reasoning-') ? 'reasoning' : part.type.startsWith('text-') ? 'text' : undefined
    if (!type || !('id' in part)) return
    const key = `${type} ${part.id}`
    let block = this.#latest.get(key)
    if (!block || part.type.endsWith('-start')) this.#blocks.push((block = { type }))
    this.#latest.set(key, block)
    if (part.type === 'reasoning-delta') block.text = (block.text ?? '') + part.delta
    if (part.type === 'text-delta') block.length = (block.length ?? 0) + part.delta.length
    // A signature may come at a block's start, in a delta or at its end.
    const known = block.providerOptions
    if ('providerMetadata' in part && part.providerMetadata)
      block.providerOptions = {
        ...known,
        ...mapValues(part.providerMetadata, (data, name) => ({ ...known?.[name], ...data })),
      }
  }

  get reasoning(): Pick<Ending, 'reasoning' | 'replay'> {
    // The packages send back no reasoning that came without data of the provider's.
    const blocks = this.#blocks.filter(({ type, providerOptions }) => type !== 'reasoning' || providerOptions)
    return {
      reasoning: this.#blocks.flatMap(({ text }) => text || []).join('\n\n'),
      replay: blocks.some(({ providerOptions }) => providerOptions) ? { blocks } : undefined,
    }
  }
}

function assistantContent({ content, toolCalls = [], origin }: Message): ContentOf<'assistant'> {
  const recorded = origin?.reasoning?.blocks
  const blocks = (Array.isArray(recorded) ? recorded.filter(isObject) : []) as Partial<Block>[]
  const calls = toolCalls.map((call) => ({
    type: 'tool-call' as const,
    toolCallId: call.id,
    toolName: call.name,
    input: isObject(call.arguments) ? call.arguments : {},
    providerOptions: call.providerData as SharedV3ProviderOptions | undefined,
  }))
  const lastText = blocks.findLast(({ type }) => type === 'text')
  let unsaid = content.trim() || calls.length > 0 ? content : NOTHING_SAID
  function say(length: number | undefined, providerOptions?: SharedV3ProviderOptions): ContentOf<'assistant'> {
    const text = unsaid.slice(0, length)
    unsaid = unsaid.slice(text.length)
    // Anthropic refuses a block of white space.
    return text.trim() ? [{ type: 'text', text, providerOptions }] : []
  }
  const placed = blocks.flatMap((block): ContentOf<'assistant'> => {
    const { type, text, length = 0, providerOptions } = block
    if (type === 'reasoning') return [{ type, text: toText(text), providerOptions }]
    return type === 'text' ? say(block === lastText ? undefined : length, providerOptions) : calls.splice(0, 1)
  })
  return [...placed, ...say(undefined), ...calls]
}

function userContent({ content, attachments = [] }: Message): ContentOf<'user'> {
  const files = attachments.map((attachment, index) => {
    if (isLink(attachment)) return { type: 'file' as const, mediaType: 'image/*', data: new URL(attachment) }
    const { mediaType, data, isImage } = fileIn(attachment)
    return { type: 'file' as const, mediaType, data, filename: isImage ? undefined : nameOfDocument(index) }
  })
  return content || files.length === 0 ? [{ type: 'text', text: content || NOTHING_SAID }, ...files] : files
}

function outputOf({ content, isError, attachments = [] }: Message): LanguageModelV3ToolResultOutput {
  if (attachments.length === 0) return { type: isError ? 'error-text' : 'text', value: content }
  const files = attachments
    .map(fileIn)
    .map(({ mediaType, data, isImage }, index) =>
      isImage
        ? { type: 'image-data' as const, mediaType, data }
        : { type: 'file-data' as const, mediaType, data, filename: nameOfDocument(index) },
    )
  return { type: 'content', value: [{ type: 'text', text: content || NOTHING_SAID }, ...files] }
}

export function toPrompt(messages: Message[]): LanguageModelV3Message[] {
  const prompt: LanguageModelV3Message[] = []
  const toolNames = new Map<string, string>()
  for (const message of messages) {
    const { role, content, toolCalls = [], toolCallId = '' } = message
    for (const { id, name } of toolCalls) toolNames.set(id, name)
    if (role === 'system') prompt.push({ role, content })
    else if (role === 'user') prompt.push({ role, content: userContent(message) })
    else if (role === 'assistant') prompt.push({ role, content: assistantContent(message) })
    else {
      const toolName = toolNames.get(toolCallId) ?? ''
      const result = { type: 'tool-result' as const, toolCallId, toolName, output: outputOf(message) }
      const last = prompt.at(-1)
      // Gemini wants the results of one round in one message.
      if (last?.role === 'tool') last.content.push(result)
      else prompt.push({ role, content: [result] })
    }
  }
  return prompt
}
