import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import t from 'tap'
import { freePort } from '../support/ports.js'
import { followGuide } from './follow.js'

const folder = await followGuide(t, 'after-an-outage', { replace: { '4010': String(await freePort()) } })

t.test('a rerun asks no model, and sends each reply once more under its old key', async (t) => {
  const calls = readFileSync(join(folder, 'calls.log'), 'utf8').trimEnd().split('\n')
  const keysOf = (status: number): string[] =>
    calls.flatMap((line) => new RegExp(`^/desk\\S* ${status} (\\w+)$`).exec(line)?.[1] ?? [])
  t.equal(new Set(keysOf(503)).size, 2)
  t.strictSame(keysOf(200).slice(1).toSorted(), keysOf(503).toSorted())
  t.strictSame(
    calls.slice(calls.findLastIndex((line) => line.includes(' 503 ')) + 1).map((line) => line.slice(0, 5)),
    ['/desk', '/desk'],
  )
})

t.test("Ana's text, turns, cached answers and fork are gone, and Ben's are kept", async (t) => {
  const data = join(folder, 'data')
  const bytes = readdirSync(data)
    .map((name) => readFileSync(join(data, name), 'latin1'))
    .join()
  t.notOk(/Quince|Send the kettle|"ana"/.test(bytes))
  t.ok(bytes.includes('Does it come in teal?'), 'the files hold text as it was written')

  const db = new Sqlite(join(data, 'stepgate.db'), { readonly: true })
  t.teardown(() => void db.close())
  const tables = ['executions', 'forks', 'conversations', 'conversation_turns', 'cached_answers']
  t.strictSame(
    Object.fromEntries(tables.map((name) => [name, db.prepare(`select count(*) from ${name}`).pluck().get()])),
    { executions: 2, forks: 1, conversations: 1, conversation_turns: 1, cached_answers: 1 },
  )
})
