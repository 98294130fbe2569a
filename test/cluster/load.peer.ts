// Many requests to one execution, and calls that wait, on real PostgreSQL and Temporal servers.
import { setTimeout as sleep } from 'node:timers/promises'
import pg from 'pg'
import t from 'tap'
import type { Execution, LoopItem } from '#src/executions/schema.js'
import type { Api } from '../support/api.js'
import { startProcess } from '../support/process.js'
import { startServers } from '../support/servers.js'
import { approve, ask, endOf, loopOver, statusesOf, stepOf, value, YES } from '../support/steps.js'
import { gateway, silence, startWorld } from '../support/world.js'

t.setTimeout(600_000)
const servers = await startServers()
t.teardown(servers.stop)
const world = await startWorld(t)
const cluster = servers.newCluster()
const narrow = { local: { ...world.settings.providers.local, maxConcurrency: 2 } }
const service = await startProcess(t, { ...world.settings, ...cluster, providers: narrow })
const range = (length: number): number[] => [...Array(length).keys()]

async function settled(api: Api, executionId: string): Promise<Execution> {
  for (;;) {
    const execution = await api.rested(executionId)
    if (execution.status !== 'running') return execution
  }
}

/** A hold is no event, so there is nothing to wait on but the reading itself. */
async function untilHeld(executionId: string, count: number): Promise<void> {
  const held = async (): Promise<LoopItem[]> =>
    (await service.list<LoopItem>(`/executions/${executionId}/items?per_page=200`)).filter((item) => item.waitingFor)
  while ((await held()).length < count) await sleep(50)
}

async function payloadBytes(): Promise<number> {
  const client = new pg.Client(cluster.database.url)
  await client.connect()
  const { rows } = await client.query<{ bytes: string }>('select coalesce(sum(length(body)), 0) as bytes from payloads')
  await client.end()
  return Number(rows[0]?.bytes)
}

t.test('fifty answers at once to one execution all succeed', async (t) => {
  const steps = [loopOver('each', range(50), approve(''), { concurrency: 50 })]
  const { executionId, tasks } = await settled(service, await service.start(await service.addWorkflow(steps)))
  const replies = await Promise.all([...tasks, tasks[0]].map((task) => service.tryAnswer(task, YES)))
  t.strictSame(
    replies.map(({ status }) => status).toSorted((a, b) => a - b),
    [...range(50).map(() => 200), 409],
  )
  t.equal((await settled(service, executionId)).status, 'completed')
})

t.test('loading a long log stores no copy of it', async (t) => {
  const steps = [
    loopOver('each', range(400), value('', '{{ item }}')),
    approve('one'),
    approve('two'),
    approve('three'),
  ]
  let execution = await settled(service, await service.start(await service.addWorkflow(steps)))
  const before = await payloadBytes()
  while (execution.status === 'waiting') {
    // A restart ends the run that would have stayed for the next request.
    await service.kill('SIGTERM')
    await service.launch()
    await service.answer(execution.tasks[0], YES)
    execution = await settled(service, execution.executionId)
  }
  t.strictSame([execution.status, await payloadBytes()], ['completed', before])
})

t.test('a signal that is sent twice under one key arrives once', async (t) => {
  const workflowId = await service.addWorkflow(['a', 'b'].map((id) => stepOf('signal', id, { name: 'paid' })))
  const executionId = await service.start(workflowId)
  const send = (body: unknown) =>
    service.send('POST', `/executions/${executionId}/signals/paid`, body, { 'idempotency-key': 'once' })
  const replies = [...(await Promise.all([send(1), send(1)])), await send(2)]
  t.strictSame(
    [replies.map(({ status }) => status), statusesOf(await settled(service, executionId))],
    [[200, 200, 409], { a: 'completed', b: 'waiting' }],
  )
})

t.test('a fail step runs in the sandbox', async (t) => {
  const workflowId = await service.addWorkflow([stepOf('fail', 'stop', { message: 'No {{ 1 | plus: 1 }}.' })])
  t.equal(endOf(await settled(service, await service.start(workflowId))), 'failed aborted at stop: No 2.')
})

for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
  t.test(`after ${signal}, a call that was in the queue is neither sent twice nor charged`, async (t) => {
    const answer = gateway<string>()
    const first = signal === 'SIGTERM' ? () => answer.opened : silence
    const model = world.actor(first, first, 'Fine.')
    const each = loopOver('each', range(8), ask('', model, '{{ item }}', {}, { maxTokens: 100 }), { concurrency: 8 })
    const executionId = await service.start(await service.addWorkflow([each], { budget: { maxTokens: 100_000 } }))
    await model.visited(2)
    await untilHeld(executionId, 6)
    const stopped = service.kill(signal)
    // The instance has begun to stop once it refuses connections.
    while (await service.get('/health').catch(() => undefined)) await sleep(20)
    answer.open('Fine.')
    await stopped
    t.equal(model.visits.length, 2)

    await service.launch()
    const { status, usage } = await settled(service, executionId)
    const lost = model.visits.length - 8
    t.ok(lost <= 2, 'only the calls that had a slot may be made again')
    t.strictSame([status, usage.outputTokens], ['completed', 8 * 3 + lost * 100])
  })
}
