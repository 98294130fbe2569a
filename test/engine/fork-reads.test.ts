// What a fork does with steps that read `execution.id`, or an input that a default filled in.
import t from 'tap'
import type { Execution } from '#src/executions/schema.js'
import { dataOf, type Json } from '../support/api.js'
import { forkWith, keysBy, refusingOnce } from '../support/forks.js'
import { startService } from '../support/service.js'
import { ask, call, child, loopOver, resultsOf, value } from '../support/steps.js'
import { startWorld } from '../support/world.js'

const world = await startWorld(t)
const api = await startService(t, world.settings)
const ID = '{{ execution.id }}'
const fork = ({ executionId }: Execution): Promise<Execution> => api.steer(executionId, 'fork')
const rerunIn = ({ stepResults }: Execution): string[] =>
  Object.keys(stepResults).filter((id) => !stepResults[id]?.copied)
const schemaOf = (properties: Json, more?: Json): Json => ({ type: 'object', properties, ...more })

t.test('free steps that read `execution.id` run again, and a completed call is copied with a warning', async (t) => {
  const route = world.actor({ json: {} })
  const [echo, own] = await Promise.all(
    ['{{ given }}', ID].map((template) => api.addWorkflow([value('a', template)], { result: '{{ previous }}' })),
  )
  const source = await api.run([
    value('other', 1),
    value('direct', ID),
    value('through', 'for {{ previous }}'),
    call('tell', route, {}, { body: { to: '{{ previous }}' } }),
    loopOver('loop', ['{{ steps.direct.result }}'], value('', '{{ item }}')),
    child('given', echo ?? '', { given: ID }),
    child('own', own ?? ''),
  ])
  const send = () =>
    api.post<Execution>(`/executions/${source.executionId}/fork?wait=9000`, {}, { 'idempotency-key': 'once' })
  const reply = await send()
  t.match(reply.meta.warnings, [/^What the step "tell" completed is copied, and holds the `execution.id`/])
  t.equal(reply.meta.warnings?.length, 1)
  t.strictSame((await send()).meta.warnings, reply.meta.warnings, 'a repeat of the request is warned too')
  for (const each of [dataOf(reply), await fork(dataOf(reply))]) {
    const id = each.executionId
    const expected = { direct: id, through: `for ${id}`, loop: [id], given: id, own: `${id}.2` }
    t.strictSame(resultsOf(each), { other: 1, tell: {}, ...expected })
    t.strictSame(rerunIn(each), Object.keys(expected))
  }
  t.equal(route.visits.length, 1)
})

t.test(
  "no completed call is repeated for an id that reaches it through a child's inputs or a loop's list",
  async (t) => {
    const [told, flaky] = [world.actor({ json: {} }), world.actor({ status: 400 }, { status: 400 }, { json: {} })]
    const body = { body: { to: '{{ to }}' } }
    const inner = await api.addWorkflow([call('tell', told, {}, body), call('flaky', flaky, {}, body)])
    const last = await fork(await fork(await api.run([value('id', ID), child('sub', inner, { to: '{{ previous }}' })])))
    t.strictSame([last.status, told.visits.length, flaky.visits[2]?.body], ['completed', 1, { to: last.executionId }])

    const pay = world.actor(refusingOnce('bob'))
    const list = ['alice', 'bob'].map((to) => ({ to, reference: ID }))
    const step = call('', pay, {}, { body: '{{ item }}' })
    const source = await api.run([value('list', list), loopOver('pay', '{{ previous }}', step, { concurrency: 1 })])
    const reply = await api.post<Execution>(`/executions/${source.executionId}/fork?wait=9000`)
    t.strictSame([reply.data.status, keysBy(pay)], ['completed', ['alice 0', 'bob 1', 'bob 1']])
    t.match(reply.meta.warnings, [/"pay"/])
  },
)

t.test('only the steps that read a changed default run again', async (t) => {
  const model = world.actor()
  const steps = [
    value('first', '{{ previous }}'),
    value('bare', '{{ tone }}'),
    value('named', '{{ inputs.tone }}'),
    value('nested', '{{ style.colour }}'),
    value('whole', '{{ style }}'),
    value('all', '{{ inputs }}'),
    value('sibling', '{{ style.width }} {{ inputs.style.width }}'),
    value('given', '{{ size }}'),
    loopOver('item', ['x'], value('', '{{ tone }}'), { as: 'tone' }),
    ask('own', model, '{{ tone }}', { output: 'tone' }, { inputs: { tone: 'fixed' } }),
    value('output', '{{ tone }}'),
  ]
  const inputSchema = (word: string): Json =>
    schemaOf({
      content: { default: word },
      tone: { default: word },
      size: { default: word },
      style: schemaOf({ colour: { default: word }, width: { default: 3 } }),
    })
  const source = await api.run(steps, { size: 'mine', style: {} }, { inputSchema: inputSchema('old') })
  const latest = await forkWith(api, await fork(source), { steps, inputSchema: inputSchema('new') })
  t.strictSame(latest.inputs, { content: 'new', tone: 'new', size: 'mine', style: { colour: 'new', width: 3 } })
  t.strictSame(rerunIn(latest), ['first', 'bare', 'named', 'nested', 'whole', 'all'])
  t.strictSame((await fork(source)).inputs, source.inputs, 'without `useLatest` they stay')
})

t.test('an input whose default is removed keeps its value, unless the workflow now refuses it', async (t) => {
  const steps = [value('a', '{{ inputs }}')]
  const style = (properties: Json, more?: Json): Json => schemaOf({ style: schemaOf(properties, more) })
  let execution = await api.run(steps, {}, { inputSchema: style({}, { default: { a: 1 } }) })
  const history: [Json, Json][] = [
    [style({ b: { default: 1 } }), { style: { a: 1, b: 1 } }],
    [style({ b: { default: 2 } }), { style: { a: 1, b: 2 } }],
    [style({}), { style: { a: 1, b: 2 } }],
    [style({}, { default: { c: 1 } }), { style: { c: 1 } }],
    [style({}, { default: { c: 2 } }), { style: { c: 2 } }],
    [schemaOf({}, { additionalProperties: false }), {}],
  ]
  for (const [inputSchema, inputs] of history) {
    execution = await forkWith(api, execution, { steps, inputSchema })
    t.strictSame([execution.inputs, execution.finalResult], [inputs, { a: inputs }])
  }
})

t.test('inputs with the names of likely future built-in variables can be read', async (t) => {
  const names = ['outcome', 'conversation', 'trigger', 'arguments', 'now']
  const text = names.map((name) => `{{ ${name} }}`).join(' ')
  const inputs = Object.fromEntries(names.map((name) => [name, name]))
  const steps = [ask('ask', world.actor(), text, { when: "now == 'now'" }), loopOver('each', [1], value('', text))]
  t.strictSame(resultsOf(await api.run(steps, inputs)), { ask: names.join(' '), each: [names.join(' ')] })
})
