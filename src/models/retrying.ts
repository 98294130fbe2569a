import { setTimeout as sleep } from 'node:timers/promises'
import { isTransient } from '../kernel/faults.js'
import { LONGEST_DIRECT_WAIT_MS } from '../tools/lane.js'
import type { Completion, ModelRequest } from './call.js'
import type { Models } from './models.js'

const DELAYS_MS = [250, 1000]

/** For a call outside an execution, where no engine retries it. Rejects with the last `Fault`. */
export async function completeWithRetries(models: Models, request: ModelRequest): Promise<Completion> {
  for (let failures = 0; ; failures++) {
    const completion = await models.complete(request)
    const { fault } = completion
    if (!fault) return completion
    const delayMs = Math.max(DELAYS_MS[failures] ?? Infinity, fault.details.retryAfterMs ?? 0)
    // Text that has been streamed cannot be taken back.
    if (
      (request.onText && completion.text) ||
      !isTransient(fault.kind) ||
      fault.details.cost === 'final' ||
      delayMs > LONGEST_DIRECT_WAIT_MS ||
      request.signal.aborted
    )
      throw fault
    await sleep(delayMs)
  }
}
