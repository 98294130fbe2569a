// What a delivery starts, and that it does so once.
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import t from 'tap'
import type { ExecutionSummary } from '#src/executions/schema.js'
import type { SystemStatus } from '#src/monitoring/schema.js'
import { AUTH, holding, withKey } from '../support/access.js'
import { type Api, dataOf, type Json, refusalOf } from '../support/api.js'
import { type Answer, deliver, onDesk, STANDARD } from '../support/hooks.js'
import { startRig } from '../support/rig.js'
import { startService, storedText } from '../support/service.js'
import { approve, value } from '../support/steps.js'

const DAY_MS = 86_400_000
const SETTINGS = { hooks: { desk: STANDARD }, definitions: [] }

const definitionOf = (id: string, triggers: Json[], more?: Json): Json => ({
  id,
  steps: [value('a', '{{ inputs }}')],
  triggers,
  ...more,
})
const put = (api: Api, id: string, triggers: Json[], more?: Json) =>
  api.send('PUT', `/workflows/${id}`, { definition: definitionOf(id, triggers, more) })
const firedBy = (answer: Answer): string[] =>
  dataOf(answer).executions.map(
    ({ workflowId, triggerId, error }) => `${workflowId}/${triggerId} ${error?.code ?? 'ok'}`,
  )
const idsOf = (answer: Answer): string[] => dataOf(answer).executions.flatMap(({ executionId }) => executionId ?? [])
const countOf = async (api: Api): Promise<number> => (await api.list('/executions')).length

t.test('a delivery starts each live trigger on its hook whose condition holds', async (t) => {
  const api = await startService(t, { hooks: { desk: STANDARD, other: STANDARD } })
  const paid = { when: "body.type == 'paid'", inputs: { n: '{{ body.n }}' }, labels: { n: '{{ body.n }}' } }
  await put(api, 'b', [onDesk('paid', paid), onDesk('all'), { id: 'elsewhere', hook: 'other' }])
  for (const id of ['a', 'deleted', 'changed']) await put(api, id, [onDesk('all')])
  await api.send('DELETE', '/workflows/deleted')
  await put(api, 'changed', [])
  const answer = await deliver(api, '1', { type: 'paid', n: 7 })
  t.strictSame([answer.status, firedBy(answer)], [202, ['a/all ok', 'b/paid ok', 'b/all ok']])
  t.hasStrict(await api.rested(idsOf(answer)[1] ?? ''), {
    finalResult: { a: { n: 7 } },
    labels: { n: '7' },
    trigger: { id: 'paid', kind: 'hook' },
  })
  t.strictSame(firedBy(await deliver(api, '2', { type: 'ping' })), ['a/all ok', 'b/all ok'])
})

t.test('a repeat gets the same ids: at once, after a change, an erasure and a restart, for 30 days', async (t) => {
  const { api, clock, disk } = await startRig(t, SETTINGS)
  const send = (id: string): Promise<Answer> => deliver(api, id, { text: 'a private word' }, { now: clock.now() })
  t.strictSame(firedBy(await send('early')), [])
  await put(api, 'w', [onDesk('one', { inputs: { text: '{{ body.text }}' } }), onDesk('two')])
  const [ids = [], ...others] = (await Promise.all(Array.from({ length: 10 }, () => send('1')))).map(idsOf)
  t.strictSame([ids.length, others, await countOf(api)], [2, others.map(() => ids), 2])

  await put(api, 'w', [onDesk('three')])
  for (const id of ids) await api.rested(id).then(() => api.send('DELETE', `/executions/${id}`))
  t.notMatch(storedText(api.folder), 'a private word')
  clock.advance(30 * DAY_MS - 60_000)
  await api.restart()
  t.strictSame([idsOf(await send('1')), firedBy(await send('early')), await countOf(api)], [ids, [], 0])

  const { nextCommit } = disk
  clock.advance(120_000)
  await nextCommit
  t.strictSame(firedBy(await send('1')), ['w/three ok'])
  await api.stop()
  const db = new Sqlite(join(api.folder, 'test.db'))
  const counts = 'select (select count(*) from hook_deliveries), (select count(*) from hook_tickets)'
  t.strictSame(db.prepare(counts).raw().get(), [1, 1])
  db.close()
})

t.test('a trigger that cannot start has an error, raises an alert, and leaves none of the body', async (t) => {
  const api = await startService(t, SETTINGS)
  const inputSchema = { type: 'object', properties: { n: { type: 'integer' } } }
  const triggers = [
    onDesk('inputs', { inputs: { n: '{{ body.n }}' } }),
    onDesk('label', { labels: { n: '{{ body.long }}' } }),
    onDesk('template', { inputs: { n: '{{ body.n | divided_by: 2 }}' } }),
    onDesk('when', { when: 'body.n > 2' }),
    onDesk('fine'),
  ]
  await put(api, 'w', triggers, { inputSchema })
  const send = (): Promise<Answer> => deliver(api, '1', { n: 'a private word', long: 'x'.repeat(600) })
  const first = await send()
  const failed = ['inputs', 'label', 'template', 'when'].map((id) => `w/${id}`)
  t.strictSame(firedBy(first), [...failed.map((name) => `${name} VALIDATION_FAILED`), 'w/fine ok'])
  t.match(first.data.executions[0]?.error?.message, /\/inputs\/n: .*a private word/)
  t.strictSame((await send()).data, first.data)
  const { alerts } = dataOf(await api.get<SystemStatus>('/status'))
  t.strictSame(
    alerts.flatMap(({ alert, subject }) => (alert === 'trigger_failed' ? subject : [])),
    failed,
  )
  t.notMatch(storedText(api.folder), 'a private word')

  await put(api, 'w', triggers)
  t.strictSame([firedBy(await send()), await countOf(api)], [firedBy(first), 1], 'mending it starts nothing')
})

t.test('a full disk or queue is a 503, and the next try starts what is still owed', async (t) => {
  const { api, clock, disk } = await startRig(t, { ...SETTINGS, limits: { queuedExecutions: 1 } })
  const send = (id: string): Promise<Answer> => deliver(api, id, {}, { now: clock.now() })
  const narrow = { steps: [approve('ok')], concurrency: { limit: 1 } }
  await put(api, 'narrow', [onDesk('old')], narrow)
  disk.isFull = true
  t.match(refusalOf(await send('1')), /^503 DATABASE_ERROR/)
  disk.isFull = false
  const ids = [...idsOf(await send('1')), ...idsOf(await send('2'))]
  t.match(refusalOf(await send('none begun')), /^503 .*limits.queuedExecutions/)
  await put(api, 'wide', [onDesk('old')])
  for (const id of ['half', 'half, then changed']) t.match(refusalOf(await send(id)), /^503 /)
  const begun = await api.list<ExecutionSummary>('/workflows/wide/executions')
  for (const id of ids) await api.steer(id, 'cancel')

  await put(api, 'wide', [onDesk('new')])
  const half = await send('half')
  t.strictSame([firedBy(half), idsOf(half)[1]], [['narrow/old ok', 'wide/old ok'], begun[1]?.executionId])
  await put(api, 'narrow', [onDesk('new')], narrow)
  t.strictSame(firedBy(await send('half, then changed')), ['narrow/old NOT_FOUND', 'wide/old ok'])
  t.strictSame(firedBy(await send('none begun')), ['narrow/new ok', 'wide/new ok'])
})

t.test("a paused trigger's executions wait", async (t) => {
  const api = await startService(t, SETTINGS)
  await put(api, 'w', [onDesk('one')])
  dataOf(await api.post('/workflows/w/triggers/one/pause'))
  const [id = ''] = idsOf(await deliver(api, '1', {}))
  t.equal((await api.peek(id)).queued, true)
  await api.post('/workflows/w/triggers/one/resume')
  t.equal((await api.rested(id)).status, 'completed')
})

t.test('only listed workflows listen, and a confined editor needs a hook that lists its own', async (t) => {
  const hooks = {
    desk: { ...STANDARD, workflows: ['mine'] },
    open: STANDARD,
    theirs: { ...STANDARD, workflows: ['x'] },
  }
  const service = await startService(t, { auth: AUTH, hooks })
  const [admin, confined] = [holding(service), await withKey(service, { role: 'editor', workflows: ['mine'] })]
  for (const hook of ['open', 'theirs', 'absent']) {
    const definition = definitionOf('mine', [onDesk('a'), { id: 'b', hook }])
    for (const [method = '', path = ''] of [
      ['POST', '/workflows'],
      ['POST', '/workflows/validate'],
      ['PUT', '/workflows/mine'],
    ])
      t.match(refusalOf(await confined.send(method, path, { definition })), /^403 .*triggers\/1\/hook .*lists "mine"/)
    t.equal((await confined.post('/definitions', { workflows: [definition] })).status, 403)
  }
  t.hasStrict(await put(confined, 'mine', [onDesk('a')]), { status: 201, meta: { warnings: undefined } })

  const batch = { workflows: [definitionOf('unlisted', [onDesk('a'), { id: 'b', hook: 'dusk' }])] }
  t.match((await admin.post('/definitions', batch)).meta.warnings, [
    /triggers\/0\/hook: .*does not list "unlisted"/,
    /triggers\/1\/hook: .*not configured. Did you mean "desk"/,
  ])
  t.strictSame(firedBy(await deliver(service, '1', {})), ['mine/a ok'])
})
