// Retries of a call outside an execution, where no engine makes them and somebody is waiting.
import { setTimeout as sleep } from 'node:timers/promises'
import { type Fault, isTransient } from '../kernel/faults.js'
import { LONGEST_DIRECT_WAIT_MS } from './lane.js'

/** How long each try may take, unless it has a `timeout` of its own. */
export const DIRECT_TIMEOUT_MS = 120_000
const DELAYS_MS = [250, 1000]

/** Resolves when the call may be made again, and throws `fault` if it may not. `failures` counts those before it. */
export async function waitToRetry(fault: Fault, failures: number, signal: AbortSignal): Promise<void> {
  const delayMs = Math.max(DELAYS_MS[failures] ?? Infinity, fault.details.retryAfterMs ?? 0)
  const isWorthIt = (isTransient(fault.kind) || fault.kind === 'validation_error') && fault.details.cost !== 'final'
  if (!isWorthIt || delayMs > LONGEST_DIRECT_WAIT_MS || signal.aborted) throw fault
  await sleep(delayMs)
}
