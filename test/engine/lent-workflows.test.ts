// A workflow that a prompt step lends its model as a tool.
import t from 'tap'
import type { Attempt } from '#src/executions/attempt-schema.js'
import { valueAt } from '#src/kernel/json.js'
import { AUTH, withKey } from '../support/access.js'
import { type Json, refusalOf } from '../support/api.js'
import { startService } from '../support/service.js'
import { agentOf, type Round } from '../support/shop.js'
import {
  approve,
  ask,
  call,
  check,
  endOf,
  NO,
  requirement,
  resultsOf,
  says,
  stepOf,
  value,
  YES,
} from '../support/steps.js'
import { type Actor, startWorld } from '../support/world.js'

const world = await startWorld(t)
const api = await startService(t, world.settings)

const lending = (entry: Json, ...rounds: Round[]): Json =>
  ask('a', agentOf(world, ...rounds), 'Help.', {}, { tools: [entry] })
const inputSchema = {
  type: 'object',
  required: ['order', 'customer'],
  properties: { order: { type: 'string' }, customer: { type: 'string' }, count: { type: 'integer', default: 9 } },
}
const echo = (more?: Json): Promise<string> => api.addWorkflow([value('v', 1)], { result: '{{ inputs }}', ...more })

t.test('it is offered by its name and its schema, and each call is a child that stays readable', async (t) => {
  const workflowId = await echo({ inputSchema, tool: { name: 'look_up', description: 'Finds it.' } })
  const model = agentOf(
    world,
    [['look_up', { order: 'A' }]],
    [
      ['look_up', { order: 'B', count: 1 }],
      ['look_up', {}],
    ],
  )
  const execution = await api.run([
    ask('a', model, 'Help.', {}, { tools: [{ workflowId, arguments: { customer: 'zoe' } }] }),
  ])
  t.hasStrict(valueAt(model.visits[0]?.body, ['tools', 0, 'function']), {
    name: 'look_up',
    description: 'Finds it.',
    parameters: { required: ['order'], properties: { customer: undefined } },
  })
  t.match(resultsOf(execution).a, /^{"order":"A","customer":"zoe","count":9}\n{"order":"B".*\n.*not made.*order/)
  const [attempt] = await api.list<Attempt>(`/executions/${execution.executionId}/attempts`)
  const children = await Promise.all(
    (attempt?.toolCalls ?? []).flatMap(({ executionId }) => (executionId ? api.peek(executionId) : [])),
  )
  t.match(children, [
    { workflowId, parentExecutionId: execution.executionId, inputs: { order: 'A' } },
    { status: 'completed', inputs: { order: 'B' } },
  ])
})

t.test('an id that providers would refuse is made a name, and a repair leaves the first child in place', async (t) => {
  const workflowId = await echo({ id: '1.echo' })
  const calling = (n: number) => ({ text: '', toolCalls: [['_1_echo', { n }]] satisfies Round })
  const model = world.actor(calling(1), 'coffee', calling(2), 'tea')
  const { executionId, status } = await api.run([
    ask('a', model, 'Help.', {}, { tools: [{ workflowId }] }),
    check('gate', await api.addGate([says('tea')], { failureAction: 'retry' })),
  ])
  const [first, second] = [await api.peek(`${executionId}.1`), await api.peek(`${executionId}.2`)]
  t.strictSame([status, first.finalResult, second.finalResult], ['completed', { n: 1 }, { n: 2 }])
})

t.test("its failure, a refusal inside it too, is the call's result", async (t) => {
  const broken = await api.addWorkflow([stepOf('fail', 'no', { message: 'Out of stock.' })])
  t.match(
    resultsOf(await api.run([lending({ workflowId: broken }, [[broken, {}]])])).a,
    /failed at its step "no".*Out of stock/,
  )
  const asking = await api.addWorkflow([approve('ok')])
  const { tasks } = await api.run([lending({ workflowId: asking }, [[asking, {}]])])
  t.match(tasks, [{ stepId: 'ok', toolCall: undefined }])
  t.match(resultsOf(await api.answer(tasks[0], { ...NO, comment: 'Not now.' })).a, /rejected.*Not now/)
})

t.test('its guard sees the defaults, and the child starts only when approved', async (t) => {
  const route = world.actor({ json: 'sent' })
  const workflowId = await api.addWorkflow([call('send', route, {}, { body: '{{ inputs }}' })], { inputSchema })
  const gates = [
    await api.addGate([requirement('custom', { expression: 'json.count < 5' })], { failureAction: 'escalate' }),
  ]
  const given = { order: 'A', customer: 'zoe' }
  const { tasks } = await api.run([lending({ workflowId, gates }, [[workflowId, given]])])
  t.strictSame([tasks[0]?.toolCall, route.visits], [{ tool: workflowId, arguments: { ...given, count: 9 } }, []])
  t.match(refusalOf(await api.tryAnswer(tasks[0], { ...YES, arguments: { ...given, order: 'B' } })), /^400 .*gate/)
  const done = await api.answer(tasks[0], { ...YES, arguments: { ...given, count: 2 } })
  t.match(resultsOf(done).a, /sent.*\n\nAn approver changed the arguments of this call to .*"count":2/)
  t.strictSame(
    route.visits.map(({ body }) => body),
    [{ ...given, count: 2 }],
  )
})

t.test("it spends the parent's budget", async (t) => {
  const workflowId = await api.addWorkflow([ask('inner', world.actor('Found.'), 'Look.', {}, { maxTokens: 5000 })])
  const step = ask('a', agentOf(world, [[workflowId, {}]]), 'Help.', {}, { tools: [{ workflowId }], maxTokens: 10 })
  const paused = await api.run([step], {}, { budget: { maxTokens: 1000 } })
  t.equal(paused.pauseReason, 'budget')
  const done = await api.steer(paused.executionId, 'resume', { budget: { maxTokens: 9000 } })
  t.match(done, { status: 'completed', usage: { inputTokens: 21 }, stepResults: { a: { usage: { inputTokens: 21 } } } })
  t.match(endOf(await api.run([step], {}, { budget: { maxTokens: 1000, onExceeded: 'fail' } })), /limit_exceeded at a/)
})

t.test('a workflow that lends itself ends at the limit on depth', async (t) => {
  const execution = await api.run([lending({ workflowId: 'selfish' }, [['selfish', {}]])], {}, { id: 'selfish' })
  t.match(endOf(execution), /limit_exceeded at a: .*workflowDepth/)
})

t.test("a fork keeps a call's idempotency key only for the same request", async (t) => {
  const route = world.actor({ status: 400 })
  const workflowId = await api.addWorkflow([call('pay', route, {}, { body: '{{ inputs }}' })])
  const paying = (n: number) => ({ text: '', toolCalls: [[workflowId, { n }]] satisfies Round })
  const model = world.actor(paying(1), { status: 400 }, paying(1), { status: 400 }, paying(2), 'Done.')
  const { executionId } = await api.run([ask('a', model, 'Pay.', {}, { tools: [{ workflowId }] })])
  await api.steer(executionId, 'fork')
  await api.steer(executionId, 'fork')
  const [first, same, other] = route.visits.map(({ headers }) => headers['idempotency-key'])
  t.strictSame([route.visits.length, same === first, other === first], [3, true, false])
})

async function bookingFlow(...more: Json[]): Promise<{ workflowId: string; book: Actor; dropped: () => unknown[] }> {
  const [book, drop] = [world.actor(({ body }) => ({ json: body })), world.actor({ json: {} })]
  const undo = call('', drop, {}, { body: '{{ result }}' })
  const workflowId = await api.addWorkflow([call('book', book, { undo }, { body: '{{ inputs }}' }), ...more])
  return { workflowId, book, dropped: () => drop.visits.map(({ body }) => body.n) }
}

t.test('when the parent fails, the children of all rounds are undone, and a fork calls them anew', async (t) => {
  const { workflowId, book, dropped } = await bookingFlow()
  const step = lending({ workflowId }, [[workflowId, { n: 1 }]], [[workflowId, { n: 2 }]])
  const failed = await api.run([step, call('pay', world.actor({ status: 400 }, { json: {} }))])
  t.strictSame([failed.status, dropped(), failed.stepResults.a?.undo], ['failed', [2, 1], { status: 'completed' }])
  t.equal((await api.steer(failed.executionId, 'fork')).status, 'completed')
  t.equal(new Set(book.visits.map(({ headers }) => headers['idempotency-key'])).size, 4)
})

t.test('a cancel undoes a child that is still waiting', async (t) => {
  const { workflowId, dropped } = await bookingFlow(approve('ok'))
  const { executionId } = await api.run([lending({ workflowId }, [[workflowId, { n: 1 }]])])
  await api.steer(executionId, 'cancel')
  t.strictSame([(await api.rested(executionId)).status, dropped()], ['cancelled', [1]])
})

t.test('a child that fails undoes itself before the model hears, and a fork keeps the answer', async (t) => {
  const { workflowId, book, dropped } = await bookingFlow(stepOf('fail', 'no'))
  const { executionId } = await api.run([
    lending({ workflowId }, [[workflowId, { n: 1 }]]),
    call('pay', world.actor({ status: 400 }, { json: {} })),
  ])
  const fork = await api.steer(executionId, 'fork')
  t.strictSame([fork.stepResults.a?.copied, book.visits.length, dropped()], [true, 1, [1]])
})

t.test('`finally` may lend nothing that waits for a person, and an escalation there stops', async (t) => {
  const [plain, asking] = [await echo(), await api.addWorkflow([approve('ok')])]
  for (const entry of [{ workflowId: plain, approval: true }, { workflowId: asking }])
    t.match(
      refusalOf(await api.tryWorkflow([value('v', 1)], { finally: [lending(entry)] })),
      /finally\/0 .*waits for a person/,
    )
  const gates = [await api.addGate([says('tea')], { failureAction: 'escalate' })]
  const execution = await api.run(
    [value('v', 1)],
    {},
    { finally: [lending({ workflowId: plain, gates }, [[plain, {}]])] },
  )
  t.match(execution, { status: 'completed', stepResults: { a: { error: { kind: 'gate_failed' } } } })
})

t.test('its steps keep their conversations, as those of any child do', async (t) => {
  const workflowId = await api.addWorkflow([ask('reply', world.actor('Noted.'), 'Hello', {}, { conversation: 'ann' })])
  await api.run([lending({ workflowId }, [[workflowId, {}]])])
  t.match((await api.get(`/workflows/${workflowId}/conversations/ann`)).data, {
    messages: [{ content: 'Hello' }, { content: 'Noted.' }],
  })
})

t.test('a confined editor lends only what is on its list', async (t) => {
  const editor = await withKey(await startService(t, { ...world.settings, auth: AUTH }), {
    role: 'editor',
    workflows: ['mine', 'ours'],
  })
  const tools = [{ workflowId: 'theirs' }]
  t.equal((await editor.tryWorkflow([lending({ workflowId: 'theirs@1' })], { id: 'mine' })).status, 403)
  t.equal((await editor.tryWorkflow([ask('a', world.actor(), 'Hi')], { id: 'mine', defaults: { tools } })).status, 403)
  t.equal((await editor.tryWorkflow([lending({ workflowId: 'ours' })], { id: 'mine' })).status, 201)
})
