// The requirements `http` and `tool`: the user's own code as a judge.
import t from 'tap'
import type { Evaluation } from '#src/gates/schema.js'
import { overHttp, use } from '../mcp/clients.js'
import { dataOf, type Json, refusalOf, type Reply } from '../support/api.js'
import { startProcess } from '../support/process.js'
import { startService } from '../support/service.js'
import { ask, check, endOf, requirement, resultsOf, says, value } from '../support/steps.js'
import { nodeServer } from '../support/tools.js'
import { type Actor, type Cue, silence, startWorld } from '../support/world.js'

const world = await startWorld(t)
const mcpServers = { echo: nodeServer('test/support/echo-tools.mjs', 'stdio') }
const api = await startService(t, { ...world.settings, mcpServers, mcp: { tools: ['try_gate', 'register_gate'] } })

const asks = (route: Actor, criteria?: Json, more?: Json): Json =>
  requirement('http', { service: 'shop', path: route.path, ...criteria }, more)
const tryOne = (one: Json, content: unknown, metadata?: Json): Promise<Reply<Evaluation>> =>
  api.post('/gates/try', { definition: { id: 'g', requirements: [one] }, context: { content, metadata } })
/** "passed", the hints, or the refusal. */
async function said(...given: Parameters<typeof tryOne>): Promise<string> {
  const reply = await tryOne(...given)
  if (reply.error) return refusalOf(reply)
  return reply.data.passed ? 'passed' : reply.data.hints.join()
}

t.test('the reply is the verdict', async (t) => {
  const route = world.actor({ json: { passed: false, score: 0.4, hint: 'Add up.', details: { sum: 3 }, extra: 1 } })
  const { requirements, hints } = dataOf(await tryOne(asks(route), { total: 2 }, { n: 1 }))
  t.hasStrict(
    [requirements, hints],
    [[{ passed: false, score: 0.4, required: true, details: { sum: 3 } }], ['Add up.']],
  )
  t.hasStrict(route.visits, [
    { method: 'POST', body: { content: '{"total":2}', json: { total: 2 }, metadata: { n: 1 } } },
  ])
  t.equal(await said(asks(route, {}, { hint: 'Not {{ json.total }}.' }), { total: 2 }), 'Not 2.')
  t.equal(await said(asks(world.actor({ json: false })), 'x'), 'The service "shop" turned the content down.')
  for (const cue of [{ json: true }, { wire: 'true\n' }, { json: { passed: true, hint: null } }])
    t.equal(await said(asks(world.actor(cue)), 'x'), 'passed')
  const results = [
    { content: [{ type: 'text', text: '{"passed":true}' }] },
    { content: [], structuredContent: { result: true } },
  ]
  const tool = requirement('tool', { server: 'echo', tool: 'echo', arguments: { result: '{{ content }}' } })
  for (const result of results) t.equal(await said(tool, result), 'passed')
})

t.test('an expression reads any reply', async (t) => {
  const sums = asks(world.actor({ json: { sum: 3, secret: 'x' } }), { expression: 'result.sum == json.total' })
  t.equal(await said(sums, { total: 3 }), 'passed')
  t.match(await said(sums, { total: 4 }), /answered that result.sum is 3\. Change the content/)
  const route = world.actor(({ url }) => (url.endsWith('/a%2Fb') ? { json: { active: true } } : { status: 404 }))
  const expression = 'response.status == 200 and result.active == metadata.wanted'
  const exists = asks(route, { method: 'GET', path: `${route.path}/{{ json.id }}`, acceptStatus: [404], expression })
  t.equal(await said(exists, { id: 'a/b' }, { wanted: true }), 'passed')
  t.match(await said(exists, { id: 'c' }, { wanted: true }), 'response.status is 404')
  t.match(await said(exists, { id: 'a/b' }), /^400.*metadata.wanted/)
})

t.test('content that lacks a value fails, and no call is made', async (t) => {
  const route = world.actor({ json: true })
  const byId = asks(route, { path: `${route.path}/{{ json.id }}` })
  for (const content of [{}, 'prose', { id: null }, { id: '..' }])
    t.match(await said(byId, content), /json.id .*Give it/)
  t.match(await said(asks(route, { body: '{{ json }}' }), 'prose'), 'not JSON')
  t.match(await said(asks(route, { expression: 'result == json.total' }), {}), 'json.total is missing')
  t.match(await said(asks(route, { headers: { 'x-id': '{{ json.id }}' } }), { id: 'a\nb' }), 'json.id is')
  t.match(
    endOf(await api.run([value('a', {}, { gates: [await api.addGate([byId])] })])),
    /gate_failed.*json.id is missing/,
  )
  t.same(route.visits, [])
})

t.test('no verdict is never a pass', async (t) => {
  const cases: [Cue, string, Json?][] = [
    [{ json: { ok: true } }, 'validation_error'],
    [{ json: { passed: 'true' } }, 'validation_error'],
    [{ json: { passed: true, score: 80 } }, 'validation_error'],
    [{ wire: 'OK' }, 'validation_error'],
    [{ status: 204, wire: '' }, 'validation_error', { expression: 'result.ok != false' }],
    [{ json: {} }, 'validation_error', { expression: 'result.ok != false' }],
    [
      { wire: '{"ok": fal', headers: { 'content-type': 'application/json' } },
      'validation_error',
      { expression: 'result' },
    ],
    [{ status: 400, json: true }, 'bad_request'],
    [silence, 'timeout', { timeout: 20 }],
  ]
  const lenient = await startService(t, { ...world.settings, breaker: { failures: 1000 } })
  const tried = cases.map(async ([cue, kind, criteria]) => {
    const gateId = await lenient.addGate([asks(world.actor(cue), criteria)], { failureAction: 'warn' })
    t.match(
      endOf(await lenient.run([value('a', 'x', { gates: [gateId] })])),
      `failed ${kind} at a: The gate's check failed.`,
    )
    t.match(refusalOf(await lenient.post(`/gates/${gateId}/evaluate`, { context: { content: 'x' } })), /^502 /)
  })
  await Promise.all(tried)
})

t.test('its hint repairs an answer, and only the check is retried', async (t) => {
  const route = world.actor({ status: 503 }, { json: { passed: false, hint: 'It is 30.' } }, { json: true })
  const [model, judge] = [world.actor('25', '30'), world.actor('{"reason":"Fine.","score":1}')]
  const judged = requirement('llm_judge', { rubric: 'Fine?', model: judge.model })
  const unmade = asks(world.actor(), { body: '{{ json.none }}' }, { required: false, weight: 0, hint: 'Unmade.' })
  const gateId = await api.addGate([unmade, judged, asks(route)], { failureAction: 'retry' })
  t.equal(resultsOf(await api.run([ask('a', model, 'Sum?'), check('b', gateId)])).a, '30')
  t.match(model.asked, ['Sum?', /Unmade.\n- It is 30./])
  const keys = route.visits.map(({ headers }) => headers['idempotency-key'])
  t.same([keys.map((key) => keys.indexOf(key)), judge.visits.length], [[0, 0, 2], 2], 'a new answer has a new key')
})

t.test('a check that was answered is not made again after a crash', async (t) => {
  const service = await startProcess(t, world.settings)
  const [quick, slow, model] = [
    world.actor({ json: true }),
    world.actor({ status: 503 }, silence, { json: true }),
    world.actor('A'),
  ]
  const gates = [await service.addGate([asks(quick)]), await service.addGate([asks(slow)])]
  const steps = [ask('a', model, 'Write.', { gates })]
  const executionId = await service.start(await service.addWorkflow(steps, { retryPolicy: { retryDelay: 200 } }))
  await slow.visited(2)
  await service.crash()
  t.equal(endOf(await service.rested(executionId)), 'completed')
  t.same(
    [model, quick, slow].map(({ visits }) => visits.length),
    [1, 1, 3],
  )
})

t.test('a gate is refused for what could never work, and warned of what is not configured', async (t) => {
  const refused = async (criteria: Json): Promise<string> =>
    refusalOf(await api.tryGate([asks(world.actor(), criteria)]))
  t.match(await refused({ body: '{{ result }}' }), /criteria\/body There is no variable "result"/)
  t.match(await refused({ method: 'GET', body: 'x' }), 'has no body')
  t.match(await refused({ contentType: 'text/xml' }), 'Give the XML as text')
  const elsewhere = asks(world.actor(), { service: 'shoop' })
  t.match((await api.tryGate([elsewhere])).meta.warnings, [/"shoop" is not configured. Did you mean "shop"/])
  t.match(await said(elsewhere, 'x'), /^400.*not configured/)
})

t.test('a model may not store or try one, and a try is audited', async (t) => {
  const route = world.actor({ json: true })
  const client = await overHttp(t, api.url)
  const definition = { id: 'theirs', requirements: [asks(route)] }
  for (const [name, input] of Object.entries({ register_gate: {}, try_gate: { context: { content: 'x' } } }))
    t.match((await use(client, name, { definition, ...input })).structuredContent.error, { code: 'FORBIDDEN' }, name)
  t.same(route.visits, [])
  await tryOne(asks(route), 'x')
  t.hasStrict((await api.list('/audit'))[0], { operation: 'try_gate', outcome: 'allowed' })
})

t.test('a repair that breaks a rule is reminded of what it had put right', async (t) => {
  const gateId = await api.addGate([says('steel'), says('warranty'), says('kettle')], { failureAction: 'retry' })
  for (const isStep of [false, true]) {
    const model = world.actor('Steel.', 'A warranty.', 'A kettle.')
    const steps = isStep
      ? [ask('a', model, 'Write.'), check('b', gateId)]
      : [ask('a', model, 'Write.', { gates: [gateId] })]
    const { error } = await api.run(steps)
    t.notMatch(model.asked[1], 'still be kept')
    t.match(
      model.asked[2],
      /"steel".\n.*"kettle".\n\nIt met these earlier hints, which must still be kept:\n.*"warranty".\n\n/,
    )
    t.match(error, { kind: 'gate_failed', message: /"steel".*"warranty"/, hints: [/"steel"/, /"warranty"/] })
  }
})
