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

const postponed = new WeakMap<Sql, Tally[][]>()

const compare = (a: string, b: string): number => Number(a > b) - Number(a < b)

/**
 * Adds the tallies that `write` makes only once it is done, and in one order. Transactions that run side by side meet
 * at the same counters, and so hold them briefly and never each wait for the other. `write` must take none back.
 */
export async function withTalliesLast<Result>(tx: Sql, write: () => Promise<Result>): Promise<Result> {
  const tallies: Tally[][] = []
  postponed.set(tx, tallies)
  const result = await write().finally(() => postponed.delete(tx))
  await addTallies(
    tx,
    tallies.flat().sort((a, b) => compare(a.subject, b.subject) || compare(a.name, b.name)),
  )
  return result
}

/** With a `sign` of -1, takes back what was added. */
export async function addTallies(tx: Sql, tallies: Tally[], sign: 1 | -1 = 1): Promise<void> {
  if (sign > 0 && postponed.get(tx)?.push(tallies)) return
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
