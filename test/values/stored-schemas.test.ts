// Users' schemas in the running service: their warnings, what is refused only when new, and patterns without end.
import t from 'tap'
import { dataOf, type Json, type Reply, refusalOf } from '../support/api.js'
import { startService } from '../support/service.js'
import { approve, ask, check, child, endOf, requirement, stepOf, value, YES } from '../support/steps.js'
import { startWorld } from '../support/world.js'

const world = await startWorld(t)
const api = await startService(t, { ...world.settings, limits: { checkMs: 1000 } })

const holding = (field: Json): Json => ({ type: 'object', properties: { a: field } })
const gateOf = (schema: Json): Json[] => [requirement('json_schema', { schema })]

let count = 0
/** Stores a schema with this field in each place that takes one. */
function storeEverywhere(field: Json): Promise<Reply[]> {
  const [id, schema] = [`stored-${++count}`, holding(field)]
  return Promise.all([
    api.tryWorkflow([value('a', 1)], { inputSchema: schema }),
    api.tryWorkflow([ask('a', world.actor(), 'Go.', {}, { responseSchema: schema })]),
    api.tryWorkflow([approve('a', {}, { schema })]),
    api.tryGate(gateOf(schema)),
    api.post('/prompts', { definition: { id, template: 'Go.', responseSchema: schema } }),
    api.post('/templates/schemas', { schema: { id, fields: [{ name: 'a', type: 'string', validation: field }] } }),
  ])
}

t.test('an unknown format is stored with a warning', async (t) => {
  for (const { status, meta } of await storeEverywhere({ format: 'e164' })) {
    t.equal(status, 201)
    t.match(meta.warnings?.join('|'), /^[^|]*\/format: Unknown format "e164", which is not checked[^|]*$/)
  }
  const definition = { id: 'phones', requirements: gateOf({ format: 'e164' }) }
  t.match(dataOf(await api.post('/gates/try', { definition, context: { content: '"x"' } })), { passed: true })
})

const DYNAMIC = { $dynamicRef: '#' }

t.test('a new schema that would be checked wrongly is refused', async (t) => {
  for (const reply of await storeEverywhere({ not: { items: DYNAMIC } }))
    t.match(refusalOf(reply), /^400 .*\/\$dynamicRef `\$dynamicRef` cannot be checked reliably/)
  const definition = { id: 'lists', requirements: gateOf({ contains: true, unevaluatedItems: false }) }
  t.match(
    refusalOf(await api.post('/gates/try', { definition, context: { content: '[]' } })),
    /^400 .*beside `contains`/,
  )
})

t.test('one from a file, or already stored, goes on working until it is changed', async (t) => {
  const definition = {
    id: 'old',
    inputSchema: { properties: { a: { items: DYNAMIC } }, required: ['a'] },
    steps: [value('a', 1)],
  }
  const gate = { id: 'old', requirements: gateOf({ contains: { const: 1 }, unevaluatedItems: { type: 'number' } }) }
  const files = { 'own/workflows/old.json': definition, 'own/gates/old.json': gate }
  const service = await (await startService(t, { definitions: ['own'] }, { files })).restart()

  t.match(
    refusalOf(await service.post('/workflows/old/execute', { inputs: {} })),
    /\/inputs\/a The key "a" is required/,
  )
  t.strictSame(
    [(await service.evaluate('old', [1])).passed, (await service.evaluate('old', [2])).passed],
    [true, false],
  )
  const calling = await service.run([child('c', 'old', { a: [] })])
  t.equal(endOf(calling), 'completed')
  t.match(await service.send('PUT', '/workflows/old', { definition }), {
    status: 200,
    meta: { warnings: [/dynamicRef/] },
  })
  const changed = await service.send('PUT', '/workflows/old', { definition: { ...definition, name: 'New' } })
  t.match(refusalOf(changed), /^400 .*dynamicRef/)
})

t.test('a gate accepts the line ends and accents that its schema names', async (t) => {
  const texts = ['a\r\nb', 'a\rb', 'e\u0301']
  const gateId = await api.addGate(gateOf(holding({ enum: texts })))
  for (const a of texts)
    for (const content of [{ a }, JSON.stringify({ a }).replace('\u0301', String.raw`\u0301`)])
      t.ok((await api.evaluate(gateId, content)).passed)
  t.notOk((await api.evaluate(gateId, { a: 'a b' })).passed)
})

const RUNAWAY = { pattern: '^(?=a)(a+)+$' }
const STUCK = { a: `${'a'.repeat(64)}!` }

t.test('storing a schema runs no pattern on its defaults or examples', async (t) => {
  const replies = await storeEverywhere({ ...RUNAWAY, default: STUCK.a, examples: [STUCK.a], example: STUCK.a })
  t.strictSame(new Set(replies.map(({ status }) => status)), new Set([201]))
})

// The service runs in this process, so a check outside the pool would hang the test.
t.test('a pattern without end is stopped at checkMs, while other requests are served', async (t) => {
  const schema = holding(RUNAWAY)
  const answerer = world.actor(JSON.stringify(STUCK))
  const taking = await api.addWorkflow([value('a', 1)], { inputSchema: schema })
  const filling = await api.addWorkflow([value('a', 1)], { inputSchema: holding({ ...RUNAWAY, default: STUCK.a }) })
  const gateId = await api.addGate(gateOf(schema))
  const fields = [{ name: 'a', type: 'string', validation: RUNAWAY }]
  dataOf(await api.post('/templates/schemas', { schema: { id: 'runaway', fields } }))
  const byId = await api.addGate([requirement('json_schema', { schemaId: 'runaway' })])
  const promptId = await api.addPrompt({ template: 'Go.', model: answerer.model, responseSchema: schema })
  const asCaller = stepOf('prompt', 'a', { model: 'caller', prompt: 'Go.', responseSchema: schema })

  const refusal = (path: string, body: Json): Promise<string> => api.post(path, body).then(refusalOf)
  const ending = (steps: Json[], more?: Json): Promise<string> => api.run(steps, { content: STUCK }, more).then(endOf)
  const answering = async (step: Json, answer: Json): Promise<string> =>
    refusalOf(await api.tryAnswer((await api.run([step])).tasks[0], answer))
  const paths: Record<string, () => Promise<string>> = {
    inputs: () => refusal(`/workflows/${taking}/execute`, { inputs: STUCK }),
    'a default': () => refusal(`/workflows/${filling}/execute`, {}),
    "a child's inputs": () => ending([child('c', taking, STUCK)]),
    "a model's answer": () => ending([ask('a', answerer, 'Go.', {}, { responseSchema: schema })]),
    "a prompt's schema": () => ending([stepOf('prompt', 'a', { promptId })]),
    'an approval': () => answering(approve('a', {}, { schema }), { ...YES, data: STUCK }),
    "a caller's value": () => answering(asCaller, { result: STUCK }),
    "a caller's text": () => answering(asCaller, { result: JSON.stringify(STUCK) }),
    'a gate': () => refusal(`/gates/${gateId}/evaluate`, { context: { content: STUCK } }),
    'a gate step with a schemaId': () => ending([check('g', byId)]),
    'a template response': () => refusal('/templates/runaway/generate', { data: STUCK }),
    'a final result': () => ending([value('a', 1)], { responseSchema: 'runaway', result: STUCK }),
  }
  let unsettled = Object.keys(paths).length
  const stopped = Object.entries(paths).map(async ([name, take]) => {
    const outcome = await take().finally(() => unsettled--)
    t.match(outcome, /^(?:422 PROCESSING_FAILED|failed limit_exceeded) .*limits.checkMs/, name)
  })
  await Promise.race(stopped)
  t.equal((await fetch(`${api.url}/health`)).status, 200)
  t.ok(unsettled > 0, 'others were still running')
  await Promise.all(stopped)
})
