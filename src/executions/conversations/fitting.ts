import type { RunJob } from '../../kernel/job.js'
import { weighsAtMost } from '../../kernel/json.js'
import type { Message } from '../../kernel/shapes.js'
import { countQuestion } from '../../models/counting.js'
import type { Question } from '../../models/wire.js'

/** The room that is left for an answer with no `maxTokens`: this share of the window, up to this many tokens. */
const ANSWER = { share: 1 / 8, tokens: 4096 }
/** No character takes more tokens than it has bytes. */
const MOST_TOKENS_PER_CHARACTER = 4

/** How many of the latest `turns` fit in `window`, beside the question and its answer. */
export async function countFitting(
  turns: Message[][],
  question: Question,
  window: number,
  run: RunJob,
): Promise<number> {
  let room = window - (question.maxTokens ?? Math.min(window * ANSWER.share, ANSWER.tokens))
  const whole = [turns, question.messages, question.jsonSchema, [...(question.tools ?? [])]]
  if (window === Infinity || weighsAtMost(whole, room / MOST_TOKENS_PER_CHARACTER)) return turns.length
  room -= await countQuestion(question, run)
  let count = 0
  for (const messages of turns.toReversed()) {
    if (room > 0) room -= await countQuestion({ messages }, run)
    if (room <= 0) break
    count++
  }
  return count
}
