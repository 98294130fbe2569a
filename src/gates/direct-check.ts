import { Fault } from '../kernel/faults.js'
import { newId } from '../kernel/ids.js'
import type { DirectCall } from '../kernel/operation.js'
import { waitToRetry } from '../tools/direct-retries.js'
import { type Callers, makeCheck } from './outside-check.js'
import type { CheckRequest, Finding } from './requirements/requirement-type.js'

/** Whatever kept the user's code from giving a verdict is that code's failure, and so a 502. */
function asBadGateway(fault: Fault): Fault {
  const kind = fault.kind === 'timeout' ? 'unavailable' : fault.kind === 'limit_exceeded' && 'bad_request'
  return kind ? new Fault(kind, fault.message, fault.details) : fault
}

/** An outside check for a caller who is waiting. */
export async function checkDirectly(
  request: CheckRequest,
  callers: Callers,
  bounds: DirectCall & { timeoutMs: number },
): Promise<Finding> {
  const idempotencyKey = newId('check')
  for (let failures = 0; ; failures++) {
    try {
      return await makeCheck(request, callers, bounds, idempotencyKey)
    } catch (error) {
      if (!(error instanceof Fault)) throw error
      await waitToRetry(asBadGateway(error), failures, bounds.signal)
    }
  }
}
