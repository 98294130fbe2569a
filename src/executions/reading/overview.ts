// What ended when, from counters that are kept by the hour.
import type { Tally } from '../../db/counters.js'
import { isoTime } from '../../kernel/clock.js'
import { HOUR_MS, hourName } from '../../kernel/hours.js'
import { roundCost } from '../../models/usage.js'
import type { Overview } from '../metrics-schema.js'
import type { ExecutionSummary } from '../schema.js'

export const HOURS = 'hours'
/** The cost of calls outside executions. It has a subject of its own, since no execution's erasure takes it back. */
export const DIRECT_HOURS = 'direct-hours'
const SPANS = { hour: { count: 24, lengthMs: HOUR_MS }, day: { count: 30, lengthMs: 24 * HOUR_MS } }
export type Period = keyof typeof SPANS

export function talliesOfHour(
  { status, usage: { cost } }: ExecutionSummary,
  endedAt: number,
  durationMs: number,
): Tally[] {
  const tally = (name: string, total: number): Tally => ({
    subject: HOURS,
    name: `${hourName(endedAt)}/${name}`,
    count: 1,
    total,
  })
  return [tally(status, durationMs), ...(cost > 0 ? [tally('cost', cost)] : [])]
}

export function startOfSpan(period: Period, now: number): number {
  const { count, lengthMs } = SPANS[period]
  return (Math.floor(now / lengthMs) - count + 1) * lengthMs
}

export function toPeriods(tallies: Tally[], period: Period, from: number): Overview['periods'] {
  const { count, lengthMs } = SPANS[period]
  return Array.from({ length: count }, (_, index) => {
    const start = from + index * lengthMs
    const [first, next] = [hourName(start), hourName(start + lengthMs)]
    const within = tallies.filter(({ name }) => name >= first && name < next)
    const sum = (what: string, part: 'count' | 'total' = 'count'): number =>
      within.reduce((all, tally) => all + (tally.name.endsWith(what) ? tally[part] : 0), 0)
    const [completed, failed] = [sum('completed'), sum('failed')]
    const meanDuration = Math.round((sum('completed', 'total') + sum('failed', 'total')) / (completed + failed || 1))
    return {
      start: isoTime(start),
      completed,
      failed,
      cancelled: sum('cancelled'),
      meanDuration,
      cost: roundCost(sum('cost', 'total')),
    }
  })
}
