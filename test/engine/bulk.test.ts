// Bulk actions: their limit, their guards and what they leave behind. support/search-cases.ts has what they do.
import t from 'tap'
import { ADMIN_KEY, AUTH, holding, mcpWith, withKey } from '../support/access.js'
import { type Api, type Json, refusalOf } from '../support/api.js'
import { bulk, FAIL, idsFound } from '../support/search-cases.js'
import { startService, storedText } from '../support/service.js'
import { approve, call, stepOf, undoneAt, value } from '../support/steps.js'
import { sweepCommits } from '../support/sweep.js'
import { silence, startWorld } from '../support/world.js'

const world = await startWorld(t)
const service = await startService(t, {
  ...world.settings,
  auth: AUTH,
  mcp: { trusted: true, tools: ['bulk_executions'] },
})
const api = holding(service)
const refusal = async (caller: Api, action: string, filter: Json): Promise<string> =>
  refusalOf(await caller.post('/executions/bulk', { action, filter }))

t.test('an empty filter is refused', async (t) => {
  for (const filter of [
    {},
    { label: [] },
    { q: '' },
    { q: ' ', status: 'failed' },
    { workflowId: '' },
    { label: [''] },
  ])
    t.match(await refusal(api, 'erase', filter), /^400 VALIDATION_FAILED \/filter/)
})

t.test('a call does a thousand, and the next gets past those that it skipped', async (t) => {
  const workflowId = await api.addWorkflow([value('a', 1)])
  const runner = await withKey(service, { role: 'runner' })
  for (let count = 0; count < 25; count++)
    await api.execute(workflowId, { executionOptions: { gateValidation: false } })
  for (let count = 0; count < 1002; count += 167)
    await Promise.all(Array.from({ length: 167 }, () => api.start(workflowId)))
  const newest = await api.execute(workflowId)
  const filter = { workflowId, until: new Date(Date.parse(newest.startTime) + 1).toISOString() }
  const { failures = [], ...counts } = await bulk(runner, 'fork', filter)
  t.strictSame(counts, { matched: 1028, done: 1000, skipped: 25, remaining: 3 })
  t.match([failures.length, failures[0]], [20, { code: 'INSUFFICIENT_PERMISSIONS', message: /turn the gates off/ }])
  t.hasStrict(await bulk(runner, 'fork', filter), { matched: 1028, done: 3, skipped: 1025, remaining: 0 })
  t.strictSame(await bulk(api, 'fork', filter), { matched: 1028, done: 25, skipped: 1003, remaining: 0 })
})

t.test('a fork is not forked by the call that made it, and a failed undo is skipped with its reason', async (t) => {
  const booking = call('book', world.actor({ json: { id: 1 } }), {
    undo: undoneAt(world.actor({ status: 400 })),
    when: 'books',
  })
  const workflowId = await api.addWorkflow([
    booking,
    value('a', 1, { needs: [] }),
    { ...FAIL, dependencies: ['book', 'a'] },
  ])
  const { executionId } = await api.execute(workflowId, { inputs: { books: true } })
  await api.execute(workflowId, { inputs: { books: false } })
  const { failures, ...counts } = await bulk(api, 'fork', { workflowId })
  t.strictSame(counts, { matched: 2, done: 1, skipped: 1, remaining: 0 })
  t.match(failures, [{ executionId, code: 'INVALID_OPERATION', message: /undo of "book" failed/ }])
  t.equal((await idsFound(api, { workflowId })).length, 3)
})

t.test('cancelling a queue starts none of it, and skips one that is closing', async (t) => {
  const route = world.actor({})
  const workflowId = await api.addWorkflow([call('a', route), approve('ok')], { concurrency: { limit: 1 } })
  await api.execute(workflowId)
  for (let count = 0; count < 25; count++) await api.start(workflowId)
  t.strictSame([(await bulk(api, 'cancel', { workflowId })).done, route.visits.length], [26, 1])

  const closing = await api.addWorkflow([approve('ok')], { finally: [call('last', world.actor(silence))] })
  await api.execute(closing)
  t.hasStrict(await bulk(api, 'cancel', { workflowId: closing }), { done: 1 })
  t.hasStrict(await bulk(api, 'cancel', { workflowId: closing }), { matched: 1, skipped: 1 })
})

t.test('what the service has no room for remains, and a call that gets nowhere is a 503', async (t) => {
  const small = await startService(t, { limits: { queuedExecutions: 1 } })
  const workflowId = await small.addWorkflow([stepOf('signal', 'go')], { concurrency: { limit: 1 } })
  for (let count = 0; count < 3; count++) await small.steer(await small.start(workflowId), 'cancel')
  const filter = { status: 'cancelled' }
  t.strictSame(await bulk(small, 'fork', filter), { matched: 3, done: 2, skipped: 0, remaining: 1 })
  t.match(await refusal(small, 'fork', filter), /^503/)
})

t.test('it takes the role of the single action, keeps to a confined key, and is closed to a model', async (t) => {
  const [mine, theirs] = [await api.addWorkflow([value('a', 1)]), await api.addWorkflow([value('a', 1)])]
  for (const id of [mine, theirs])
    await api.execute(id, { labels: { who: 'Erasmus Quill' }, inputs: { a: 'Erasmus Quill' } })
  const filter = { q: 'Erasmus Quill' }
  t.match(await refusal(await withKey(service, { role: 'approver' }), 'cancel', filter), /^403 INSUFFICIENT/)
  t.match(await refusal(await withKey(service, { role: 'runner' }), 'erase', filter), /^403 INSUFFICIENT.*"editor"/)
  const model = await mcpWith(t, service, ADMIN_KEY)
  const { structuredContent } = await model.callTool({ name: 'bulk_executions', arguments: { action: 'fork', filter } })
  t.match(structuredContent, { error: { code: 'FORBIDDEN' } })

  const confined = await withKey(service, { role: 'editor', workflows: [mine] })
  t.match(await refusal(confined, 'erase', { workflowId: theirs }), /^403 FORBIDDEN/)
  t.hasStrict(await bulk(confined, 'erase', filter), { matched: 1, done: 1 })
  t.hasStrict(await bulk(api, 'erase', filter), { matched: 1, done: 1 })
  t.equal((await api.list('/audit'))[0]?.detail, 'erase by q: 1 matched, 1 done, 0 skipped, 0 remaining')
  t.notOk(storedText(service.folder).includes('Erasmus Quill'))
})

t.test('a crash at any commit leaves each source with one fork, once the call is repeated', (t) =>
  sweepCommits(t, { settings: {}, fewest: 3 }, async (crashing) => {
    const workflowId = await crashing.addWorkflow([approve('ok')])
    for (let count = 0; count < 2; count++) await crashing.steer(await crashing.start(workflowId), 'cancel')
    return {
      drive: () => bulk(crashing, 'fork', { status: 'cancelled' }),
      async check() {
        t.strictSame(
          [(await idsFound(crashing, {})).length, (await idsFound(crashing, { forked: 'true' })).length],
          [4, 2],
        )
      },
    }
  }),
)
