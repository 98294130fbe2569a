// A conversation in OpenAI's chat format, which a prompt step relays to a model as its caller wrote it.
import { Fault } from '../kernel/faults.js'
import type { Job } from '../kernel/job.js'
import { isObject, type JsonObject, weighsAtMost } from '../kernel/json.js'
import type { Message, ToolCall } from '../kernel/shapes.js'
import { parseJson } from '../text/plain.js'
import { checkedFile, isLink, isOfOtherType, PDF, withAttachments } from './attachments.js'

export interface ChatPart {
  type: string
  text?: string
  refusal?: string
  image_url?: { url: string }
  file?: { file_data?: string }
}

export interface ChatMessage {
  role: 'system' | 'developer' | 'user' | 'assistant' | 'tool' | 'function'
  content?: string | ChatPart[] | null
  tool_calls?: { id: string; function: { name: string; arguments: string } }[] | null
  tool_call_id?: string | null
}

export interface ChatTool {
  function: { name: string; description?: string | null; parameters?: JsonObject | null }
}

export type ToolChoice = 'none' | 'auto' | 'required' | { function?: { name: string } }

export interface Relayed {
  messages: ChatMessage[]
  /** The keys of the request that the step has no setting for. */
  parameters: JsonObject & { tools?: ChatTool[]; tool_choice?: ToolChoice }
}

/** The result of a relaying step whose model calls the caller's tools. */
export type CallsForCaller = Message & { toolCalls: ToolCall[] }

const ROLES = {
  system: 'system',
  developer: 'system',
  user: 'user',
  assistant: 'assistant',
  tool: 'tool',
  // A result in the form from before tools. It has no id by which to pair it with a call.
  function: 'user',
} as const

export function isCallsForCaller(value: unknown): value is CallsForCaller {
  if (!isObject(value) || value.role !== 'assistant' || typeof value.content !== 'string') return false
  const isCall = (call: unknown): boolean =>
    isObject(call) && typeof call.id === 'string' && typeof call.name === 'string'
  return Array.isArray(value.toolCalls) && value.toolCalls.length > 0 && value.toolCalls.every(isCall)
}

export function textOf({ content }: Pick<ChatMessage, 'content'>): string {
  if (!Array.isArray(content)) return content ?? ''
  return content.flatMap(({ text, refusal }) => text ?? refusal ?? []).join('\n')
}

export function lastQuestionIn(messages: ChatMessage[]): string {
  return textOf(messages.findLast(({ role }) => role === 'user') ?? {})
}

/** A relayed request counts on `stop`, though the Responses API has none and Anthropic takes none of white space. */
export function beforeStop(text: string, stop: string | string[] = []): string {
  return [stop].flat().reduce((kept, each) => kept.split(each, 1)[0] ?? '', text)
}

/** The part's file as a data URL, or its image's link. Throws a `template_error` for what no model can be sent. */
export function fileOf({ type, image_url: image, file }: ChatPart): string | undefined {
  if (type === 'image_url' && image) {
    if (isLink(image.url) && URL.canParse(image.url)) return image.url
    if (isLink(image.url)) throw new Fault('template_error', "The image's link is not a valid URL.")
    return checkedFile(image.url, 'The image')
  }
  const data = type === 'file' ? file?.file_data : undefined
  // OpenAI's specification describes `file_data` as bare base64, and its guides send a data URL.
  return data && checkedFile(data.startsWith('data:') ? data : `data:${PDF};base64,${data}`, 'The file')
}

/** Such a file, a Word document for one, goes only to a provider that gets the messages as they are. */
export function hasFileOfOtherType({ type, image_url: image, file }: ChatPart): boolean {
  return isOfOtherType((type === 'image_url' ? image?.url : file?.file_data) ?? '')
}

export function toMessage(given: ChatMessage): Message {
  const { role, content, tool_calls: calls, tool_call_id: toolCallId } = given
  const message: Message = { role: ROLES[role], content: textOf(given) }
  if (role === 'tool') message.toolCallId = toolCallId ?? ''
  if (role === 'assistant' && calls?.length)
    message.toolCalls = calls.map(({ id, function: { name, arguments: text } }) => ({
      id,
      name,
      arguments: parseJson(text)?.value ?? text,
    }))
  const parts = Array.isArray(content) ? content.filter((part) => !hasFileOfOtherType(part)) : []
  return withAttachments(
    message,
    parts.flatMap((part) => fileOf(part) ?? []),
  )
}

/** It gives one message for each, so that a wire can tell the caller's from the turns that follow them. */
export const readRelayedJob: Job<ChatMessage[], Message[]> = {
  module: import.meta.url,
  name: 'Reading the messages',
  timeLimit: 'checkMs',
  isSmall: (messages) => weighsAtMost(messages, 65_536),
  run: (messages) => messages.map(toMessage),
}
