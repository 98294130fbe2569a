// How often each requirement was checked and failed, by the hour, for the overview.
import { sql } from 'kysely'
import { addTallies, type Tally } from '../db/counters.js'
import type { Sql } from '../db/tables.js'
import { HOUR_DIGITS, hourName } from '../kernel/hours.js'
import type { PastEvaluation } from './schema.js'

const SUBJECT = 'requirement-hours'
const BATCH = 2000

/** A tally is named `<hour>/<gateId>/<requirementId>`. It counts the checks, and its total is the failures. */
export function hourlyTalliesOf({ gateId, requirements, timestamp }: PastEvaluation): Tally[] {
  const start = `${hourName(Date.parse(timestamp))}/${gateId}/`
  return requirements.map((each) => ({
    subject: SUBJECT,
    name: start + each.requirementId,
    count: 1,
    total: Number(!each.passed),
  }))
}

export async function mostFailedSince(
  db: Sql,
  time: number,
  most: number,
): Promise<{ gateId: string; requirementId: string; failed: number; evaluations: number }[]> {
  const ids = sql<string>`substr(name, ${sql.lit(HOUR_DIGITS + 2)})`
  const failed = sql<number>`sum(total)`
  const rows = await db
    .selectFrom('counters')
    .select([ids.as('ids'), failed.as('failed'), sql<number>`sum(count)`.as('evaluations')])
    .where('subject', '=', SUBJECT)
    .where('name', '>=', hourName(time))
    .groupBy(ids)
    .having(failed, '>', 0)
    .orderBy('failed', 'desc')
    .orderBy('ids')
    .limit(most)
    .execute()
  return rows.map((row) => {
    const [gateId = '', requirementId = ''] = row.ids.split('/')
    // PostgreSQL gives a sum of integers as text.
    return { gateId, requirementId, failed: row.failed, evaluations: Number(row.evaluations as number | string) }
  })
}

/** A migration, since release 1.0.0 kept these counts only for all time. */
export async function countStoredEvaluations(tx: Sql): Promise<void> {
  const batchAfter = (id: string) =>
    tx.selectFrom('evaluations').select(['id', 'body']).where('id', '>', id).orderBy('id').limit(BATCH).execute()
  for (let rows = await batchAfter(''); rows.length > 0; rows = await batchAfter(rows.at(-1)?.id ?? ''))
    await addTallies(
      tx,
      rows.flatMap(({ body }) => hourlyTalliesOf(JSON.parse(body) as PastEvaluation)),
    )
}
