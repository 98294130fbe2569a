import { EXIT, Interrupted } from './outcome.js'
import { tell } from './terminal.js'

/** Gives a signal that the first Ctrl-C or SIGTERM aborts. A second one prints `warning`, and ends the command at once. */
export function interruptionSignal(warning: string): AbortSignal {
  const interruption = new AbortController()
  function interrupt(): void {
    if (!interruption.signal.aborted) return interruption.abort(new Interrupted())
    tell(warning)
    process.exit(EXIT.failure)
  }
  process.on('SIGINT', interrupt).on('SIGTERM', interrupt)
  return interruption.signal
}
