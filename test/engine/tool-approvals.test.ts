// A person approves a model's tool call, and one approval sends it once.
import t from 'tap'
import type { Attempt } from '#src/executions/attempt-schema.js'
import type { Execution } from '#src/executions/schema.js'
import { AUTH, holding, withKey } from '../support/access.js'
import { dataOf, type Json, refusalOf } from '../support/api.js'
import { ManualClock } from '../support/clock.js'
import { startService } from '../support/service.js'
import { agentOf, refund, type Round, startShop } from '../support/shop.js'
import { ask, loopOver, NO, requirement, resultsOf, YES } from '../support/steps.js'
import { gateway, silence, startWorld } from '../support/world.js'
import { overHttp, use } from '../mcp/clients.js'

const [world, shop] = [await startWorld(t), await startShop(t)]
const settings = { ...world.settings, mcpServers: shop.mcpServers }
const api = await startService(t, settings)
t.beforeEach(() => void Object.assign(shop, { refunds: [], onRefund: () => {} }))

function helping(guard: Json, round: Round, config?: Json): Json {
  const tools = ['till', { tool: 'till/refund', approval: true, ...guard }]
  return ask('a', agentOf(world, round), 'Help.', {}, { tools, ...config })
}
const callsOf = async ({ executionId }: Execution): Promise<unknown> =>
  (await api.list<Attempt>(`/executions/${executionId}/attempts`))[0]?.toolCalls

t.test("the round's other calls are made while one waits, and the answers keep their order", async (t) => {
  const approval = { when: 'arguments.amount > 50', message: 'Refund {{ arguments.amount }} to {{ who }}?' }
  const waiting = await api.run([helping({ approval }, [refund(60), refund(5), ['till__hours', {}]])], { who: 'Zoe' })
  const [task] = waiting.tasks
  t.match(waiting, { status: 'waiting', stepResults: { a: { status: 'waiting' } }, tasks: { length: 1 } })
  t.hasStrict(task, { kind: 'approval', stepId: 'a', path: 'a', index: undefined, message: 'Refund 60 to Zoe?' })
  t.strictSame([task?.toolCall, shop.refunds], [{ tool: 'till/refund', arguments: { amount: 60 } }, [{ amount: 5 }]])
  t.strictSame(await api.list(`/tasks?executionId=${waiting.executionId}`), [task])
  t.match(await api.until(waiting.executionId, 'task.created'), { path: 'a', taskId: task?.taskId })
  t.match(await callsOf(waiting), [{ status: 'waiting' }, { status: 'made' }, { tool: 'hours' }])

  await api.restart()
  const done = await api.answer(task, { ...YES, comment: 'Fine.' })
  t.equal(resultsOf(done).a, 'refund {"amount":60}\nrefund {"amount":5}\nhours {}')
  t.match(await callsOf(done), [{ status: 'made', review: { decision: 'approve', comment: 'Fine.' } }])
  t.equal(shop.refunds.length, 2)
})

t.test('a rejection or an expiry is told to the model, and the wait is outside the timeout', async (t) => {
  const clock = new ManualClock()
  const timed = await startService(t, settings, { clock })
  const step = helping({ approval: { expiresIn: 7_200_000 } }, [refund(1), refund(2), refund(3)], { timeout: 5000 })
  const { executionId, tasks } = await timed.run([step])
  const taskFor = (amount: number) => tasks.find(({ toolCall }) => toolCall?.arguments.amount === amount)
  clock.advance(3_600_000)
  await timed.answer(taskFor(1), { ...NO, comment: 'Too much.' })
  await timed.answer(taskFor(2), YES)
  clock.advance(3_600_000)
  await timed.until(executionId, 'execution.completed')
  t.match(
    resultsOf(await timed.peek(executionId)).a,
    /^The call was not made.*rejected by .*Too much\.\nrefund.*\n.*expired/,
  )
  t.strictSame(shop.refunds, [{ amount: 2 }])
})

t.test('a condition that cannot be evaluated fails the step, and lets no call through', async (t) => {
  const run = (when: string): Promise<Execution> => api.run([helping({ approval: { when } }, [refund(1)])])
  t.strictSame([(await run('arguments.fee > 5')).error?.kind, shop.refunds], ['template_error', []])
  t.equal((await run('(arguments.fee | default: 0) > 5')).status, 'completed')
})

t.test('other arguments must fit the schema, keep the fixed ones and pass the gates', async (t) => {
  const rule = (expression: string, more?: Json): Promise<string> =>
    api.addGate([requirement('custom', { expression })], more)
  const gates = [
    { gateId: await rule('metadata.asked <= 100'), metadata: { asked: '{{ arguments.amount }}' } },
    await rule('json.amount > 30', { failureAction: 'warn' }),
  ]
  const [task] = (await api.run([helping({ gates, arguments: { customer: 'zoe' } }, [refund(90)])])).tasks
  t.match(task, { fixedArguments: ['customer'], argumentsSchema: { required: ['amount'] }, hints: undefined })
  const refusals: [Json, RegExp][] = [
    [{ ...YES, arguments: { amount: 'ten' } }, /^400 .*\/arguments\/amount Must be a number/],
    [{ ...YES, arguments: {} }, /^400 .*amount/],
    [{ ...YES, arguments: { amount: 10, customer: 'max' } }, /^400 .*\/arguments\/customer The workflow fixes/],
    [{ ...YES, arguments: { amount: 101 } }, /^400 .*\/arguments The gate .* failed/],
    [{ ...NO, arguments: { amount: 10 } }, /^400 .*go with the decision "approve"/],
    [{ ...YES, data: {} }, /^400 .*\/data/],
  ]
  for (const [answer, refusal] of refusals) t.match(refusalOf(await api.tryAnswer(task, answer)), refusal)
  const done = await api.answer(task, { ...YES, arguments: { amount: 20 } })
  const made = { amount: 20, customer: 'zoe' }
  const result = `refund ${JSON.stringify(made)}`
  t.strictSame(shop.refunds, [made])
  t.equal(resultsOf(done).a, `${result}\n\nAn approver changed the arguments of this call to {"amount":20}.`)
  t.hasStrict(await callsOf(done), [{ result }])
  t.match(await callsOf(done), [
    { arguments: made, proposedArguments: { amount: 90 }, evaluations: { length: 4, 3: { passed: false } } },
  ])
  t.match(dataOf(await api.get(`/tasks/${task?.taskId}/details`)), {
    task: { toolCall: { arguments: { amount: 90 } } },
    closing: { answer: { arguments: made } },
  })
})

t.test('a call that a crash cut off is sent again only after a new approval', async (t) => {
  const arrived = gateway()
  shop.onRefund = () => (arrived.open(), silence())
  const { executionId, tasks } = await api.run([helping({}, [refund(60)])])
  dataOf(await api.post(`/tasks/${tasks[0]?.taskId}/complete`, { ...YES, arguments: { amount: 55 } }))
  await arrived.opened
  await api.restart()
  const [again] = (await api.rested(executionId)).tasks
  t.match(again, { mayHaveBeenMade: true, message: /may have been made/, toolCall: { arguments: { amount: 55 } } })
  t.equal(shop.refunds.length, 1)
  shop.onRefund = () => {}
  t.match(resultsOf(await api.answer(again, YES)).a, /^refund {"amount":55}\n\nAn approver changed .*55/)
  t.equal(shop.refunds.length, 2)
})

for (const [name, onRefund] of [
  ['a timeout', silence],
  ['a 502', () => 502],
] as const) {
  t.test(`after ${name} the approval opens again, and a rejection then says that it may have been made`, async (t) => {
    shop.onRefund = onRefund
    const { tasks } = await api.run([helping({}, [refund(60)], { timeout: 700 })])
    const [again] = (await api.answer(tasks[0], YES)).tasks
    t.equal(again?.mayHaveBeenMade, true)
    const done = await api.answer(again, NO)
    t.match(
      [resultsOf(done).a, await callsOf(done)],
      [/may have been made/, [{ status: 'rejected', mayHaveBeenMade: true }]],
    )
    t.equal(shop.refunds.length, 1)
  })
}

t.test("in a loop each item's call has its own task, and cancelling closes them", async (t) => {
  const { id: _id, ...step } = helping({ approval: { message: 'For {{ item }}?' } }, [refund(1)])
  const { executionId, tasks } = await api.run([loopOver('all', ['x', 'y'], step, { concurrency: 2 })])
  t.strictSame(tasks.map(({ path, index, message }) => `${path} ${index} ${message}`).sort(), [
    'all/0 0 For x?',
    'all/1 1 For y?',
  ])
  await api.steer(executionId, 'cancel')
  t.strictSame([(await api.tryAnswer(tasks[0], YES)).status, shop.refunds], [409, []])
})

t.test('only a named approver answers, and never a model over MCP', async (t) => {
  const guarded = await startService(t, { ...settings, auth: AUTH })
  const step = helping({ approval: { approvers: ['ana'] } }, [refund(60)])
  const [task] = (await holding(guarded).run([step])).tasks
  for (const grant of [
    { name: 'ana', role: 'runner' },
    { name: 'bob', role: 'approver' },
  ])
    t.equal((await (await withKey(guarded, grant)).tryAnswer(task, YES)).status, 403)
  const ana = await withKey(guarded, { name: 'ana', role: 'approver' })
  t.equal((await ana.answer(task, YES)).status, 'completed')

  const client = await overHttp(t, api.url)
  const { executionId, tasks } = await api.run([helping({}, [refund(61)])])
  t.match(
    JSON.stringify((await use(client, 'get_execution', { executionId })).content.at(-1)),
    /approve a call of till\/refund with .*61/,
  )
  t.equal(
    (await use(client, 'complete_task', { taskId: tasks[0]?.taskId, ...YES })).structuredContent.error?.code,
    'FORBIDDEN',
  )
  t.strictSame(shop.refunds, [{ amount: 60 }])
})
