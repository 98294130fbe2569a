// How many tokens a request takes, as OpenAI's chat format counts them.
import type { RunJob } from '../kernel/job.js'
import type { Message } from '../kernel/shapes.js'
import { countTokensJob } from '../text/jobs.js'

export const TOKENS_PER_MESSAGE = 4
const TOKENS_PER_REQUEST = 3

export function textOfMessage({ content, toolCalls }: Message): string {
  return toolCalls ? content + JSON.stringify(toolCalls) : content
}

/** `texts` has one for each message, and for each tool or schema that goes with them. */
export async function countRequest(texts: string[], run: RunJob): Promise<number> {
  return (await run(countTokensJob, texts)) + texts.length * TOKENS_PER_MESSAGE + TOKENS_PER_REQUEST
}
