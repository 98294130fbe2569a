// A suite never acts on the world.
import t from 'tap'
import { STEP_TYPES } from '#src/executions/steps/index.js'
import type { Json } from '../support/api.js'
import { startService } from '../support/service.js'
import { agentOf, refund, startShop } from '../support/shop.js'
import {
  approve,
  ask,
  call,
  check,
  child,
  loopOver,
  NO,
  requirement,
  says,
  stepOf,
  undoneAt,
  value,
  YES,
} from '../support/steps.js'
import { tryCases, verdictsOf } from '../support/suites.js'
import { startWorld } from '../support/world.js'

const [world, shop] = [await startWorld(t), await startShop(t)]
const api = await startService(t, { ...world.settings, mcpServers: shop.mcpServers })
const route = world.actor({ json: { id: 'real' } })
const paying = (id: string, more?: Json): Json =>
  stepOf('tool', id, { server: 'till', tool: 'refund', arguments: { amount: 1 } }, more)
const LAST = { result: '{{ previous }}' }
const outsideCalls = (): number => route.visits.length + shop.refunds.length

t.test('each type of step passes with its mock, and without one makes no call, whatever would excuse it', async (t) => {
  const sub = await api.addWorkflow([call('inner', route)])
  const escalating = await api.addGate([says('never')], { failureAction: 'escalate' })
  const lending = (tools: unknown[], round: [string, Json]): Json =>
    ask('a', agentOf(world, [round]), 'Help.', {}, { tools })
  const ways: [type: string, step: Json, needs: string[]][] = [
    ['http', call('a', route), ['a']],
    ['tool', paying('a'), ['a']],
    ['tool', paying('a'), ['till/refund']],
    ['approval', approve('a'), ['a']],
    ['signal', stepOf('signal', 'a'), ['a']],
    ['workflow', child('a', sub), ['a/inner']],
    ['workflow', child('a', sub), ['a']],
    ['for_each', loopOver('a', [1, 2], call('', route), { maxFailures: 2 }), ['a']],
    ['repeat', stepOf('repeat', 'a', { step: child('', sub), until: 'index == 1', delay: 1e9 }), ['a/inner']],
    ['gate', check('a', escalating, {}, { content: 'x' }), ['a']],
    ['transform', value('a', 'x', { gates: [escalating] }), ['a/escalation']],
    ['prompt', stepOf('prompt', 'a', { prompt: 'x' }), ['a']],
    ['prompt', lending(['till'], refund(1)), ['till/refund']],
    ['prompt', lending([{ tool: 'till', arguments: { customer: 'c' } }], refund(1)), ['till/refund']],
    ['prompt', lending([{ tool: 'till/refund', approval: true }], refund(1)), ['a/approval', 'till/refund']],
    ['prompt', lending([{ workflowId: sub }], [sub, {}]), ['a/inner']],
    ['wait', stepOf('wait', 'a', { duration: 1e9 }), []],
    ['fail', stepOf('fail', 'a'), []],
  ]
  t.strictSame(new Set(ways.map(([type]) => type)), new Set(STEP_TYPES.map(({ type }) => type)))
  for (const [type, step, needs] of ways) {
    const mocking = (keys: string[]): Json => ({ mocks: Object.fromEntries(keys.map((key) => [key, { result: YES }])) })
    const cases = [mocking(needs), ...needs.map((left) => mocking(needs.filter((key) => key !== left)))]
    const [whole, ...lacking] = verdictsOf(await tryCases(api, [{ ...step, onError: 'continue' }], cases))
    t.equal(whole, 'passed', type)
    for (const verdict of lacking) t.match(verdict, /"(a|a\/inner|till\/refund)".* no mock/, type)
  }
  t.strictSame([outsideCalls(), await api.list('/tasks')], [0, []])
})

t.test('undos and `finally` calls are not sent, though their step is live', async (t) => {
  const book = world.actor({ json: { id: 1 } })
  const undoing = { type: 'workflow', config: { workflowId: await api.addWorkflow([call('a', route), paying('b')]) } }
  const steps = [call('a', book, { undo: undoneAt(route) }), value('b', 1, { undo: undoing }), stepOf('fail', 'bad')]
  const suite = { live: ['a', 'b', 'tell', 'till/refund'] }
  const cases = await tryCases(api, steps, [{ status: 'failed' }], suite, {
    finally: [call('tell', route), paying('pay')],
  })
  t.strictSame([verdictsOf(cases), book.visits.length, outsideCalls()], [['passed'], 1, 0])
})

t.test('a case can expect that a step was undone, and an undo that cannot be rendered has failed', async (t) => {
  const steps = [call('book', route, { undo: undoneAt(route) }), call('pay', route)]
  const [booked, refused] = [{ result: { id: 1 } }, { error: 'bad_request' }]
  const cases = [
    { mocks: { book: booked, pay: booked }, expect: 'steps.book.undo == null' },
    { mocks: { book: booked }, status: 'failed', expect: "steps.book.undo.status == 'completed'" },
    { mocks: { book: { result: {} } }, status: 'failed', expect: "steps.book.undo.status == 'failed'" },
    { mocks: { book: refused }, status: 'failed', expect: 'steps.book.undo == null' },
  ]
  const tried = await tryCases(api, steps, cases, { mocks: { pay: refused }, expect: 'steps.pay.undo == null' })
  t.strictSame([verdictsOf(tried), outsideCalls()], [cases.map(() => 'passed'), 0])
})

t.test("models, judges, gates' checks and what is live are called", async (t) => {
  const [checker, judge] = [world.actor({ json: true }), world.actor('{"score": 1, "reason": "Fine."}')]
  const gate = await api.addGate([
    requirement('http', { service: 'shop', path: checker.path }),
    requirement('llm_judge', { rubric: 'Good?', model: judge.model }),
  ])
  const steps = [ask('a', agentOf(world, [refund(7)]), 'Help.', { gates: [gate] }, { tools: ['till'] })]
  const cases = await tryCases(api, steps, [{ expect: 'result contains "7"' }], { live: ['till/refund'] }, LAST)
  t.strictSame(
    [verdictsOf(cases), shop.refunds.splice(0), checker.visits.length, judge.visits.length],
    [['passed'], [{ amount: 7 }], 1, 1],
  )
})

t.test("a check's mock is its service's reply, for a whole gate or for one requirement", async (t) => {
  const checker = world.actor({ json: true })
  const lookUp = { service: 'nowhere', acceptStatus: [404], expression: 'response.status == 200' }
  const gate = await api.addGate(
    [
      says('tea'),
      requirement('http', { service: 'shop', path: checker.path }),
      requirement('http', lookUp, { id: 'known', hint: 'Unknown.' }),
    ],
    { failureAction: 'retry' },
  )
  const [whole, known] = [`a/${gate}`, `a/${gate}/known`]
  const mockings = [
    { [whole]: { result: true } },
    { [whole]: { results: [{ passed: false }, true] }, [known]: { result: {} } },
    { [whole]: { result: { passed: false, hint: 'Too weak.' } } },
    { [whole]: { result: true }, [known]: { result: null, response: { status: 404 } } },
    { [whole]: { result: 'Maybe.' } },
    { [whole]: { error: 'unavailable' } },
    { [known]: { result: {} } },
    { [`${whole}/http`]: { result: true } },
  ]
  const steps = [stepOf('prompt', 'a', { prompt: 'Serve.' }, { gates: [gate] })]
  const cases = mockings.map((mocks) => ({ mocks }))
  t.match(verdictsOf(await tryCases(api, steps, cases, { mocks: { a: { result: 'tea' } } })), [
    /^passed/,
    /^passed/,
    /gate_failed.*Too weak\./,
    /gate_failed.*Unknown\./,
    /validation_error.*The mock "a\/.*" gave no verdict/,
    /unavailable.*The gate's check failed/,
    /^passed/,
    /The service "nowhere" is not configured/,
  ])
  t.equal(checker.visits.length, 1, 'only the check with no mock is made')
})

t.test("a prompt's mock is its model's answer, so the schema and the gates apply", async (t) => {
  const gates = [await api.addGate([says('tea')], { failureAction: 'retry', retryPolicy: { retryDelay: 1e9 } })]
  const responseSchema = { type: 'object', required: ['drink'] }
  const step = stepOf('prompt', 'a', { prompt: 'Serve.', model: 'elsewhere/unknown', responseSchema }, { gates })
  const mocking = (...results: unknown[]): Json => ({ mocks: { a: { results } }, expect: "result.drink == 'tea'" })
  const cases = [mocking('No JSON.', { drink: 'milk' }, 'Here: {"drink": "tea"}'), mocking({ drink: 'milk' })]
  t.match(verdictsOf(await tryCases(api, [step], cases, {}, LAST)), ['passed', /gate_failed/])
})

t.test("a case's mocks lie over the suite's, and give a list in turn, a failure, a status or a ruling", async (t) => {
  const steps = [
    loopOver('each', [1, 2, 3], call('', route)),
    call('last', route, {}, { acceptStatus: [404] }),
    approve('ok'),
  ]
  const mocks = { each: { results: ['a', 'b'] }, last: { result: null }, ok: { result: YES } }
  const cases = [
    {
      expect: [
        "(steps.each.result | join: '') == 'abb'",
        'steps.last.response.status == 200',
        "steps.ok.result.by == 'mock'",
      ],
    },
    { mocks: { last: { result: null, response: { status: 404 } } }, expect: 'steps.last.response.status == 404' },
    { mocks: { last: { error: 'unavailable' } }, status: 'failed', expect: "error.stepId == 'last'" },
    { mocks: { ok: { result: NO } }, status: 'failed', expect: "error.kind == 'rejected'" },
    { mocks: { ok: { result: { decision: 'expired' } } }, status: 'failed', expect: "error.kind == 'expired'" },
    { mocks: { ok: { result: 'yes' } } },
  ]
  const verdicts = verdictsOf(await tryCases(api, steps, cases, { mocks }, { retryPolicy: { retryDelay: 1e9 } }))
  t.match(verdicts, [...Array<string>(5).fill('passed'), /needs a result with the `decision`/])
})

t.test("a mocked model's tool calls go through the guards, for each item, before its answers", async (t) => {
  const tools = [{ tool: 'till/refund', arguments: { customer: 'zoe' }, approval: { when: 'arguments.amount > 50' } }]
  const gates = [await api.addGate([says('tea')], { failureAction: 'retry' })]
  const step = stepOf('prompt', 'a', { prompt: 'Help.', tools }, { gates })
  const calling = (tool: string, ...amounts: unknown[]): Json => ({
    toolCalls: amounts.map((amount) => ({ tool, arguments: { amount } })),
    results: ['Milk.', 'Green tea.'],
  })
  const paid = { 'till/refund': { result: 'Paid.' } }
  const told = ["[0].content == 'Paid.'", "[1].content contains 'rejected'", '[2].isError', '.size == 3']
  const cases = [
    {
      mocks: { a: calling('till/refund', 5, 90, 'all'), ...paid, 'a/approval': { result: NO } },
      expect: ["result == 'Green tea.'", ...told.map((each) => `steps.a.toolResults${each}`)],
    },
    { mocks: { a: calling('till/refund', 5) } },
    { mocks: { a: calling('till/refnud', 5) } },
  ]
  t.match(verdictsOf(await tryCases(api, [step], cases, {}, LAST)), [
    'passed',
    /called "till\/refund", which has no mock/,
    /no tool of the step\. It has "till\/refund"/,
  ])

  const loop = loopOver('each', [1, 2], stepOf('prompt', '', { prompt: 'Help.', tools }))
  const decisions = { results: [NO, { decision: 'neither' }] }
  const [looped] = verdictsOf(
    await tryCases(api, [loop], [{ mocks: { each: calling('till/refund', 90), 'each/approval': decisions } }]),
  )
  t.match(looped, /needs a result with the `decision`/, 'the second item makes the call too')
  const [misplaced] = verdictsOf(await tryCases(api, [call('a', route)], [{ mocks: { a: calling('till/refund', 5) } }]))
  t.match(misplaced, /`toolCalls`, which are for a prompt step/)
  t.equal(outsideCalls(), 0)
})
