// How many tokens a request takes, as OpenAI's chat format counts them.
import type { RunJob } from '../kernel/job.js'
import type { Message } from '../kernel/shapes.js'
import { countTokensJob } from '../text/jobs.js'
import { describeSchema, type Question } from './wire.js'

export const TOKENS_PER_MESSAGE = 4
const TOKENS_PER_REQUEST = 3

export function textOfMessage({ content, toolCalls }: Message): string {
  return toolCalls ? content + JSON.stringify(toolCalls) : content
}

export async function countQuestion({ messages, jsonSchema, tools }: Question, run: RunJob): Promise<number> {
  const texts = [
    ...messages.map(textOfMessage),
    ...(jsonSchema ? [describeSchema(jsonSchema)] : []),
    ...[...(tools ?? [])].map((tool) => JSON.stringify(tool)),
  ]
  return (await run(countTokensJob, texts)) + texts.length * TOKENS_PER_MESSAGE + TOKENS_PER_REQUEST
}
