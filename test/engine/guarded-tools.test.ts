// Fixed arguments and gates between a model and its tools, and what is said of them when a workflow is stored.
import t from 'tap'
import type { Attempt } from '#src/executions/attempt-schema.js'
import type { Execution } from '#src/executions/schema.js'
import { valueAt } from '#src/kernel/json.js'
import { dataOf, type Json, refusalOf } from '../support/api.js'
import { startService } from '../support/service.js'
import { agentOf, refund, type Round, startShop } from '../support/shop.js'
import { ask, endOf, loopOver, requirement, resultsOf, value, YES } from '../support/steps.js'
import { startWorld } from '../support/world.js'

const [world, shop] = [await startWorld(t), await startShop(t)]
const settings = { ...world.settings, mcpServers: shop.mcpServers }
const api = await startService(t, settings)
t.beforeEach(() => void (shop.refunds.length = 0))

const helping = (tools: unknown[], ...rounds: Round[]): Json =>
  ask('a', agentOf(world, ...rounds), 'Help.', {}, { tools })
const atMost50 = (more?: Json): Promise<string> =>
  api.addGate([requirement('custom', { expression: 'json.amount <= 50', message: 'At most 50.' })], more)
const gated = (...gates: unknown[]): Json[] => [{ tool: 'till/refund', gates }]
const attemptsOf = ({ executionId }: Execution): Promise<Attempt[]> => api.list(`/executions/${executionId}/attempts`)

t.test('a fixed argument is hidden, cannot be overridden, and sees the variables of its step', async (t) => {
  const model = agentOf(world, [refund(5, { customer: 'someone else' }), ['till__hours', {}]])
  const tools = [{ tool: 'till', arguments: '{{ mine }}' }]
  const step = ask('', model, 'Help.', {}, { inputs: { mine: { customer: '{{ previous }}-{{ item }}' } } })
  const execution = await api.run([value('shop', 'north'), loopOver('all', ['zoe'], step)], {}, { defaults: { tools } })
  t.strictSame(resultsOf(execution).all, ['refund {"amount":5,"customer":"north-zoe"}\nhours {}'])
  t.strictSame(valueAt(model.visits[0]?.body, ['tools', 0, 'function', 'parameters', 'properties']), {
    amount: { type: 'number' },
  })
  t.match(
    endOf(await api.run([helping([{ tool: 'till', arguments: '{{ mine }}' }])], { mine: 1 })),
    /template_error.*`arguments` must be an object/,
  )
})

t.test("a tool's own entry wins over its server's, guarded or not", async (t) => {
  const stop = await atMost50()
  t.equal(
    (await api.run([helping([{ tool: 'till', gates: [stop] }, 'till/refund'], [refund(900)])])).status,
    'completed',
  )
  t.match(endOf(await api.run([helping([...gated(stop), 'till'], [refund(901)])])), /gate_failed at a: .*At most 50/)
  t.strictSame(shop.refunds, [{ amount: 900 }])
})

t.test('arguments that do not fit the schema reach neither the guard nor the tool', async (t) => {
  const execution = await api.run([
    helping([{ tool: 'till/refund', approval: { when: 'arguments.amount > 50' } }], [refund('900')]),
  ])
  t.match(resultsOf(execution).a, /not made.*\/amount: Must be a number/)
  t.strictSame(shop.refunds, [])
})

t.test('`retry` tells the model, until its retries in the step are used up', async (t) => {
  const gateId = await atMost50({ failureAction: 'retry', retryPolicy: { maxRetries: 2 } })
  const mended = await api.run([helping(gated(gateId), [refund(900), refund(1)], [refund(800)], [refund(40)])])
  t.match(resultsOf(mended).a, /At most 50[^]*"amount":1\b[^]*At most 50[^]*"amount":40/)
  t.match((await attemptsOf(mended))[0]?.toolCalls, [
    { status: 'refused', isError: true, arguments: { amount: 900 }, evaluations: [{ passed: false }] },
    { status: 'made', server: 'till', tool: 'refund' },
    { status: 'refused' },
    { status: 'made', isError: false },
  ])
  const stubborn = await api.run([helping(gated(gateId), [refund(900)], [refund(800)], [refund(700)])])
  t.match(stubborn.error, { kind: 'gate_failed', stepId: 'a', hints: ['At most 50.'] })
  t.strictSame(shop.refunds, [{ amount: 1 }, { amount: 40 }])
})

t.test('`escalate` asks a person, at once or when the retries are used up', async (t) => {
  const atOnce = await atMost50({ failureAction: 'escalate' })
  const atLast = await atMost50({ failureAction: 'retry', retryPolicy: { maxRetries: 1 }, onExhausted: 'escalate' })
  const never = { when: 'false', approvers: ['local'] }
  const first = await api.run([helping([{ tool: 'till/refund', gates: [atOnce], approval: never }], [refund(900)])])
  t.match(first.tasks, [
    { kind: 'approval', hints: ['At most 50.'], approvers: ['local'], evaluations: [{ passed: false }] },
  ])
  const second = await api.run([helping(gated(atLast), [refund(800)], [refund(700)])])
  t.strictSame(shop.refunds, [])
  t.equal((await api.answer(second.tasks[0], YES)).status, 'completed')
  t.strictSame(shop.refunds, [{ amount: 700 }])
})

t.test('`warn` is recorded, and the call is made', async (t) => {
  const gateId = await atMost50({ failureAction: 'warn' })
  const { executionId } = await api.run([helping(gated(gateId), [refund(900)])])
  t.strictSame(shop.refunds, [{ amount: 900 }])
  t.match(await api.until(executionId, 'gate.evaluated'), { stepId: 'a', path: 'a', gateId, passed: false })
  t.match(await api.list(`/gates/${gateId}/evaluations`), [{ executionId, stepId: 'a', passed: false }])
})

t.test(
  "metadata sees the step's variables and the arguments, and an input of that name stays the step's",
  async (t) => {
    const gateId = await api.addGate([requirement('custom', { expression: 'metadata.asked <= metadata.most' })], {
      failureAction: 'retry',
    })
    const metadata = { asked: '{{ arguments.amount }}', most: '{{ most }}' }
    for (const entry of [
      { gates: [gateId], metadata },
      { gates: [{ gateId, metadata }], metadata: {} },
    ]) {
      const step = { ...helping([{ tool: 'till/refund', ...entry }], [refund(8), refund(7)]), when: 'arguments == 1' }
      await api.run([step], { most: 7, arguments: 1 })
    }
    t.strictSame(shop.refunds, [{ amount: 7 }, { amount: 7 }])
  },
)

t.test('a judge and an outside check see the arguments, and one that gives no verdict fails the step', async (t) => {
  const judge = world.actor(({ asked }) =>
    JSON.stringify({ score: asked.includes('13131') ? 0 : 1, reason: 'Unlucky.' }),
  )
  const checker = world.actor({ json: true }, { json: true }, { status: 400 })
  const requirements = [
    requirement('llm_judge', { rubric: 'Lucky?', model: judge.model }),
    requirement('http', { service: 'shop', path: checker.path }),
  ]
  const tools = gated(await api.addGate(requirements, { failureAction: 'retry' }))
  const execution = await api.run([helping(tools, [refund(13_131)], [refund(7)])])
  t.match(resultsOf(execution).a, /Unlucky[^]*"amount":7/)
  t.match(checker.visits[1]?.body, { content: '{"amount":7}' })
  t.match((await attemptsOf(execution))[0]?.calls, [{ isJudge: false }, { isJudge: true, usage: { inputTokens: 14 } }])
  t.match(endOf(await api.run([helping(tools, [refund(8)])])), /bad_request at a: The gate's check failed/)
  t.strictSame(shop.refunds, [{ amount: 7 }])
})

t.test('without gate validation the gates are off, and the approval stays', async (t) => {
  const workflowId = await api.addWorkflow([
    helping([{ tool: 'till/refund', gates: [await atMost50()], approval: true }], [refund(900)]),
  ])
  const { tasks } = await api.execute(workflowId, { executionOptions: { gateValidation: false } })
  t.equal((await api.answer(tasks[0], YES)).status, 'completed')
  t.strictSame(shop.refunds, [{ amount: 900 }])
})

t.test('a fork with the latest revisions runs the step again when its guard has changed', async (t) => {
  const gateId = await atMost50()
  const { executionId } = await api.run([helping(gated(gateId), [refund(5)])])
  const isCopied = async (): Promise<unknown> =>
    (await api.steer(executionId, 'fork', { useLatest: true })).stepResults.a?.copied
  t.equal(await isCopied(), true)
  dataOf(
    await api.send('PUT', `/gates/${gateId}`, {
      definition: { id: gateId, requirements: [requirement('custom', { expression: 'true' })] },
    }),
  )
  t.equal(await isCopied(), undefined)
})

t.test('an entry that is unclear is refused, and says where', async (t) => {
  const cases: [unknown[], RegExp][] = [
    [[{ gates: [] }], /tools\/0 Give either `tool` or `workflowId`/],
    [[{ tool: 'till', workflowId: 'x' }], /tools\/0 Give either/],
    [['till/refund', { tool: 'till/refund', approval: true }], /tools\/1 "till\/refund" is listed twice/],
    [[{ tool: 'till', aproval: true }], /tools\/0\/aproval .*"approval"/],
    [[{ tool: 'till', approval: { when: 'arguments.amount >' } }], /tools\/0\/approval\/when/],
    [[{ tool: 'till', arguments: { a: '{{ steps.nope.result }}' } }], /tools\/0\/arguments\/a .*"nope"/],
  ]
  for (const [tools, refusal] of cases) t.match(refusalOf(await api.tryWorkflow([helping(tools)])), refusal)
})

t.test('an unguarded tool that destroys gets a warning, once its server has been listed', async (t) => {
  const fresh = await startService(t, settings)
  const warningsOf = async (...tools: unknown[]): Promise<string> =>
    (await fresh.tryWorkflow([helping(tools)])).meta.warnings?.join() ?? ''
  t.equal(await warningsOf('till'), '')
  await fresh.list('/tools')
  for (const entry of ['till', 'till/refund', { tool: 'till/refund', arguments: { customer: 'x' } }])
    t.match(await warningsOf(entry), /tools\/0: .*"till\/refund".*destructiveHint/)
  t.equal(await warningsOf('till/hours'), '')
  t.equal(await warningsOf('till', { tool: 'till/refund', approval: true }), '')
  t.equal(
    await warningsOf({ tool: 'till', gates: [await fresh.addGate([requirement('custom', { expression: 'true' })])] }),
    '',
  )
})
