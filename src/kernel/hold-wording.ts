// Why a step is held, in the words of the console and the command line.
import type { Hold } from './holds.js'

/** Each follows "waits for". */
export const AWAITED: Record<Hold | 'retry', string> = {
  rate_limit: 'a rate limit',
  breaker: 'an open breaker',
  queue: 'its turn',
  retry: 'a retry',
}
