// What migrations in SQL and in code must do on either database.
import { sql } from 'kysely'
import type { Test } from 'tap'
import { migrate } from '#src/db/migrate.js'
import type { Sql } from '#src/db/tables.js'
import { writeFiles } from '../support/service.js'

const FIRST = { '0001-words.sql': "create table words (word text);\ninsert into words values ('tea');" }
const ADD_LETTERS = 'alter table words add column letters integer;'

/** It adds to the count, so that a second run would show. */
const countLetters = (ending = ''): string => `export default async (tx) => {
  for (const { word, letters } of await tx.selectFrom('words').selectAll().execute())
    await tx.updateTable('words').set({ letters: (letters ?? 0) + word.length }).where('word', '=', word).execute()
  ${ending}
}`

const upgrade = (db: Sql, later: Record<string, string>): Promise<void> =>
  migrate(db, writeFiles({ ...FIRST, ...later }))

async function contentsOf(db: Sql): Promise<{ words: unknown[]; versions: number[] }> {
  const applied = await db.selectFrom('migrations').select('version').orderBy('version').execute()
  return { words: (await sql`select * from words`.execute(db)).rows, versions: applied.map(({ version }) => version) }
}

export function testMigrations(t: Test, openEmpty: () => Sql): void {
  async function openInFirstFormat(t: Test): Promise<Sql> {
    const db = openEmpty()
    t.teardown(() => db.destroy())
    await upgrade(db, {})
    return db
  }
  const counted = { words: [{ word: 'tea', letters: 3 }], versions: [1, 2, 3] }

  t.test('a migration in code runs once, and raises the format', async (t) => {
    const db = await openInFirstFormat(t)
    const later = { '0002-letters.sql': ADD_LETTERS, '0003-count.mjs': countLetters() }
    await upgrade(db, later)
    await upgrade(db, later)
    t.strictSame(await contentsOf(db), counted)
    await t.rejects(upgrade(db, { '0002-letters.sql': ADD_LETTERS }), /in format 3, .* up to 2/)
  })

  t.test('code sees the tables as the last SQL migration leaves them', async (t) => {
    const db = await openInFirstFormat(t)
    await upgrade(db, { '0002-count.mjs': countLetters(), '0003-letters.sql': ADD_LETTERS })
    t.strictSame(await contentsOf(db), counted)
  })

  t.test('a new database has nothing for code to fill', async (t) => {
    const db = openEmpty()
    t.teardown(() => db.destroy())
    await upgrade(db, { '0002-fail.mjs': "throw new Error('It was loaded.')" })
    t.strictSame((await contentsOf(db)).versions, [1, 2])
  })

  t.test('code that fails leaves rows, tables and format as they were, and can be tried again', async (t) => {
    const db = await openInFirstFormat(t)
    const failing = countLetters("await tx.deleteFrom('words').execute(); throw new Error('Out of ink.')")
    await t.rejects(upgrade(db, { '0002-letters.sql': ADD_LETTERS, '0003-count.mjs': failing }), /Out of ink/)
    t.strictSame(await contentsOf(db), { words: [{ word: 'tea' }], versions: [1] })

    await upgrade(db, { '0002-letters.sql': ADD_LETTERS, '0003-count.mjs': countLetters() })
    t.strictSame(await contentsOf(db), counted)
  })
}
