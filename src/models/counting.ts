// How many tokens a request takes, as OpenAI's chat format counts them.
import type { RunJob } from '../kernel/job.js'
import type { Message } from '../kernel/shapes.js'
import { countTokensJob } from '../text/jobs.js'
import { withTextsInline } from './attachments.js'
import { fileTokensJob } from './file-tokens.js'
import { describeSchema, type Question } from './wire.js'

export const TOKENS_PER_MESSAGE = 4
const TOKENS_PER_REQUEST = 3

export function textOfMessage({ content, toolCalls }: Message): string {
  return toolCalls ? content + JSON.stringify(toolCalls) : content
}

/** The tokens of a message's images and PDFs. Its text files must be inline already. */
export async function countFiles({ attachments = [] }: Message, run: RunJob): Promise<number> {
  const counts = await Promise.all(attachments.map((file) => run(fileTokensJob, file)))
  return counts.reduce((sum, count) => sum + count, 0)
}

export async function countQuestion({ messages: given, jsonSchema, tools }: Question, run: RunJob): Promise<number> {
  const messages = withTextsInline(given)
  const texts = [
    ...messages.map(textOfMessage),
    ...(jsonSchema ? [describeSchema(jsonSchema)] : []),
    ...[...(tools ?? [])].map((tool) => JSON.stringify(tool)),
  ]
  const counts = await Promise.all([run(countTokensJob, texts), ...messages.map((message) => countFiles(message, run))])
  return counts.reduce((sum, count) => sum + count, texts.length * TOKENS_PER_MESSAGE + TOKENS_PER_REQUEST)
}
