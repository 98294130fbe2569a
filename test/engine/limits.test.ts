import t from 'tap'
import { dataOf, refusalOf } from '../support/api.js'
import { startProcess } from '../support/process.js'
import { approve, check, child, loopOver, endOf, requirement, resultsOf, stepOf, value } from '../support/steps.js'

const limits = {
  loopItems: 50,
  stepRuns: 200,
  resultBytes: 10_000,
  executionBytes: 50_000,
  renderMs: 300,
  checkMs: 1500,
}
// Processes of their own, since each thread that a limit ends is replaced, and here a new one would load tap's compiler.
const [small, large] = await Promise.all([startProcess(t, { limits }), startProcess(t)])

t.test('each limit ends an execution as limit_exceeded, by name', async (t) => {
  const text = 'x'.repeat(4000)
  const endless = (template: unknown) =>
    stepOf(
      'repeat',
      'r',
      { step: value('', template, { onError: 'continue' }), until: 'false', maxIterations: 1e9 },
      { onError: 'continue' },
    )
  const cases = {
    loopItems: [loopOver('a', '{{ (1..51) }}', value('', 1))],
    stepRuns: [endless(1)],
    executionBytes: [endless('{{ text }}')],
    resultBytes: [loopOver('a', [1, 2, 3], value('', '{{ text }}')), value('b', '{{ previous }}')],
    renderMs: [value('a', '{% assign n = (1..9000) %}{% for a in n %}{% for b in n %}{% endfor %}{% endfor %}')],
    jsonDepth: [stepOf('repeat', 'r', { step: value('', ['{{ last }}']), until: 'false', maxIterations: 99 })],
  }
  for (const [limit, steps] of Object.entries(cases))
    t.match(endOf(await small.run(steps, { text })), new RegExp(`^failed limit_exceeded .*limits.${limit}`), limit)
  for (const template of ['{{ text }}{{ text }}{{ text }}', '{{ (1..999999999) | join }}'])
    t.match(endOf(await small.run([value('a', template)], { text })), /limits.resultBytes/)
  t.match(
    endOf(await small.run([child('again', 'itself', {}, { onError: 'continue' })], {}, { id: 'itself' })),
    /^failed limit_exceeded at again: .*limits.workflowDepth/,
  )
  t.equal((await small.run([value('a', 1)])).status, 'completed')
})

t.test('a check that runs too long is stopped, while other requests are served', async (t) => {
  const slow = {
    $defs: {
      level: {
        type: 'array',
        anyOf: [{ items: { $ref: '#/$defs/level' } }, { items: { $ref: '#/$defs/level' } }].map((each) => ({
          ...each,
          not: each,
        })),
      },
    },
    $ref: '#/$defs/level',
  }
  const gateId = await small.addGate([requirement('json_schema', { schema: slow })])
  const content = `${'['.repeat(50)}${']'.repeat(50)}`
  const order: string[] = []
  const judging = small.post(`/gates/${gateId}/evaluate`, { context: { content } }).finally(() => order.push('gate'))
  const checking = small.run([check('g', gateId)], { content })
  await small.run([value('a', 1)]).finally(() => order.push('other'))
  t.match(refusalOf(await judging), /^422 PROCESSING_FAILED .*limits.checkMs/)
  t.strictSame(order, ['other', 'gate'])
  t.match(endOf(await checking), /^failed limit_exceeded .*limits.checkMs/)
})

t.test('the largest loop and the longest chain run to their ends', async (t) => {
  const loop = await large.run(
    [
      loopOver('a', '{{ (1..10000) }}', value('', '{{ item | times: 2 }}')),
      loopOver('b', '{{ previous }}', value('', '{{ steps.a.result[index] }}')),
    ],
    {},
    { result: '{{ previous.last }}' },
  )
  t.equal(loop.finalResult, 20_000)
  const chain = Array.from({ length: 5000 }, (_, index) => value(`s${index}`, '{{ previous | plus: 1 }}'))
  t.strictSame((await large.run(chain, { content: 0 })).finalResult, { s4999: 5000 })
  const skipped = chain.map((step, index) =>
    index === 0 ? { ...step, when: 'false' } : { ...step, dependencies: [`s${index - 1}`] },
  )
  t.hasStrict(await large.run(skipped), { status: 'completed', finalResult: {} })
})

t.test('past 8 MiB of results in a reply, the largest give way to a URL', async (t) => {
  const text = 'x'.repeat(3_000_000)
  const execution = await large.run(
    [value('big', '{{ text }}{{ text }}'), value('less', '{{ text }}'), value('tiny', 1)],
    { text },
  )
  t.strictSame(
    [resultsOf(execution).big, resultsOf(execution).less === text, execution.finalResult],
    [null, true, { tiny: 1 }],
  )
  const { result } = dataOf(await large.get(execution.stepResults.big?.resultUrl?.slice(large.url.length) ?? ''))
  t.ok(result === text + text)

  const { tasks } = await large.run([loopOver('all', [1, 2, 3], approve('', {}, { message: '{{ text }}' }))], { text })
  t.strictSame(
    tasks.map(({ abridged, message }) => abridged ?? message?.length),
    [text.length, text.length, true],
  )
})
