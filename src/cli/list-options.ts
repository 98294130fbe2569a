// Reads the options that `executions` and `usage` share.
import { wrongUsage } from './outcome.js'

export const LONGEST_PAGE = 200
const UNITS_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 }

/** Turns an age such as `24h` into a time. Anything else is for the service to read. */
export function timeOf(text: string | undefined): string | undefined {
  const [, amount, unit = ''] = /^(\d{1,6})([smhdw])$/.exec(text ?? '') ?? []
  const unitMs = UNITS_MS[unit]
  return unitMs ? new Date(Math.max(Date.now() - Number(amount) * unitMs, 0)).toISOString() : text
}

export function readLimit(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw wrongUsage('--limit: Must be a whole number from 1.')
  return Number(text)
}
