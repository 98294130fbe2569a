import { inBatches, type Sql } from './tables.js'

export interface Tally {
  /** What is measured, such as `gate/<id>`. */
  subject: string
  name: string
  count: number
  total: number
}

/** With a `sign` of -1, takes back what was added. */
export async function addTallies(tx: Sql, tallies: Tally[], sign: 1 | -1 = 1): Promise<void> {
  const merged = new Map<string, Tally>()
  for (const { subject, name, count, total } of tallies) {
    const key = `${subject} ${name}`
    const sum = merged.get(key)
    merged.set(key, { subject, name, count: (sum?.count ?? 0) + sign * count, total: (sum?.total ?? 0) + sign * total })
  }
  for (const rows of inBatches([...merged.values()])) {
    await tx
      .insertInto('counters')
      .values(rows)
      .onConflict((conflict) =>
        conflict.columns(['subject', 'name']).doUpdateSet((row) => ({
          count: row('counters.count', '+', row.ref('excluded.count')),
          total: row('counters.total', '+', row.ref('excluded.total')),
        })),
      )
      .execute()
  }
}

export function readTallies(db: Sql, subject: string): Promise<Tally[]> {
  return db.selectFrom('counters').selectAll().where('subject', '=', subject).where('count', '>', 0).execute()
}
