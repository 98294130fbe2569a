import t from 'tap'
import type { RunReport } from '#src/executions/suite-runs/schema.js'
import { signTest, wilsonInterval } from '#src/suites/statistics.js'
import { dataOf, freshId, type Json, refusalOf } from '../support/api.js'
import { startService } from '../support/service.js'
import { ask, requirement, says, value } from '../support/steps.js'
import { addSuite, casesOf, runSuite, tryCases, verdictsOf } from '../support/suites.js'
import { sweepCommits } from '../support/sweep.js'
import { silence, startWorld } from '../support/world.js'

const world = await startWorld(t)
const hook = world.actor({})
const api = await startService(t, {
  ...world.settings,
  webhooks: [{ url: world.url + hook.path, secret: 'whsec_c2VjcmV0' }],
})
const LAST = { result: '{{ previous }}' }
const numbered = (count: number): Json[] => Array.from({ length: count }, (_, n) => ({ inputs: { n } }))
const rounded = (figures: number[], digits = 4): number[] => figures.map((each) => Number(each.toFixed(digits)))

t.test('the interval and the p-value are those of the textbooks', async (t) => {
  // The four examples of Newcombe, "Two-sided confidence intervals for the single proportion", Statistics in Medicine 17 (1998).
  t.strictSame(rounded(wilsonInterval(81, 263)), [0.2553, 0.3662])
  t.strictSame(rounded(wilsonInterval(15, 148)), [0.0624, 0.1605])
  t.strictSame(rounded(wilsonInterval(0, 20)), [0, 0.1611])
  t.strictSame(rounded(wilsonInterval(1, 29)), [0.0061, 0.1718])
  // The upper tails of the binomial distribution at one half: 1/256, 56/1024 and 21700/1048576.
  t.strictSame(rounded([signTest(8, 0), signTest(8, 2), signTest(15, 5), signTest(0, 3)]), [0.0039, 0.0547, 0.0207, 1])
  t.strictSame(rounded([signTest(5000, 5000)], 3), [0.504])
})

t.test('a case says why it fails, and its execution can be opened, but is listed and forked nowhere', async (t) => {
  const inputSchema = { type: 'object', properties: { n: { type: 'number', default: 2 } } }
  const workflowId = await api.addWorkflow([value('a', '{{ n | times: 2 }}')], { ...LAST, inputSchema })
  const cases = [
    { metadata: { twice: 4 }, expect: ['result == metadata.twice', 'inputs.n == 2'] },
    { id: 'wrong', inputs: { n: 3 }, expect: 'result == 7' },
    { expect: 'result > "x"' },
    { inputs: { n: 'two' } },
    { status: 'failed' },
  ]
  const suiteId = await addSuite(api, { workflowId, cases })
  const run = await runSuite(api, suiteId)
  const rows = await casesOf(api, run)
  t.strictSame(
    rows.map(({ caseId }) => caseId),
    ['1', 'wrong', '3', '4', '5'],
  )
  t.match(verdictsOf(rows), [
    'passed',
    'Expected result == 7. The result was: 6',
    /^Could not tell/,
    /inputs do not fit/,
    /was to fail/,
  ])
  t.match(run, {
    passed: false,
    reasons: [/passed 1 of 5 cases/],
    variants: [{ revisions: { workflows: { [workflowId]: 1 } } }],
  })
  t.match(await api.peek(rows[0]?.executionId ?? ''), { workflowId, suiteId, finalResult: 4 })
  for (const id of [run.runId, rows[0]?.executionId]) t.equal((await api.post(`/executions/${id}/fork`)).status, 409)
  for (const path of ['/executions', '/executions?status=completed', `/workflows/${workflowId}/executions`])
    t.match(await api.get(path), { data: { length: 0 }, pagination: { total: 0 } })
  t.equal(dataOf(await api.get(`/workflows/${workflowId}/metrics`)).executions, 0)
  const { executionId } = await api.execute(workflowId)
  t.equal((await hook.visited()).body.executionId, executionId)

  t.strictSame(await api.list(`/suites/${suiteId}/runs`), [run])
  dataOf(await api.send('DELETE', `/executions/${run.runId}`))
  t.strictSame([await api.list(`/suites/${suiteId}/runs`), (await api.get('/executions')).pagination?.total], [[], 1])
})

t.test("variants are compared case by case, and a variant's model is never a judge's", async (t) => {
  const judge = world.actor('{"score": 1, "reason": "Fine."}')
  const failingOn = (...ns: string[]) => world.actor(({ asked }) => (ns.includes(asked) ? 'no' : 'yes'))
  const gates = [await api.addGate([requirement('llm_judge', { rubric: 'Good?', model: judge.model })])]
  const workflowId = await api.addWorkflow([ask('a', failingOn('0'), '{{ n }}', { gates })], LAST)
  const suite = { workflowId, cases: numbered(6), expect: "result == 'yes'", minPassRate: 0.5 }
  const variants = [{ name: 'old' }, { name: 'new', model: failingOn('1', '2').model }]
  const run = await runSuite(api, await addSuite(api, suite), { variants })
  t.match(run, { passed: true, comparisons: [{ name: 'new', regressed: ['2', '3'], fixed: ['1'], pValue: 0.5 }] })
  t.strictSame([run.variants.map(({ usage }) => usage.inputTokens), judge.visits.length], [[84, 84], 12])
  t.equal((await casesOf(api, run, 'variant=new&passed=false')).length, 2)
  t.match(await runSuite(api, await addSuite(api, { ...suite, maxRegressions: 1 }), { variants }), {
    passed: false,
    reasons: [/maxRegressions/],
  })
})

t.test('with `repeat` a case must pass each time, and a repaired one is no first try', async (t) => {
  const gates = [await api.addGate([says('tea')], { failureAction: 'retry' })]
  let flips = 0
  const model = world.actor(({ messages: [first, ...rest] }) =>
    first?.content === '0' ? `tea ${flips++}` : first?.content === '1' && rest.length === 0 ? 'milk' : 'tea',
  )
  const workflowId = await api.addWorkflow([ask('a', model, '{{ n }}', { gates })], LAST)
  const suiteId = await addSuite(api, { workflowId, cases: numbered(4), expect: "result != 'tea 1'" })
  const run = await runSuite(api, suiteId, { repeat: 3 })
  t.match(run.variants, [{ cases: 4, passedCases: 3, firstTryRate: 0.5 }])
  t.match(await casesOf(api, run, 'passed=false'), [{ caseId: '1', result: 'tea 1' }])
})

t.test("the suite's gates judge each result with its metadata, which is no template", async (t) => {
  const gates = [
    await api.addGate([requirement('custom', { expression: 'content == metadata.want' }, { hint: 'Say it.' })]),
  ]
  const cases = ['{{ x }}', 'other'].map((text) => ({ inputs: { text }, metadata: { want: '{{ x }}' } }))
  t.match(verdictsOf(await tryCases(api, [value('a', '{{ text }}')], cases, { gates }, LAST)), [
    'passed',
    /failed.*Say it/,
  ])
})

t.test("a prompt's suite sees its answer, and a gate's counts its wrong verdicts", async (t) => {
  const promptId = await api.addPrompt({
    template: '{{ word }}!',
    model: world.actor().model,
    arguments: [{ name: 'word', default: 'Hi' }],
  })
  t.ok((await runSuite(api, await addSuite(api, { promptId, cases: [{ expect: "result == 'Hi!'" }] }))).passed)
  const gateId = await api.addGate([says('tea')], { failureAction: 'escalate' })
  const cases = [
    ['tea', true],
    ['milk', false],
    ['tea', false],
    ['chai', true],
    ['cha', true],
  ].map(([content, passes]) => ({ content, passes }))
  const run = await runSuite(api, await addSuite(api, { gateId, cases }))
  t.match(run.variants, [{ passedCases: 2, falsePasses: 1, falseFailures: 2 }])
  t.match(await casesOf(api, run, 'caseId=3'), [
    { reasons: [/passed, with a score/], result: { passed: true }, executionId: null },
  ])
  t.equal((await api.list(`/gates/${gateId}/evaluations`)).length, 0)
})

t.test('a run lists its cases as they end, can be cancelled, and fails past its budget', async (t) => {
  const model = world.actor(({ asked }) => (asked === '0' ? 'yes' : silence()))
  const suiteId = await addSuite(api, {
    workflowId: await api.addWorkflow([ask('a', model, '{{ n }}')]),
    cases: numbered(2),
  })
  const run = dataOf(await api.post<RunReport>(`/suites/${suiteId}/run`, {}))
  await api.until(run.runId, 'step.completed')
  t.match(await casesOf(api, run), { length: 1, 0: { passed: true } })
  t.match(dataOf(await api.post(`/suite-runs/${run.runId}/cancel`)), {
    status: 'cancelled',
    passed: false,
    variants: [{ endedCases: 1 }],
  })
  t.match(await runSuite(api, suiteId, { budget: { maxTokens: 5 } }), {
    status: 'failed',
    passed: false,
    error: { kind: 'limit_exceeded' },
  })
})

t.test('what cannot work is refused, and a stray mock is warned of', async (t) => {
  const workflowId = await api.addWorkflow([value('first', 1)])
  const storing = (definition: Json) =>
    api.post('/suites', { definition: { id: freshId('suite'), cases: [{}], ...definition } })
  const refusals: [Json, RegExp][] = [
    [{}, /Give one of `workflowId`/],
    [{ workflowId, cases: [{ id: '2' }, {}] }, /cases.1 .*known as "2" too/],
    [{ workflowId, cases: [{ expect: ['result ==='] }] }, /cases.0.expect.0/],
    [{ workflowId, mocks: { first: {} } }, /mocks.first Give one of/],
    [{ gateId: 'valid-json', cases: [{ content: '' }] }, /needs "passes"/],
  ]
  for (const [definition, refusal] of refusals) t.match(refusalOf(await storing(definition)), refusal)
  t.match((await storing({ workflowId, mocks: { frist: { result: 1 } } })).meta.warnings, [/Did you mean "first"/])
  const running = async (suite: Json, request: Json) =>
    refusalOf(await api.post(`/suites/${await addSuite(api, { cases: numbered(101), ...suite })}/run`, request))
  t.match(await running({ workflowId: 'nowhere' }, {}), /^400 .*"nowhere" is not registered/)
  t.match(await running({ workflowId, gates: ['nowhere'] }, {}), /^400 .*"nowhere" is not registered/)
  t.match(await running({ workflowId }, { repeat: 100 }), /repeat .*limits.loopItems/)
  t.match(await running({ workflowId }, { variants: [{ name: 'a' }, { name: 'a' }] }), /variants.1.name/)
  t.match(await running({ workflowId }, { variants: [{ name: 'a', model: 'no/such' }] }), /variants.0.model/)
})

t.test('a run outlives a crash at any commit', (t) =>
  sweepCommits(t, { settings: world.settings, fewest: 2 }, async (service) => {
    const steps = [value('a', 1), ask('b', world.actor(), '{{ previous }}'), value('c', 1)]
    const workflowId = await service.addWorkflow(steps, { result: '{{ steps.b.result }}{{ previous }}' })
    const mocks = { a: { results: ['x', 'again'] }, c: { results: ['y', 'again'] } }
    const suiteId = await addSuite(service, { workflowId, mocks, cases: [{ expect: "result == 'xy'" }] })
    const drive = () => service.post(`/suites/${suiteId}/run?wait=30000`, {}, { 'idempotency-key': 'once' })
    return {
      drive,
      check: async () =>
        void t.match(await service.list(`/suites/${suiteId}/runs`), { length: 1, 0: { passed: true } }),
    }
  }),
)
