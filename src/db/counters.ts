import { inBatches, insertRows, type Sql } from './tables.js'

export interface Tally {
  /** What is measured, such as `gate/<id>`. */
  subject: string
  name: string
  count: number
  total: number
}

const ADD_TO_EXISTING =
  'on conflict (subject, name) do update set count = counters.count + excluded.count, total = counters.total + excluded.total'

/** With a `sign` of -1, takes back what was added. */
export async function addTallies(tx: Sql, tallies: Tally[], sign: 1 | -1 = 1): Promise<void> {
  const sums = new Map<string, Map<string, Tally>>()
  const rows: Tally[] = []
  for (const { subject, name, count, total } of tallies) {
    if (!sums.has(subject)) sums.set(subject, new Map())
    let sum = sums.get(subject)?.get(name)
    if (!sum) {
      rows.push((sum = { subject, name, count: 0, total: 0 }))
      sums.get(subject)?.set(name, sum)
    }
    sum.count += sign * count
    sum.total += sign * total
  }
  await insertRows(tx, 'counters', rows, ADD_TO_EXISTING)
  for (const [subject, named] of sign < 0 ? sums : [])
    for (const names of inBatches([...named.keys()]))
      await tx
        .deleteFrom('counters')
        .where('subject', '=', subject)
        .where('name', 'in', names)
        .where('count', '=', 0)
        .execute()
}

export async function sumCounts(db: Sql, subjects: string[], name: string): Promise<number> {
  const rows = await db
    .selectFrom('counters')
    .select('count')
    .where('subject', 'in', subjects)
    .where('name', '=', name)
    .execute()
  return rows.reduce((sum, { count }) => sum + count, 0)
}

export function readTallies(db: Sql, subject: string): Promise<Tally[]> {
  return db.selectFrom('counters').selectAll().where('subject', '=', subject).where('count', '>', 0).execute()
}
