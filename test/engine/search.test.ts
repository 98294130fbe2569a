// Searching executions, and summing their usage.
import { join } from 'node:path'
import { setImmediate as nextTurn } from 'node:timers/promises'
import Sqlite from 'better-sqlite3'
import t from 'tap'
import type { Execution } from '#src/executions/schema.js'
import type { UsageRow } from '#src/executions/usage/schema.js'
import { ANONYMOUS } from '#src/kernel/actor.js'
import { AUTH, holding, withKey } from '../support/access.js'
import { refusalOf } from '../support/api.js'
import { ManualClock } from '../support/clock.js'
import { idsFound, inputTokensBy, testSecondDay } from '../support/search-cases.js'
import { startService } from '../support/service.js'
import { ask, value } from '../support/steps.js'
import { startWorld } from '../support/world.js'

const world = await startWorld(t)
const service = await startService(t, { ...world.settings, auth: AUTH })
const api = holding(service)

testSecondDay(t, world, api)

t.test('a search of many slices is paged by cursor or number, and by indexes alone', async (t) => {
  const workflowId = await api.addWorkflow([value('a', 1)])
  const runs = await Promise.all(
    Array.from({ length: 150 }, (_, n) =>
      api.execute(workflowId, { inputs: { n, note: n % 2 ? 'An odd one, stored apart' : '' } }),
    ),
  )
  const prepared = t.capture(Sqlite.prototype, 'prepare', Reflect.get(Sqlite.prototype, 'prepare'))
  for (const [filter, wanted] of [
    ['q=ODD+ONE', runs.filter((_, n) => n % 2)],
    ['since=2020-01-01&forked=false', runs],
  ] as const) {
    const path = `/workflows/${workflowId}/executions?${filter}&per_page=40`
    const first = await api.get<Execution[]>(path)
    const byCursor = await api.list<Execution>(`${path}&cursor=${first.pagination?.next_cursor}`)
    t.strictSame(byCursor, await api.list(`${path}&page=2`))
    const ids = wanted
      .map(({ executionId }) => executionId)
      .sort()
      .reverse()
    t.strictSame(
      [first.pagination?.total, [...first.data, ...byCursor].map((row) => row.executionId)],
      [ids.length, ids.slice(0, 80)],
    )
  }
  const queries = prepared()
    .map(({ args: [text] }) => String(text).trim())
    .filter((text) => text.startsWith('select'))
  const db = new Sqlite(join(service.folder, 'test.db'), { readonly: true })
  const steps = queries.flatMap((query) =>
    db.prepare(`explain query plan ${query}`).all(...Array.from(query.matchAll(/\?/g), () => 1)),
  )
  db.close()
  t.notMatch(JSON.stringify(steps), /SCAN (?:execution|forks)/)
  t.match(JSON.stringify(steps), /SEARCH execution_values/)
})

t.test('a scan ends when its caller has gone', async (t) => {
  const list = service.app?.operations.find(({ name }) => name === 'list_executions')
  const caller = new AbortController()
  const call = { actor: ANONYMOUS, baseUrl: '', wantsStream: false, isFromModel: false, signal: caller.signal }
  const searching = list?.handle({ query: { q: 'nowhere' } }, call) ?? Promise.resolve()
  await nextTurn()
  caller.abort()
  await t.rejects(searching, { code: 'UNAVAILABLE' })
})

t.test('a confined key finds and sums only its own', async (t) => {
  const steps = [ask('a', world.actor(), 'Hi')]
  const [mine, theirs] = [await api.addWorkflow(steps), await api.addWorkflow(steps)]
  const [own] = await Promise.all([mine, theirs].map((id) => api.execute(id, { inputs: { word: 'Shared' } })))
  const confined = await withKey(service, { role: 'viewer', workflows: [mine] })
  t.strictSame(await idsFound(confined, { q: 'shared' }), [own?.executionId])
  t.strictSame(await idsFound(confined, { q: 'shared', workflowId: theirs }), [])
  t.strictSame(await inputTokensBy(confined, 'groupBy=workflow'), [[mine, 7]])
})

t.test('a filter that cannot be read is refused by name', async (t) => {
  for (const [path, refusal] of [
    ['/executions?since=yesterday', /^400 .*\/since .*a date or a time/],
    ['/executions?until=2026-02-30', /^400 .*\/until There is no such date/],
    ['/executions?since=2026-02-03T25:00Z', /^400 .*\/since There is no such date/],
    ['/executions?errorKind=oops', /^400 .*\/errorKind/],
    [`/executions?q=${'a'.repeat(1001)}`, /^400 .*\/q/],
    ['/usage?groupBy=label:', /^400 .*\/groupBy/],
  ] as const)
    t.match(refusalOf(await api.get(path)), refusal)
})

t.test('usage goes by the day of the start, and otherwise the most costly first', async (t) => {
  const [cheap, dear] = [world.actor({ text: 'A', tokens: [1000, 0] }), world.actor({ text: 'B', tokens: [1, 0] })]
  const models = {
    [cheap.model]: { inputPrice: 1, outputPrice: 0 },
    [dear.model]: { inputPrice: 100_000, outputPrice: 0 },
  }
  const clock = new ManualClock()
  const timed = await startService(t, { ...world.settings, models }, { clock })
  for (const actor of [cheap, dear, dear, dear]) {
    await timed.run([ask('a', actor, 'Hi')])
    clock.advance(12 * 3_600_000)
  }
  t.strictSame(await inputTokensBy(timed, 'groupBy=day'), [
    ['2030-01-01', 1001],
    ['2030-01-02', 2],
  ])
  t.strictSame(await inputTokensBy(timed, 'groupBy=day&since=2030-01-01T13:00%2B01:00&until=2030-01-02'), [
    ['2030-01-01', 1],
  ])
  const { data, pagination } = await timed.get<UsageRow[]>('/usage?per_page=1')
  t.strictSame(data, [{ key: dear.model, inputTokens: 3, outputTokens: 0, cost: 0.3 }])
  t.hasStrict(await timed.list(`/usage?cursor=${pagination?.next_cursor}`), [{ key: cheap.model, cost: 0.001 }])
})
