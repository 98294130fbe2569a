import type { RunJob } from '../kernel/job.js'
import type { Usage } from '../kernel/shapes.js'
import { countTokensJob } from '../text/jobs.js'
import { waitToRetry } from '../tools/direct-retries.js'
import type { Completion, ModelRequest } from './call.js'
import { countQuestion, textOfMessage } from './counting.js'
import type { Models } from './models.js'
import { addUsage, NO_USAGE, priceTokens } from './usage.js'

export interface DirectCalling {
  models: Models
  run: RunJob
  /** Hears what each try used, also one that failed. */
  spent: (usage: Usage) => Promise<void>
}

/** Where the provider did not say what a call used, it is counted, unless it failed before any text had come. */
async function usageOf({ models, run }: DirectCalling, request: ModelRequest, completion: Completion): Promise<Usage> {
  const { text: content, reasoning = '', toolCalls, fault } = completion
  if (!completion.tokens && fault && !content && !reasoning) return NO_USAGE
  const tokens = completion.tokens ?? {
    input: await countQuestion(request, run),
    output: await run(countTokensJob, [textOfMessage({ role: 'assistant', content, toolCalls }), reasoning]),
  }
  return priceTokens(models.directory.prices[request.model], tokens)
}

/** For a call outside an execution, where no engine retries it or keeps its usage. Rejects with the last `Fault`. */
export async function completeWithRetries(
  calling: DirectCalling,
  request: ModelRequest,
): Promise<Completion & { usage: Usage }> {
  let usage = NO_USAGE
  for (let failures = 0; ; failures++) {
    const completion = await calling.models.complete(request)
    const used = await usageOf(calling, request, completion)
    await calling.spent(used)
    usage = addUsage(usage, used)
    const { fault } = completion
    if (!fault) return { ...completion, usage }
    // Text that has been streamed cannot be taken back.
    if (request.onText && completion.text) throw fault
    await waitToRetry(fault, failures, request.signal)
  }
}
