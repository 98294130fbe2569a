// The log of a service that runs inside a command. An internal error's message points to the log for its cause.
import { type Logger, pino } from 'pino'
import type { Configuration } from '../configuration/schema.js'
import { redactorOf } from '../configuration/secrets.js'
import { indent, tell } from './terminal.js'

interface Entry {
  msg?: string
  errorId?: string
  err?: { stack?: string }
}

/** Writes each error that has a cause to standard error, as text. The rest of a log would only clutter a command. */
export function openCommandLog(configuration: Configuration): Logger {
  const redact = redactorOf(configuration)
  // One defect may be met by every item of a loop, and one failed write by every new try.
  const told = new Set<string>()
  function write(line: string): void {
    const { msg = '', errorId, err } = JSON.parse(line) as Entry
    if (!err) return
    const cause = err.stack ?? JSON.stringify(err)
    // A request whose caller has left is aborted, which is no fault.
    if (cause.startsWith('AbortError')) return
    const text = redact(`Log: ${errorId ? `the cause of ${errorId}` : msg}\n${indent(cause)}`)
    if (!told.has(text)) tell(text)
    told.add(text)
  }
  return pino({ level: 'error' }, { write })
}
