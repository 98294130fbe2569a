// Three instances on real PostgreSQL and Temporal servers.
import t from 'tap'
import type { Attempt } from '#src/executions/attempt-schema.js'
import type { Overview } from '#src/executions/metrics-schema.js'
import type { Execution } from '#src/executions/schema.js'
import { ADMIN_KEY, AUTH, bearer, holding, withKey } from '../support/access.js'
import { type Api, refusalOf } from '../support/api.js'
import { runCommand, type ServiceProcess, startProcess } from '../support/process.js'
import { startServers } from '../support/servers.js'
import { writeConfiguration } from '../support/service.js'
import { approve, ask, call, loopOver, stepOf, value, YES } from '../support/steps.js'
import { testStores } from '../support/store-cases.js'
import { gateway, silence, startWorld } from '../support/world.js'

t.setTimeout(600_000)
const servers = await startServers()
t.teardown(servers.stop)
const world = await startWorld(t)
const hook = world.actor({})
const webhooks = [{ url: world.url + hook.path, secret: 'whsec_c2VjcmV0', events: ['execution.cancelled'] }]
const priced = world.actor({ text: 'Paid.', tokens: [100, 10, 90] })
const models = { [priced.model]: { inputPrice: 10_000, cachedInputPrice: 1000, outputPrice: 20_000 } }
const settings = { ...world.settings, ...servers.newCluster(), auth: AUTH, webhooks, models }
// Together, on an empty database, which only one of them may migrate.
const instances = (await Promise.all([1, 2, 3].map(() => startProcess(t, settings)))) as [
  ServiceProcess,
  ServiceProcess,
  ServiceProcess,
]
const at = (index: number): Api => holding(instances[index % 3] as Api)

async function ended(api: Api, executionId: string): Promise<Execution> {
  for (;;) {
    const { data, error } = await api.get<Execution>(`/executions/${executionId}?wait=30000`)
    if (!error && data.status !== 'running') return data
  }
}

testStores(t, instances[0])

t.test("what one instance's chat and another's execution cost is in a third's overview", async (t) => {
  const dead = world.actor({ status: 401 })
  await at(0).post('/chat', { model: priced.model, messages: [{ role: 'user', content: 'Hi' }] })
  const { executionId } = await at(1).run([ask('a', priced, 'Hi', {}, { model: [dead.model, priced.model] })])
  const [attempt] = await at(2).list<Attempt>(`/executions/${executionId}/attempts`)
  t.hasStrict(attempt?.calls, [{ error: { kind: 'auth' } }, { usage: { cachedTokens: 90, cost: 0.39 } }])
  const { periods } = (await at(2).get<Overview>('/overview')).data
  t.equal(
    periods.reduce((sum, { cost }) => sum + cost, 0),
    0.78,
  )
})

t.test('any instance serves any request', async (t) => {
  const answer = gateway<string>()
  const model = world.actor(() => answer.opened)
  const executionId = await at(1).start(
    await at(0).addWorkflow([ask('a', model, 'Hi'), approve('ok'), stepOf('signal', 'paid')]),
  )
  await model.visited()
  let text = ''
  for await (const {
    envelope: { data },
  } of at(2).stream(`/executions/${executionId}/events`)) {
    answer.open('Heard on every instance')
    if (data.type === 'step.delta') text += String(data.text)
    if (data.type === 'task.created') break
  }
  t.equal(text, 'Heard on every instance')
  const [task] = (await at(0).rested(executionId)).tasks
  const replies = await Promise.all([0, 1, 2].map((index) => at(index).tryAnswer(task, YES)))
  t.strictSame(
    replies.map(({ status }) => status).toSorted((a, b) => a - b),
    [200, 409, 409],
  )
  t.equal((await at(1).steer(executionId, 'cancel')).status, 'cancelled')
  const messages = () => hook.visits.filter(({ body }) => body.executionId === executionId)
  while (messages().length === 0) await hook.visited(hook.visits.length + 1)

  const { key, keyId } = await withKey(instances[0], { role: 'viewer' })
  const stream = await fetch(`${instances[2].url}/events`, { headers: { ...bearer(key), accept: 'text/event-stream' } })
  await at(1).send('DELETE', `/keys/${keyId}`)
  await stream.text()
  t.strictSame([(await holding(instances[2], key).get('/gates')).status, messages().length], [401, 1])
  t.match(refusalOf(await at(0).post('/backups')), /^409 .*pg_dump/)
})

t.test('a loop goes on over many local activities', async (t) => {
  const id = await at(0).addWorkflow(
    [loopOver('each', '{{ (1..2200) }}', value('', '{{ item }}'), { concurrency: 1 })],
    { result: '{{ steps.each.result | sum }}' },
  )
  t.equal((await ended(at(1), await at(0).start(id))).finalResult, (2200 * 2201) / 2)
})

t.test('/metrics has no sample of a disk that is not its own', async (t) => {
  const metrics = await (await fetch(`${instances[0].url}/metrics`, { headers: bearer(ADMIN_KEY) })).text()
  t.match(metrics, /^stepgate_executions_running /m)
  t.notMatch(metrics, /^stepgate_disk_free_bytes /m)
})

t.test('a namespace that is missing ends the start', async (t) => {
  const path = writeConfiguration({ ...settings, temporal: { ...settings.temporal, namespace: 'missing' } })
  t.match(await runCommand(['serve', '--config', path]), { status: 1, err: /Cannot use Temporal .*missing/ })
})

const FAULTS: Record<string, { strike: () => Promise<unknown>; mend?: () => Promise<unknown> }> = {
  'an instance is killed': { strike: () => instances[2].kill() },
  'PostgreSQL restarts': { strike: () => servers.postgres.stop('SIGQUIT'), mend: () => servers.postgres.start() },
  'Temporal restarts': { strike: () => servers.temporal.stop('SIGKILL'), mend: () => servers.temporal.start() },
}

for (const [name, { strike, mend }] of Object.entries(FAULTS)) {
  t.test(`under load, ${name}`, async (t) => {
    const struck = gateway()
    // Each execution has one step recorded and the next in flight when the fault comes.
    const route = world.actor(async ({ body }) => {
      if (body.step === 1) await struck.opened
      return { json: body }
    })
    const steps = [0, 1, 2].map((step) =>
      call(`s${step}`, route, { retries: 0 }, { body: { run: '{{ execution.id }}', step } }),
    )
    const workflowId = await at(0).addWorkflow(steps)
    const acknowledged = await Promise.all(Array.from({ length: 18 }, (_, index) => at(index).start(workflowId)))
    await route.visited(2 * acknowledged.length)
    await strike()
    const struckAt = performance.now()
    struck.open()
    const meanwhile = await Promise.all(
      Array.from({ length: 6 }, (_, index) => at(index % 2).post<Execution>(`/workflows/${workflowId}/execute`, {})),
    )
    await mend?.()
    t.strictSame(
      meanwhile.filter(({ error, status }) => error && !(status === 503 && error.retryable)),
      [],
    )
    acknowledged.push(...meanwhile.flatMap(({ error, data }) => (error ? [] : data.executionId)))

    const ends = await Promise.all(acknowledged.map((id) => ended(at(0), id)))
    t.comment(`All ${ends.length} had ended ${Math.round(performance.now() - struckAt)} ms after the fault`)
    t.strictSame([...new Set(ends.map(({ status }) => status))], ['completed'])
    // A step is recorded before the next one calls, so a call that follows a later step's would be a recorded one again.
    const orders = acknowledged.map((id) =>
      route.visits
        .filter(({ body }) => body.run === id)
        .map(({ body }) => body.step)
        .join(''),
    )
    t.strictSame(
      orders.filter((order) => !/^0+1+2+$/.test(order)),
      [],
    )
    if (name.includes('killed')) await instances[2].launch()
  })
}

t.test('a SQLite service is copied, and its unfinished executions go on', async (t) => {
  const old = await startProcess(t, world.settings)
  const [first, second] = [world.actor('One'), world.actor(silence, 'Two')]
  const waiting = await old.run([approve('ok')])
  const running = await old.start(await old.addWorkflow([ask('a', first, 'Hi'), ask('b', second, 'Hi')]))
  await second.visited()
  const cluster = { ...world.settings, ...servers.newCluster() }
  const copy = () => runCommand(['copy-database', '--from', old.configPath, '--to', writeConfiguration(cluster)])
  t.match(await copy(), { status: 1, err: /Another Stepgate process/ })
  await old.kill()
  t.match(await copy(), { status: 0, err: /^executions: 2 of 2 rows$/m })
  t.match(await copy(), { status: 1, err: /must be empty/ })
  const moved = await startProcess(t, cluster)
  t.strictSame([(await ended(moved, running)).finalResult, first.visits.length], [{ b: 'Two' }, 1])
  t.equal((await moved.answer(waiting.tasks[0], YES)).status, 'completed')
})

t.test('work goes on after all instances have stopped', async (t) => {
  const [first, cut] = [world.actor('One'), world.actor(silence, 'Two')]
  const waiting = await at(0).run([approve('ok')])
  const running = await at(0).start(
    await at(0).addWorkflow([ask('a', first, 'Hi'), ask('b', cut, 'Hi', { retries: 0 })]),
  )
  await cut.visited()
  t.strictSame(await Promise.all(instances.map((instance) => instance.kill('SIGTERM'))), [0, 0, 0])
  await instances[0].launch()
  t.strictSame([(await ended(at(0), running)).finalResult, first.visits.length], [{ b: 'Two' }, 1])
  t.equal((await at(0).answer(waiting.tasks[0], YES)).status, 'completed')
})

// Last, since it leaves Temporal stopped.
t.test('while Temporal is away, the engine is degraded, starts are accepted, and a stop is clean', async (t) => {
  await servers.temporal.stop('SIGKILL')
  for await (const { envelope } of at(0).stream('/events')) if (envelope.data.alert === 'temporal_unreachable') break
  t.hasStrict((await at(0).get('/status')).data, { status: 'degraded', components: { engine: { status: 'degraded' } } })
  await at(0).start(await at(0).addWorkflow([value('a', 1)]))
  const limited = await at(0).addWorkflow([value('a', 1)], { concurrency: { limit: 1 } })
  const askedAt = performance.now()
  t.hasStrict((await at(0).post(`/workflows/${limited}/execute`, {})).data, { status: 'running', queued: true })
  t.ok(performance.now() - askedAt < 10_000, 'a queued start does not wait out the 15 s that a request may take')
  t.equal(await instances[0].kill('SIGTERM'), 0)
})
