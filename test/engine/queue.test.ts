import t from 'tap'
import type { Execution } from '#src/executions/schema.js'
import { dataOf, type Json, refusalOf } from '../support/api.js'
import { deliver, onDesk, STANDARD } from '../support/hooks.js'
import { startService } from '../support/service.js'
import { approve, ask, call, child, stepOf, undoneAt, value, YES } from '../support/steps.js'
import { gateway, startWorld } from '../support/world.js'

const world = await startWorld(t)
const api = await startService(t, world.settings)

const BY_CUSTOMER = { concurrency: { key: '{{ customer }}', limit: 1 } }
const stateOf = ({ queued, status }: Execution): string => (queued ? 'queued' : status)
const statesOf = async (ids: string[]): Promise<string[]> =>
  (await Promise.all(ids.map((id) => api.peek(id)))).map(stateOf)
async function startAll(workflowId: string, customers: unknown[], more?: Json): Promise<string[]> {
  const ids: string[] = []
  for (const customer of customers) ids.push(await api.start(workflowId, { inputs: { customer }, ...more }))
  return ids
}
const approveIn = async (executionId = ''): Promise<Execution> =>
  api.answer((await api.rested(executionId)).tasks[0], YES)

t.test(
  'executions with one key take turns in order, also while one waits for a person, and after a restart',
  async (t) => {
    const workflowId = await api.addWorkflow([approve('ok')], BY_CUSTOMER)
    const ids = await startAll(workflowId, [7, '7', 7, 'other'], { executionOptions: { timeout: 60_000 } })
    await Promise.all([ids[0], ids[3]].map((id = '') => api.rested(id)))
    t.strictSame(await statesOf(ids), ['waiting', 'queued', 'queued', 'waiting'])
    t.match(await api.list(`/queue?workflowId=${workflowId}`), [
      { executionId: ids[1], concurrencyKey: '7', waitingFor: 'place' },
      { executionId: ids[2] },
    ])
    await api.restart()
    await approveIn(ids[0])
    await api.rested(ids[1] ?? '')
    t.strictSame(await statesOf(ids), ['completed', 'waiting', 'queued', 'waiting'])
    await approveIn(ids[1])
    t.equal((await approveIn(ids[2])).status, 'completed')
  },
)

t.test('no more than the limit are ever under way', async (t) => {
  let [atOnce, most] = [0, 0]
  const route = world.actor(({ url }) => ((most = Math.max(most, (atOnce += url.endsWith('in') ? 1 : -1))), {}))
  const steps = ['in', 'out'].map((id) => call(id, route, {}, { path: `${route.path}/${id}` }))
  const workflowId = await api.addWorkflow(steps, { concurrency: { limit: 3 } })
  const ended = await Promise.all(Array.from({ length: 40 }, () => api.execute(workflowId)))
  t.strictSame([new Set(ended.map(stateOf)), most], [new Set(['completed']), 3])
})

t.test('the time in the queue is no part of a timeout, and a signal that comes meanwhile is kept', async (t) => {
  const workflowId = await api.addWorkflow(
    [stepOf('wait', 'nap', { duration: '{{ nap }}' }), stepOf('signal', 'go')],
    BY_CUSTOMER,
  )
  const first = await api.start(workflowId, { inputs: { customer: 'a', nap: 600 } })
  const second = await api.start(workflowId, { inputs: { customer: 'a', nap: 0 }, executionOptions: { timeout: 500 } })
  for (const id of [second, first]) dataOf(await api.post(`/executions/${id}/signals/go`, {}))
  t.equal((await api.rested(second)).status, 'completed')
})

t.test('a queued one is cancelled at once, and one that is undoing keeps its place', async (t) => {
  const held = gateway()
  const [book, drop, tell] = [
    world.actor({ json: { id: 1 } }),
    world.actor(() => held.opened.then(() => ({}))),
    world.actor({}),
  ]
  const steps = [call('book', book, { undo: undoneAt(drop) }), approve('ok')]
  const workflowId = await api.addWorkflow(steps, { ...BY_CUSTOMER, finally: [call('tell', tell)] })
  const [first = '', second = '', third = ''] = await startAll(workflowId, ['a', 'a', 'a'])
  t.equal((await api.steer(second, 'cancel')).status, 'cancelled')
  await api.rested(first)
  await api.post(`/executions/${first}/cancel`)
  await drop.visited()
  t.strictSame([await statesOf([first, third]), tell.visits.length], [['running', 'queued'], 1])
  held.open()
  t.equal((await api.rested(third)).status, 'waiting')
  t.equal(stateOf(dataOf(await api.post<Execution>(`/executions/${second}/fork`))), 'queued')
})

t.test('a queued one that is cancelled runs its `finally` steps, outside the queue and with no place', async (t) => {
  const held = gateway()
  const tell = world.actor(() => held.opened.then(() => ({})))
  const report = await api.addWorkflow([call('tell', tell, {}, { body: '{{ inputs }}' })])
  const inputs = { ended: '{{ outcome.status }}', ok: '{{ steps.ok.result }}' }
  const last = stepOf('workflow', 'report', { workflowId: report, inputs })
  const workflowId = await api.addWorkflow([approve('ok')], { ...BY_CUSTOMER, finally: [last] })
  const [first = '', second = '', third = ''] = await startAll(workflowId, ['a', 'a', 'a'])
  await api.rested(first)
  dataOf(await api.post(`/executions/${second}/cancel`))
  await tell.visited()
  t.strictSame(tell.visits[0]?.body, { ended: 'cancelled', ok: null })
  t.strictSame(await statesOf([first, second, third]), ['waiting', 'running', 'queued'])
  t.match(await api.list(`/queue?workflowId=${workflowId}`), { length: 1, 0: { executionId: third } })
  await api.steer(first, 'cancel', { undo: false })
  t.equal((await api.rested(third)).status, 'waiting')
  held.open()
  t.match(await api.rested(second), { status: 'cancelled', stepResults: { report: { status: 'completed' } } })
})

t.test('a child takes no place', async (t) => {
  const sub = await api.addWorkflow([approve('ok')], { concurrency: { limit: 1 } })
  await api.execute(sub)
  t.equal((await api.run([child('sub', sub)])).tasks.length, 1)
})

t.test('past its limit the queue refuses a start that would wait, however many come at once', async (t) => {
  const small = await startService(t, { limits: { queuedExecutions: 2 } })
  const workflowId = await small.addWorkflow([approve('ok')], BY_CUSTOMER)
  const start = (customer: string) =>
    small.post<Execution>(`/workflows/${workflowId}/execute`, { inputs: { customer } })
  const replies = await Promise.all(Array.from({ length: 8 }, () => start('a')))
  t.equal(replies.filter(({ status }) => status === 202).length, 3)
  t.match(refusalOf(await start('a')), /^503 .*limits.queuedExecutions/)
  t.equal((await start('b')).status, 202)
  await small.steer(replies.find(({ data }) => data?.queued)?.data.executionId ?? '', 'cancel')
  t.equal((await start('a')).status, 202)
})

t.test('at `limits.runningExecutions`, a start that would wait is queued, and any other is refused', async (t) => {
  const held = gateway()
  const route = world.actor(() => held.opened.then(() => ({})))
  const small = await startService(t, { ...world.settings, limits: { runningExecutions: 1 } })
  const workflowId = await small.addWorkflow([call('work', route)], BY_CUSTOMER)
  const startFor = (customer: string) =>
    small.post<Execution>(`/workflows/${workflowId}/execute`, { inputs: { customer } })
  dataOf(await startFor('ana'))
  await route.visited(1)
  const second = dataOf(await startFor('ana'))
  t.equal(stateOf(second), 'queued')
  t.match(refusalOf(await startFor('bo')), /^503 .*limits\.runningExecutions/)
  held.open()
  t.equal((await small.rested(second.executionId)).status, 'completed')
})

t.test('a resumed trigger begins no more than `limits.runningExecutions` at once, the oldest first', async (t) => {
  const held = gateway()
  const route = world.actor(() => held.opened.then(() => ({})))
  const small = await startService(t, {
    ...world.settings,
    hooks: { desk: STANDARD },
    limits: { runningExecutions: 2 },
  })
  const workflowId = await small.addWorkflow([call('work', route)], { triggers: [onDesk('message')] })
  dataOf(await small.post(`/workflows/${workflowId}/triggers/message/pause`))
  const ids: string[] = []
  for (const id of 'abcde') ids.push(dataOf(await deliver(small, id, {})).executions[0]?.executionId ?? '')
  dataOf(await small.post(`/workflows/${workflowId}/triggers/message/resume`))
  await route.visited(2)
  const states = async (): Promise<string[]> => (await Promise.all(ids.map((id) => small.peek(id)))).map(stateOf)
  t.strictSame(await states(), ['running', 'running', 'queued', 'queued', 'queued'])
  held.open()
  await Promise.all(ids.map((id) => small.rested(id)))
  t.strictSame(new Set(await states()), new Set(['completed']))
})

t.test(
  "a paused hook's messages outlast a restart, and then become the turns of a conversation in order",
  async (t) => {
    const desk = await startService(t, { ...world.settings, hooks: { desk: STANDARD } })
    const model = world.actor('Noted.')
    const workflowId = await desk.addWorkflow(
      [ask('reply', model, '{{ text }}', {}, { conversation: '{{ customer }}' })],
      {
        ...BY_CUSTOMER,
        triggers: [onDesk('message', { inputs: { customer: 'ana', text: '{{ body.text }}' } })],
      },
    )
    dataOf(await desk.post(`/workflows/${workflowId}/triggers/message/pause`))
    let last = ''
    for (const text of ['One', 'Two', 'Three'])
      last = dataOf(await deliver(desk, text, { text })).executions[0]?.executionId ?? ''
    await desk.restart()
    t.strictSame([(await desk.list('/queue')).length, model.visits.length], [3, 0])
    dataOf(await desk.post(`/workflows/${workflowId}/triggers/message/resume`))
    await desk.rested(last)
    const { messages } = dataOf(await desk.get<{ messages: Json[] }>(`/workflows/${workflowId}/conversations/ana`))
    t.strictSame(
      messages.map(({ content }) => content),
      ['One', 'Noted.', 'Two', 'Noted.', 'Three', 'Noted.'],
    )
  },
)

t.test('a key that cannot be made is refused', async (t) => {
  const workflowId = await api.addWorkflow([value('a', 1)], BY_CUSTOMER)
  t.match(
    refusalOf(await api.post(`/workflows/${workflowId}/execute`, {})),
    /^400 .*concurrency.key.*"customer" is not defined/,
  )
  const refusalFor = async (key: string) =>
    refusalOf(await api.tryWorkflow([value('a', 1)], { concurrency: { key, limit: 1 } }))
  t.match(await refusalFor('{{ a | nope }}'), /concurrency.key .*nope/)
  t.match(await refusalFor('{{ steps.a.result }}'), /before the execution begins/)
})
