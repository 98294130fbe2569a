// When a schedule is due.
import type * as Croner from 'croner'
import { onFirstUse } from '../kernel/first-use.js'
import type { Trigger } from './schema.js'

type Schedule = Pick<Trigger, 'cron' | 'timezone'>

/** A time that a running service is later for than this counts as missed, as after a suspension or an outage. */
const MISSED_AFTER_MS = 60_000

/** Croner is loaded synchronously, since a transaction may wait for nothing but SQL. */
const croner = onFirstUse<typeof Croner>('croner')

function parse({ cron = '', timezone = 'UTC' }: Schedule): Croner.Cron {
  // By the default rule, `30 2,14 * * *` would skip a run when the clocks go forward, and double one when they go back.
  return new (croner().Cron)(cron, { timezone, mode: '5-or-6-parts', fixedTimeRule: 'no-wildcard' })
}

/** The first due time that is later than `time`, if there is one. Throws when the schedule cannot be read. */
export function timeAfter(schedule: Schedule, time: number): number | null {
  return parse(schedule).nextRun(new Date(time))?.getTime() ?? null
}

/** The latest due time up to `now`, given an earlier one. */
function latestTime(schedule: Schedule, earlier: number, now: number): number {
  const [previous] = parse(schedule).previousRuns(1, new Date(now - (now % 1000) + 1000))
  return Math.max(previous?.getTime() ?? earlier, earlier)
}

/**
 * Which time to deal with, for a schedule whose `cursor` has come. A service that is only a little behind takes its
 * times one by one. One that has missed some goes straight to the latest. `upSince` is when its downtime ended.
 */
export function dueTime(
  schedule: Schedule,
  { cursor, now, upSince }: { cursor: number; now: number; upSince: number },
): { time: number; isMissed: boolean } {
  const missedBefore = Math.max(upSince, now - MISSED_AFTER_MS)
  const time = cursor < missedBefore ? latestTime(schedule, cursor, now) : cursor
  return { time, isMissed: time < missedBefore }
}
