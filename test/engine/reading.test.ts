// Events, attempts, lists, metrics and erasure.
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import t from 'tap'
import { dataOf, type Json, refusalOf } from '../support/api.js'
import { ManualClock } from '../support/clock.js'
import { startService, storedText } from '../support/service.js'
import { approve, ask, child, loopOver, says, stepOf, value, YES } from '../support/steps.js'
import { gateway, startWorld } from '../support/world.js'

const world = await startWorld(t)
const clock = new ManualClock()
const api = await startService(t, world.settings, { clock })
const brief = ({ sequence, type, path }: Json): string => [sequence, type, path].filter(Boolean).join(' ')

t.test("events are numbered without gaps; a root shows its children's tasks, and a child its own steps", async (t) => {
  const gates = [await api.addGate([says('tea')], { failureAction: 'retry' })]
  const steps = [
    ask('a', world.actor('plain', 'tea'), 'A', { gates }),
    value('b', 1, { when: 'false' }),
    loopOver('c', [1], value('', 1)),
    child('d', await api.addWorkflow([approve('ok')])),
  ]
  const { executionId, stepResults } = await api.answer((await api.run(steps)).tasks[0], YES)
  const expected = [
    'execution.started',
    'step.started a',
    'gate.evaluated a',
    'step.retrying a',
    'gate.evaluated a',
    'step.completed a',
    'step.skipped b',
    'step.started c',
    'step.started c/0',
    'step.completed c/0',
    'step.completed c',
    'step.started d',
    'task.created d/ok',
    'task.completed d/ok',
    'step.completed d',
    'execution.completed',
  ]
  t.strictSame(
    (await api.list(`/executions/${executionId}/events`)).map(brief),
    expected.map((text, index) => `${index + 1} ${text}`),
  )
  t.strictSame((await api.list(`/executions/${executionId}/events?per_page=2&page=2`)).map(brief), [
    '3 gate.evaluated a',
    '4 step.retrying a',
  ])
  t.strictSame(
    (await api.list(`/executions/${stepResults.d?.executionId}/events`)).map(({ type }) => type),
    ['execution.started', 'step.started', 'task.created', 'task.completed', 'step.completed', 'execution.completed'],
  )
})

t.test("a stream carries the model's text as it comes, resumes, and ends", async (t) => {
  const answer = gateway<string>()
  const executionId = await api.start(
    await api.addWorkflow([
      ask(
        'a',
        world.actor(() => answer.opened),
        'A',
      ),
    ]),
  )
  async function follow(headers?: Record<string, string>): Promise<string[]> {
    const seen: string[] = []
    for await (const { id = '-', envelope } of api.stream(`/executions/${executionId}/events`, headers)) {
      answer.open('in words')
      seen.push(
        `${id} ${String(envelope.data.text ?? envelope.data.type)} ${String((envelope.stream as Json).is_final)}`,
      )
    }
    return seen
  }
  t.strictSame(await follow(), [
    '1 execution.started false',
    '2 step.started false',
    '- in  false',
    '- words false',
    '3 step.completed false',
    '4 execution.completed true',
  ])
  t.strictSame(
    [await follow({ 'last-event-id': '3' }), await follow({ 'last-event-id': '4' })],
    [['4 execution.completed true'], []],
  )
  t.match(refusalOf(await api.get('/executions/absent/events', { accept: 'text/event-stream' })), /^404/)
})

t.test('a wait ends by its own limit, and a caller who hangs up stops nothing', async (t) => {
  const answer = gateway<string>()
  const model = world.actor(() => answer.opened)
  const workflowId = await api.addWorkflow([ask('a', model, 'A')])
  const hangUp = new AbortController()
  const abandoned = fetch(`${api.url}/workflows/${workflowId}/execute?wait=999999`, {
    method: 'POST',
    signal: hangUp.signal,
  })
  await model.visited()
  hangUp.abort()
  await t.rejects(abandoned)
  const executionId = String((await api.list(`/workflows/${workflowId}/executions`))[0]?.executionId)
  t.equal(dataOf(await api.get(`/executions/${executionId}?wait=1`)).status, 'running')
  answer.open('done')
  t.equal((await api.rested(executionId)).status, 'completed')
  t.match(refusalOf(await api.get(`/workflows/product-blurb/executions/${executionId}`)), /^404/)
})

t.test('lists filter by status and label, and metrics add up', async (t) => {
  const workflowId = await api.addWorkflow([
    stepOf('signal', 'go'),
    ask('a', world.actor({ status: 503 }, 'fine', 'fine', { status: 400 }), 'A'),
  ])
  const ids: string[] = []
  for (const [durationMs, team] of [
    [100, 'red'],
    [200, 'red'],
    [9000, 'blue:ish'],
  ] as const) {
    const { executionId } = await api.execute(workflowId, { labels: { team, kind: 'test' } })
    clock.advance(durationMs)
    ids.unshift((await api.steer(executionId, 'signals/go')).executionId)
  }
  await api.execute(workflowId)
  const found = async (query: string): Promise<unknown[]> =>
    (await api.list(`/workflows/${workflowId}/executions?${query}`)).map((row) => row.executionId)
  t.strictSame(
    [
      await found('status=completed'),
      await found('label=team:blue:ish&label=kind:test'),
      await found('label=team:red&status=failed'),
    ],
    [ids.slice(1), ids.slice(0, 1), []],
  )
  t.hasStrict(dataOf(await api.get(`/workflows/${workflowId}/metrics`)), {
    executions: 4,
    completed: 2,
    failed: 1,
    successRate: 2 / 3,
    duration: { p50: 200, p95: 9000 },
    usage: { inputTokens: 14, outputTokens: 6 },
    steps: { go: { completed: 3, meanDuration: 3100 }, a: { completed: 2, failed: 1, retries: 1 } },
  })
  t.match(refusalOf(await api.get('/workflows/absent/executions')), /^404/)
})

t.test('erasing an execution leaves nothing of it on disk', async (t) => {
  const service = await startService(t)
  const gateId = await service.addGate([says('confidential')])
  const workflowId = await service.addWorkflow([
    child('sub', await service.addWorkflow([value('a', '{{ text }}', { gates: [gateId] }), approve('ok')]), {
      text: '{{ text }}',
    }),
  ])
  const { executionId, tasks } = await service.execute(workflowId, {
    inputs: { text: 'confidential figures' },
    labels: { who: 'confidential figures' },
  })
  t.match(refusalOf(await service.send('DELETE', `/executions/${executionId}`)), /^409 INVALID_OPERATION/)
  await service.answer(tasks[0], YES)
  dataOf(await service.send('DELETE', `/executions/${executionId}`))
  for (const path of ['', '/attempts', '/events', '.1'])
    t.equal((await service.get(`/executions/${executionId}${path}`)).status, 404)
  t.strictSame(
    [
      dataOf(await service.get(`/gates/${gateId}/metrics`)).evaluations,
      dataOf(await service.get(`/workflows/${workflowId}/metrics`)).executions,
    ],
    [0, 0],
  )

  await service.stop()
  const path = join(service.folder, 'test.db')
  t.notMatch(storedText(service.folder), 'confidential figures')
  const db = new Sqlite(path, { readonly: true })
  const tables = db.prepare("select name from sqlite_schema where type = 'table'").pluck().all() as string[]
  const naming = tables.filter((table) =>
    JSON.stringify(db.prepare(`select * from ${table}`).all()).includes(executionId),
  )
  t.strictSame(naming, ['audit'], 'who started it and who erased it stays on record')
  t.strictSame(db.prepare('select subject from counters').pluck().all(), ['audit'])
  db.close()
})
