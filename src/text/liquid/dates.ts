// Dates that read and print the same on every host.
import { builtIn, type Filter } from './filter.js'

/** The codes for which Liquid would use the host's locale. */
const IN_ENGLISH: Record<string, string> = { c: '%-m/%-d/%Y, %-I:%M:%S %p', x: '%-m/%-d/%Y', X: '%-I:%M:%S %p' }
const CODE = /%[-_0^#:]{0,8}\d{0,8}[EO]?(.)/g

export const date: Filter = function (value, format, ...options) {
  const fixed =
    typeof format === 'string' ? format.replace(CODE, (whole, code: string) => IN_ENGLISH[code] ?? whole) : format
  return builtIn('date', this, value, fixed, ...options)
}

/**
 * Liquid reads and prints dates through the zone of the process, which has no other setting. It must be called on the
 * main thread, and holds for all.
 */
export function useUtc(): void {
  process.env.TZ = 'UTC'
}
