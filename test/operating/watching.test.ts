import t from 'tap'
import type { SystemStatus } from '#src/monitoring/schema.js'
import { dataOf, type Json } from '../support/api.js'
import { ManualClock } from '../support/clock.js'
import { startService } from '../support/service.js'
import { ask, call, child, endOf, says, value } from '../support/steps.js'
import { startWorld } from '../support/world.js'

const world = await startWorld(t)

async function upTo(
  events: AsyncGenerator<{ envelope: { data: Json } }>,
  isLast: (event: Json) => boolean,
): Promise<Json[]> {
  const seen: Json[] = []
  for await (const { envelope } of events) if (seen.push(envelope.data) && isLast(envelope.data)) break
  return seen
}

t.test("a probe may carry a monitor's own query", async (t) => {
  const api = await startService(t)
  for (const path of ['/health', '/ready']) t.equal((await api.get(`${path}?_=1700000000`)).status, 200, path)
})

t.test('/events tells of executions, their children and gates, after the alerts that stand', async (t) => {
  const api = await startService(t, { alerts: { diskBytes: 2 ** 52 } })
  const events = api.stream('/events')
  t.hasStrict((await events.next()).value, { envelope: { data: { type: 'alert.raised', alert: 'low_disk' } } })
  const gateId = await api.addGate([says('tea')])
  await api.evaluate(gateId, 'coffee')
  const inner = await api.addWorkflow([value('a', 'tea')])
  const { executionId, workflowId } = await api.run([child('inner', inner)])
  const seen = await upTo(events, ({ type, root }) => type === 'execution.completed' && !root)
  t.hasStrict(seen[0], { type: 'gate.evaluated', gateId, passed: false })
  t.strictSame(
    seen
      .slice(1)
      .map((event) => `${String(event.type)} ${event.workflowId === inner ? 'child' : 'root'}`)
      .toSorted(),
    ['execution.completed', 'execution.started', 'step.completed', 'step.started'].flatMap((type) => [
      `${type} child`,
      `${type} root`,
    ]),
  )
  t.strictSame(seen.find((event) => event.workflowId === inner)?.root, { executionId, workflowId })
})

t.test('metrics count what happened, under labels that hold no id', async (t) => {
  const api = await startService(t, world.settings)
  const gates = [await api.addGate([says('tea')], { failureAction: 'retry' })]
  const { executionId, workflowId } = await api.run([
    ask('a', world.actor({ status: 503 }, 'coffee', 'tea'), 'Hi', { gates }),
  ])
  await api.get('/no/such/route')
  const lines = (await (await fetch(`${api.url}/metrics`)).text()).split('\n')
  const wanted = [
    'stepgate_executions_total{status="completed"} 1',
    'stepgate_gate_evaluations_total{result="failed"} 1',
    'stepgate_outbound_calls_total{kind="provider",name="local",outcome="unavailable"} 1',
    'stepgate_outbound_calls_total{kind="provider",name="local",outcome="ok"} 2',
    'stepgate_tokens_total{direction="input"} 14',
    'stepgate_http_requests_total{operation="other",status="404"} 1',
  ]
  t.strictSame(
    wanted.filter((line) => !lines.includes(line)),
    [],
  )
  t.notMatch(lines.join(), new RegExp(`${executionId}|${workflowId}|no/such`))
})

t.test('an open breaker spares its peer, and degrades the status', async (t) => {
  const api = await startService(t, { ...world.settings, breaker: { failures: 2, cooldown: 3_600_000 } })
  const shop = world.actor({ status: 503 }, { status: 404 }, { status: 503 })
  const workflowId = await api.addWorkflow([call('a', shop, { retries: 0 })])
  const status = async (): Promise<SystemStatus> => dataOf(await api.get<SystemStatus>('/status'))
  for (let round = 0; round < 3; round++) await api.execute(workflowId)
  t.equal((await status()).components.services.status, 'healthy', 'an answer, even a refusal, ends a run of failures')
  await api.execute(workflowId)
  t.match([endOf(await api.execute(workflowId)), shop.visits.length], [/^failed unavailable .*breaker is open/, 4])
  t.hasStrict(await status(), {
    status: 'degraded',
    components: { services: { services: { shop: { status: 'degraded' } } }, ai_service: { status: 'healthy' } },
    alerts: [{ alert: 'breaker_open', subject: 'service/shop' }],
  })
})

t.test('a step waits out the cooldown, and its success clears the alert', async (t) => {
  const hook = world.actor({})
  const webhooks = [{ url: world.url + hook.path, secret: 'whsec_c2VjcmV0', events: ['alert.raised', 'alert.cleared'] }]
  const api = await startService(t, { ...world.settings, webhooks, breaker: { failures: 1, cooldown: 100 } })
  const model = world.actor({ status: 503 }, 'Back.')
  t.equal((await api.run([ask('a', model, 'Hi', { retries: 5 })])).status, 'completed')
  await hook.visited(2)
  t.strictSame(hook.visits.map(({ body }) => `${String(body.type)} ${String(body.subject)}`).toSorted(), [
    'alert.cleared provider/local',
    'alert.raised provider/local',
  ])
})

t.test('many failures raise an alert, which clears when they are past', async (t) => {
  const clock = new ManualClock()
  const api = await startService(t, {}, { clock })
  const failing = await api.addWorkflow([value('a', '{{ inputs.missing }}')])
  for (let count = 0; count < 20; count++) await api.execute(failing)
  const events = api.stream('/events')
  t.match((await events.next()).value, { envelope: { data: { alert: 'failure_rate', message: /^20 of the 20/ } } })
  clock.advance(10 * 60_000)
  const seen = await upTo(events, ({ alert }) => alert === 'failure_rate')
  t.equal(seen.at(-1)?.type, 'alert.cleared')
})
