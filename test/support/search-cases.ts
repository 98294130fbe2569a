// What searching, bulk actions and usage must do on either database.
import type { Test } from 'tap'
import type { BulkOutcome } from '#src/executions/bulk/schema.js'
import type { Execution } from '#src/executions/schema.js'
import type { UsageRow } from '#src/executions/usage/schema.js'
import { type Api, dataOf, freshId, type Json } from './api.js'
import { urlOf } from './scans.js'
import { approve, ask, call, child, loopOver, requirement, stepOf, value } from './steps.js'
import { addSuite, runSuite } from './suites.js'
import type { World } from './world.js'

export async function idsFound(api: Api, filter: Record<string, string>): Promise<string[]> {
  const rows = await api.list<Execution>(`/executions?per_page=200&${new URLSearchParams(filter).toString()}`)
  return rows.map(({ executionId }) => executionId).reverse()
}

export async function bulk(api: Api, action: string, filter: Json, dryRun?: boolean): Promise<BulkOutcome> {
  return dataOf(await api.post<BulkOutcome>('/executions/bulk', { action, filter, dryRun }))
}

export async function inputTokensBy(api: Api, query: string): Promise<[string | null, number][]> {
  return (await api.list<UsageRow>(`/usage?per_page=200&${query}`)).map(({ key, inputTokens }) => [key, inputTokens])
}

export const FAIL = stepOf('fail', 'stop', { message: 'No.' })
const PADDING = ' and enough more to be stored apart'

/** What is stored, a text that finds it, and one that must not. */
const TEXTS: [stored: string | number, found: string, missed: string][] = [
  ['Order A-17', 'oRDER a-1', 'order  a'],
  ['Große Grüße', 'GROSSE GRÜSSE', 'Grusse'],
  ['STRASSE', 'straße', 'strase'],
  ['Привет, МИР', 'пРИВЕТ, мир', 'привет мир'],
  ['ΟΔΟΣ ΑΘΗΝΑΣ', 'οδος αθηνασ', 'οδοί'],
  ['İzmir 東京 😀', 'izmir 東京 😀', '京都'],
  ['say "hi"', 'Y "HI"', '\\"hi'],
  ['C:\\tmp\\é[1]', ':\\TMP\\É[1]', '\\\\'],
  ['one\ntwo\0', 'E\nT', 'ntwo'],
  ['100% a_b!', '0% A_B!', '1%b'],
  ['Opened},', 'oPENED', 'opened},,'],
  ['axb é*?', 'É*?', 'a_b'],
  [47_110_815, '471108', '4711.'],
]

/** `other` is a second instance on the same database, or the same one. */
export function testSecondDay(t: Test, world: World, api: Api, other = api): void {
  t.test('a text is found in any case and script, in place or stored apart, and as no sign of JSON', async (t) => {
    const places = await api.addWorkflow([value('a', 1)])
    for (const [stored, found, missed] of TEXTS) {
      const label = `case:${freshId('x')}`
      const labels = { case: label.slice(5) }
      const echo = await api.addWorkflow([value('a', stored), value('b', 0, { needs: [] })])
      const runs = await Promise.all([
        api.execute(places, { labels, inputs: { a: stored } }),
        api.execute(places, { labels, inputs: { deep: [{ a: stored }, PADDING] } }),
        api.execute(places, { labels: { ...labels, a: String(stored) } }),
        api.execute(echo, { labels }),
      ])
      t.strictSame(await idsFound(api, { label, q: found }), runs.map((run) => run.executionId).sort(), found)
      t.strictSame(await idsFound(api, { label, q: missed }), [], missed)
    }
    for (const q of ['{', '":', 'null', 'step', 'bytes', places])
      t.strictSame(await idsFound(api, { workflowId: places, q }), [], q)
  })

  t.test('a result of many parts and a large input are searched, and files and steps in between are not', async (t) => {
    const inner = await api.addWorkflow([value('a', `Of the child${PADDING}`)])
    const each = loopOver('each', '{{ (1..40) }}', value('', `Item <{{ item }}>${PADDING}`))
    const workflowId = await api.addWorkflow([child('inner', inner), value('between', `Interim${PADDING}`), each])
    const file = urlOf('text/plain', 'zzz'.repeat(1000))
    const { executionId } = await api.execute(workflowId, { inputs: { file, long: `${'é '.repeat(150_000)}Ende` } })
    for (const q of ['ITEM <1>', 'item <40>', 'É ENDE', 'text/plain'])
      t.strictSame(await idsFound(api, { workflowId, q }), [executionId], q)
    for (const q of ['item <41>', 'interim', 'of the child', file.slice(-12), 'file-'])
      t.strictSame(await idsFound(api, { workflowId, q }), [], q)
  })

  t.test('filters combine, and a fork counts even once it is erased', async (t) => {
    const route = world.actor({ status: 400 }, { status: 401 }, {})
    const workflowId = await api.addWorkflow([call('pay', route)])
    const run = (): Promise<Execution> => api.execute(workflowId, { labels: { a: '1', b: '2' } })
    const [first, second, third] = [await run(), await run(), await run()]
    const found = (filter: Record<string, string>): Promise<string[]> => idsFound(api, { workflowId, ...filter })
    t.strictSame(await found({ errorKind: 'bad_request', label: 'a:1' }), [first.executionId])
    t.strictSame(await found({ errorKind: 'auth', status: 'completed' }), [])
    t.strictSame(await found({ since: second.startTime, until: third.startTime }), [second.executionId])

    const fork = await api.steer(first.executionId, 'fork', {})
    t.strictSame((await other.peek(first.executionId)).forks, [fork.executionId])
    await api.send('DELETE', `/executions/${fork.executionId}`)
    t.equal((await api.peek(first.executionId)).forks, undefined)
    t.strictSame(await found({ forked: 'true' }), [first.executionId])
    t.strictSame(await found({ forked: 'false', status: 'failed' }), [second.executionId])
    t.strictSame(await bulk(api, 'fork', { workflowId, forked: true }), {
      matched: 1,
      done: 0,
      skipped: 1,
      remaining: 0,
    })
  })

  t.test('bulk forks that are sent at once fork each source once', async (t) => {
    let isDown = true
    const route = world.actor(() => ({ status: isDown ? 400 : 200 }))
    const workflowId = await api.addWorkflow([call('pay', route)])
    const sources = await Promise.all(Array.from({ length: 12 }, () => api.execute(workflowId)))
    isDown = false
    const outcomes = await Promise.all(
      [api, other, api].map((at) => bulk(at, 'fork', { workflowId, status: 'failed' })),
    )
    t.equal(
      outcomes.reduce((sum, { done }) => sum + done, 0),
      12,
    )
    for (const { done, ...rest } of outcomes) t.strictSame(rest, { matched: 12, skipped: 12 - done, remaining: 0 })
    for (const { executionId } of sources) {
      const { forks = [] } = await api.peek(executionId)
      t.strictSame([forks.length, (await api.rested(forks[0] ?? '')).status], [1, 'completed'])
    }
    t.equal(route.visits.length, 24)
  })

  t.test('cancel takes what has not ended, and erase what has', async (t) => {
    const workflowId = await api.addWorkflow([approve('ok', { when: 'waits' })])
    for (const waits of [true, true, false]) await api.execute(workflowId, { inputs: { waits } })
    t.strictSame(await bulk(api, 'erase', { workflowId }, true), { matched: 3, done: 0, skipped: 2, remaining: 1 })
    t.strictSame(await bulk(other, 'cancel', { workflowId }), { matched: 3, done: 2, skipped: 1, remaining: 0 })
    t.hasStrict(await bulk(api, 'erase', { workflowId, status: 'cancelled' }), { matched: 2, done: 2 })
    t.equal((await idsFound(api, { workflowId })).length, 1)
  })

  t.test("a suite's run counts in usage, and is neither found nor erased", async (t) => {
    const workflowId = await api.addWorkflow([ask('a', world.actor(), 'Hi')])
    const since = new Date().toISOString()
    await runSuite(api, await addSuite(api, { workflowId, cases: [{}] }))
    t.strictSame([await idsFound(api, { since }), (await bulk(api, 'erase', { since })).matched], [[], 0])
    t.strictSame(await inputTokensBy(api, `groupBy=workflow&workflowId=${workflowId}`), [[workflowId, 7]])
  })

  t.test('usage has the same total in every grouping, and goes with its execution', async (t) => {
    const writer = world.actor({ text: 'Tea.', tokens: [100, 1] })
    const judge = world.actor({ text: '{"score": 1, "reason": "Fine."}', tokens: [10, 1] })
    const gates = [await api.addGate([requirement('llm_judge', { rubric: 'Fine?', model: judge.model })])]
    const model = [world.actor({ status: 401 }).model, writer.model]
    const inner = await api.addWorkflow([ask('a', writer, 'Write.', { gates }, { model })])
    const workflowId = await api.addWorkflow([child('inner', inner), approve('ok', { when: 'waits' })])
    const red = await api.execute(workflowId, { labels: { team: 'red' }, inputs: { waits: false } })
    await api.steer(red.executionId, 'fork', {})
    await api.execute(workflowId, { inputs: { waits: true } })
    await api.post('/chat', { model: writer.model, messages: [{ role: 'user', content: 'Hi' }] })
    const by = (groupBy: string): Promise<unknown> =>
      inputTokensBy(other, `workflowId=${workflowId}&groupBy=${groupBy}`)
    t.strictSame(await by('model'), [
      [writer.model, 200],
      [judge.model, 20],
    ])
    t.strictSame(await by('workflow'), [[workflowId, 220]])
    t.strictSame(await by('day'), [[red.startTime.slice(0, 10), 220]])
    t.strictSame(await by('label:team'), [
      ['red', 110],
      [null, 110],
    ])
    t.strictSame(await by('label:constructor'), [[null, 220]])
    t.strictSame(await by(`model&until=${red.startTime}`), [])
    await api.send('DELETE', `/executions/${red.executionId}`)
    t.strictSame(await by('label:team'), [[null, 110]])
  })
}
