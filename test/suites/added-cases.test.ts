// An execution becomes a case, which gives the same ending and makes no call.
import t from 'tap'
import type { Execution } from '#src/executions/schema.js'
import type { SuiteDefinition } from '#src/suites/schema.js'
import { dataOf, type Json, type Reply, refusalOf } from '../support/api.js'
import { startService } from '../support/service.js'
import { agentOf, refund, startShop } from '../support/shop.js'
import { approve, ask, call, child, loopOver, NO, says, stepOf, value, YES } from '../support/steps.js'
import { addSuite, casesOf, runSuite } from '../support/suites.js'
import { startWorld } from '../support/world.js'

const [world, shop] = [await startWorld(t), await startShop(t)]
const api = await startService(t, { ...world.settings, mcpServers: shop.mcpServers })
const LAST = { result: '{{ previous }}' }

const suiteOf = (subject: Json): Promise<string> => addSuite(api, { ...subject, cases: [{ id: 'first' }] })
const add = (suiteId: string, executionId: string, more?: Json): Promise<Reply> =>
  api.post(`/suites/${suiteId}/cases`, { executionId, ...more })
const stored = async (suiteId: string): Promise<SuiteDefinition> =>
  dataOf(await api.get<{ definition: SuiteDefinition }>(`/suites/${suiteId}`)).definition

/** Gives the case that the execution makes, and what running it comes to. */
async function replay({ executionId, workflowId }: Execution): Promise<Json> {
  const suiteId = await suiteOf({ workflowId })
  const { caseId } = dataOf(await add(suiteId, executionId))
  const [ran] = await casesOf(api, await runSuite(api, suiteId), `caseId=${caseId as string}`)
  return { ...(await stored(suiteId)).cases[1], result: ran?.result, reasons: ran?.reasons.join(' ') }
}

t.test('calls, approvals and signals are given again, in a child too', async (t) => {
  const route = world.actor({ json: { left: 7 } })
  const sub = await api.addWorkflow([call('inner', route)], LAST)
  const schema = { type: 'object', properties: { limit: { type: 'number' } } }
  const steps = [
    child('stock', sub),
    stepOf('tool', 'pay', { server: 'till', tool: 'refund', arguments: { amount: 1 } }),
    approve('ok', {}, { schema }),
    stepOf('signal', 'go'),
    value('all', '{{ who }} {{ steps.stock.result.left }} {{ steps.ok.result.data.limit }} {{ previous.word }}'),
  ]
  const { executionId, tasks } = await api.run(steps, { who: 'Ana' }, LAST)
  await api.answer(tasks[0], { ...YES, data: { limit: 3 } })
  await api.post(`/executions/${executionId}/signals/go?wait=5000`, { word: '{{ now }}' })
  const again = await replay(await api.rested(executionId))
  t.hasStrict(again, { inputs: { who: 'Ana' }, result: 'Ana 7 3 {{ now }}', reasons: '' })
  t.strictSame(Object.keys(again.mocks as Json).sort(), ['go', 'ok', 'pay', 'stock/inner'])
  t.strictSame([route.visits.length, shop.refunds.splice(0).length], [1, 1])

  const fork = dataOf(await api.post<Execution>(`/executions/${executionId}/fork?wait=5000`, { fromStep: 'all' }))
  t.hasStrict(await replay(fork), { result: 'Ana 7 3 {{ now }}', reasons: '' }, 'and what a fork has copied')
})

t.test("a loop's items keep their order, and the one that failed fails again", async (t) => {
  const route = world.actor({ json: 'a' }, { status: 400 }, { json: 'c' })
  const ran = await api.run(
    [loopOver('each', [1, 2, 3], call('', route), { maxFailures: 1, concurrency: 1 })],
    {},
    LAST,
  )
  t.hasStrict(await replay(ran), {
    mocks: { each: { results: ['a', null, 'c'], errors: [null, 'bad_request', null] } },
    result: ['a', null, 'c'],
  })
  const waiting = await api.run([loopOver('each', [1, 2], approve(''), { concurrency: 2 })], {}, LAST)
  await api.answer(waiting.tasks[1], { ...YES, comment: 'second' })
  const { result } = await replay(await api.answer(waiting.tasks[0], { ...YES, comment: 'first' }))
  t.hasStrict(result, [{ comment: 'first' }, { comment: 'second' }])
})

t.test('a failure and a rejection are given again', async (t) => {
  const failed = await api.run([call('a', world.actor({ status: 400 }))])
  t.hasStrict(await replay(failed), { mocks: { a: { error: 'bad_request' } } })
  const rejected = await api.answer((await api.run([approve('ok')])).tasks[0], NO)
  t.match(await replay(rejected), { mocks: { ok: { result: NO } }, reasons: /rejected/ })
})

t.test("a model's tool calls, their approvals, corrections and a caller's answers are given again", async (t) => {
  const gates = [await api.addGate([says('never')], { failureAction: 'escalate' })]
  const tools = [{ tool: 'till/refund', approval: true }]
  const steps = [
    ask('agent', agentOf(world, [refund(5)]), 'Help.', {}, { tools }),
    stepOf('prompt', 'asked', { prompt: 'x' }),
    value('note', '{{ previous }}', { gates }),
  ]
  let ran = await api.run(steps, {}, LAST)
  for (const answer of [YES, { result: 'draft' }, { ...YES, result: 'never mind' }])
    ran = await api.answer(ran.tasks[0], answer)
  const again = await replay(ran)
  t.hasStrict(again, { result: 'never mind', reasons: '' })
  t.strictSame(Object.keys(again.mocks as Json), ['agent/approval', 'till/refund', 'asked', 'note/escalation'])
  t.equal(shop.refunds.splice(0).length, 1)
})

t.test('cases that are added at once are all kept, and outlast their execution', async (t) => {
  const { executionId, workflowId } = await api.run([value('a', '{{ n }}')], { n: 1 }, LAST)
  const suiteId = await suiteOf({ workflowId })
  await Promise.all([1, 2, 3].map(async (n) => dataOf(await add(suiteId, executionId, { expect: `result == ${n}` }))))
  await api.send('DELETE', `/executions/${executionId}`)
  t.equal((await stored(suiteId)).cases.length, 4)
  t.equal((await runSuite(api, suiteId)).variants[0]?.passedCases, 1)
  t.match(refusalOf(await add(suiteId, executionId)), /NOT_FOUND/)
})

t.test('the execution must be of what the suite tests', async (t) => {
  const promptId = await api.addPrompt({ template: 'Hi {{ who }}', model: world.actor('Hello').model })
  const ran = dataOf(await api.post<Execution>(`/prompts/${promptId}/execute?wait=5000`, { inputs: { who: 'Ana' } }))
  const suiteId = await suiteOf({ promptId })
  dataOf(await add(suiteId, ran.executionId))
  t.strictSame((await stored(suiteId)).cases[1], { id: ran.executionId, inputs: { who: 'Ana' } })
  const other = await api.run([value('a', 1)])
  t.match(refusalOf(await add(suiteId, other.executionId)), /INVALID_OPERATION.*tests the prompt/)
  t.match(refusalOf(await add(suiteId, ran.executionId, { expect: 'result ==' })), /VALIDATION_FAILED/)
  t.match(refusalOf(await add(suiteId, (await runSuite(api, suiteId)).runId)), /INVALID_OPERATION.*run of a suite/)
})

t.test('a prompt that runs as a stored workflow takes the executions of that workflow', async (t) => {
  const route = world.actor({ json: 'Hello' })
  const workflowId = await api.addWorkflow([call('greet', route), value('a', '{{ previous }} {{ who }}')], LAST)
  const promptId = await api.addPrompt({ template: '{{ who }}', workflowId })
  const ran = dataOf(await api.post<Execution>(`/prompts/${promptId}/execute?wait=5000`, { inputs: { who: 'Ana' } }))
  const suiteId = await suiteOf({ promptId })
  dataOf(await add(suiteId, ran.executionId))
  const [again] = await casesOf(api, await runSuite(api, suiteId), `caseId=${ran.executionId}`)
  t.strictSame([again?.result, again?.passed, route.visits.length], ['Hello Ana', true, 1])
  t.match(refusalOf(await add(suiteId, (await api.run([value('a', 1)])).executionId)), /tests the prompt/)
})
