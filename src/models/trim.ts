import { Fault } from '../kernel/faults.js'
import type { Job } from '../kernel/job.js'
import { weighsAtMost } from '../kernel/json.js'
import type { Message } from '../kernel/shapes.js'
import { countTokens, loadTokenizer } from '../text/tokens.js'
import { textOfMessage, TOKENS_PER_MESSAGE } from './counting.js'

interface Trimming {
  messages: Message[]
  /** What each message's attachments take. */
  fileTokens: number[]
  contextWindow: number
  /** What else takes room: the tools' descriptions. */
  fixedText: string
  /** The room that the answer needs. */
  maxTokens?: number
}

/**
 * Drops the oldest exchanges, and then the oldest rounds of tools since the last question. Either starts before its
 * calls, so a tool call is never parted from its result.
 */
function trim({ messages, fileTokens, contextWindow, fixedText, maxTokens = 0 }: Trimming): Message[] {
  const tokensOf = (message: Message, index: number): number =>
    countTokens(textOfMessage(message)) + (fileTokens[index] ?? 0) + TOKENS_PER_MESSAGE
  const questionAt = messages.findLastIndex(({ role }) => role === 'user')
  const alwaysStays = ({ role }: Message, index: number): boolean => role === 'system' || index === questionAt
  let used = countTokens(fixedText) + maxTokens
  for (const [index, message] of messages.entries()) if (alwaysStays(message, index)) used += tokensOf(message, index)
  let start: number | undefined
  for (const [index, message] of [...messages.entries()].reverse()) {
    if (!alwaysStays(message, index)) used += tokensOf(message, index)
    if (used > contextWindow) break
    const startsRound = message.role === 'assistant' && index > questionAt
    if (message.role === 'user' || startsRound || index === 0) start = index
  }
  if (start === undefined)
    throw new Fault(
      'limit_exceeded',
      `Even the last exchange${maxTokens ? ', with `maxTokens`,' : ''} takes more than the model's contextWindow of ${contextWindow} tokens.`,
    )
  return messages.filter((message, index) => alwaysStays(message, index) || index >= start)
}

export const trimJob: Job<Trimming, Message[]> = {
  module: import.meta.url,
  name: 'Fitting the conversation',
  timeLimit: 'checkMs',
  isSmall: (trimming) => weighsAtMost(trimming, 32_768),
  load: loadTokenizer,
  run: trim,
}
