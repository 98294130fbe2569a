import { Webhook } from 'standardwebhooks'
import t from 'tap'
import { nextAttemptAt } from '#src/monitoring/webhook-sender.js'
import type { Json } from '../support/api.js'
import { startProcess } from '../support/process.js'
import { startService } from '../support/service.js'
import { approve, child, NO, value } from '../support/steps.js'
import { type Actor, silence, startWorld, type Visit } from '../support/world.js'

const world = await startWorld(t)
const secret = `whsec_${Buffer.from('the secret of the test webhook').toString('base64')}`
const hookedTo = ({ path }: Actor, ...events: string[]): Json => ({
  webhooks: [{ url: world.url + path, secret, events }],
})
const verified = ({ body, headers }: Visit, key = secret): Json =>
  new Webhook(key).verify(JSON.stringify(body), headers as Record<string, string>) as Json

t.test("a webhook is signed, and tells of roots and of their children's tasks", async (t) => {
  const hook = world.actor({})
  const api = await startService(t, hookedTo(hook, 'task.created', 'execution.failed'))
  const workflowId = await api.addWorkflow([child('inner', await api.addWorkflow([approve('ok')]))])
  const labels = { team: 'café' }
  const { executionId, tasks } = await api.execute(workflowId, { labels })
  t.hasStrict(verified(await hook.visited(1)), {
    type: 'task.created',
    taskId: tasks[0]?.taskId,
    executionId,
    workflowId,
    labels,
  })
  await api.answer(tasks[0], NO)
  const last = await hook.visited(2)
  t.hasStrict(verified(last), {
    type: 'execution.failed',
    executionId,
    status: 'failed',
    error: { kind: 'child_failed' },
  })
  t.throws(() => verified(last, 'whsec_b3RoZXI='), /signature/)
})

t.test('a message is sent under one id until it has had a 2xx, through a kill', async (t) => {
  const hook = world.actor(silence, { status: 302, headers: { location: world.url } }, {})
  const service = await startProcess(t, hookedTo(hook, 'execution.completed'))
  const { executionId } = await service.run([value('a', 1)])
  await hook.visited(1)
  await service.crash()
  t.equal(verified(await hook.visited(3)).executionId, executionId)
  t.equal(new Set(hook.visits.map(({ headers }) => headers['webhook-id'])).size, 1)
})

t.test('the delay doubles from a second to an hour, for three days', async (t) => {
  const times: number[] = []
  let time: number | null = 0
  while (time !== null) {
    times.push(time)
    time = nextAttemptAt({ attempts: times.length - 1, createdAt: 0 }, time)
  }
  const [before = 0, last = 0] = times.slice(-2)
  t.strictSame([times.slice(0, 4), last - before, Math.ceil(last / 3_600_000)], [[0, 1000, 3000, 7000], 3_600_000, 72])
})
