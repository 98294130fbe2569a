// Rate limits and the queue.
import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { json as readJson } from 'node:stream/consumers'
import t, { type Test } from 'tap'
import { dataOf, type Json, refusalOf } from '../support/api.js'
import { startRig, tooMany, withSlots } from '../support/rig.js'
import { ask, call, child, endOf, loopOver, resultsOf, stepOf } from '../support/steps.js'
import { gateway, type Line, silence, startWorld } from '../support/world.js'

const world = await startWorld(t)
const { api, clock, begin, held, when } = await startRig(t, { ...world.settings, breaker: { failures: 2 } })
const chat = (model: string) => api.post('/chat', { model, messages: [{ role: 'user', content: 'Hi' }] })

t.test('a 429 holds its model for the delay that it asks for, and no other model', async (t) => {
  const [limited, other] = [world.actor(tooMany(30), 'in'), world.actor('other')]
  const first = await begin([ask('a', limited, 'Hi')])
  await held(first, 'retry')
  const second = await begin([ask('a', limited, 'Hi')])
  await held(second, 'rate_limit')
  clock.advance(29_999)
  t.strictSame([resultsOf(await api.run([ask('a', other, 'Hi')])), limited.visits.length], [{ a: 'other' }, 1])
  t.match(refusalOf(await chat(world.actor(tooMany(30)).model)), /^429|^503|^502/)
  clock.advance(1)
  t.hasStrict((await api.rested(first)).stepResults.a, { result: 'in', attempts: 2 })
  t.hasStrict((await api.rested(second)).stepResults.a, { result: 'in', attempts: 1 })
})

t.test('a 429 uses up no retry while other calls succeed', async (t) => {
  const refusal = gateway<Line>()
  const model = world.actor(() => refusal.opened, 'in')
  const executionId = await begin([ask('a', model, 'Hi', { retries: 0 })])
  await model.visited()
  await api.run([ask('a', model, 'Hi')])
  refusal.open(tooMany(5))
  await held(executionId, 'rate_limit')
  clock.advance(5000)
  t.hasStrict((await api.rested(executionId)).stepResults.a, { result: 'in', attempts: 1 })
})

t.test('nor while a call that was accepted is still being answered', async (t) => {
  const answer = gateway<string>()
  const model = world.actor(() => answer.opened, tooMany(5), 'in')
  const slow = await begin([ask('a', model, 'Hi')])
  await model.visited()
  const refused = await begin([ask('a', model, 'Hi', { retries: 0 })])
  await held(refused, 'rate_limit')
  clock.advance(5000)
  t.hasStrict((await api.rested(refused)).stepResults.a, { result: 'in', attempts: 1 })
  answer.open('slow')
  t.equal(endOf(await api.rested(slow)), 'completed')
})

t.test('a model that always answers 429 fails every step, and opens no breaker', async (t) => {
  const model = world.actor(tooMany(0))
  const workflowId = await api.addWorkflow([ask('a', model, 'Hi')])
  const ends = await Promise.all(Array.from({ length: 12 }, () => api.execute(workflowId)))
  t.strictSame(new Set(ends.map(({ error }) => error?.kind)), new Set(['rate_limit']))
  t.strictSame([model.visits.length, dataOf(await api.get('/status')).alerts], [36, []])
})

t.test('a delay of more than an hour is a quota, and holds nothing', async (t) => {
  const model = world.actor(tooMany(7200), 'in')
  t.match(endOf(await api.run([ask('a', model, 'Hi')])), /^failed quota/)
  t.equal(endOf(await api.run([ask('a', model, 'Hi')])), 'completed')
})

t.test('a step with another model does not wait for a rate limit, and with none left waits for the last', async (t) => {
  const [first, second] = [world.actor(tooMany(30)), world.actor('one', 'two', tooMany(10), 'four')]
  const steps = [stepOf('prompt', 'a', { prompt: 'Hi', model: [first.model, second.model] })]
  t.strictSame([resultsOf(await api.run(steps)), resultsOf(await api.run(steps))], [{ a: 'one' }, { a: 'two' }])
  await held(await begin([ask('a', second, 'Hi')]), 'retry')
  const executionId = await begin(steps)
  await held(executionId, 'rate_limit')
  clock.advance(10_000)
  t.strictSame([resultsOf(await api.rested(executionId)), first.visits.length], [{ a: 'four' }, 1])
})

t.test('a queued call with another model leaves when a hold begins', async (t) => {
  const narrow = await startRig(t, withSlots(world, 1))
  const refusal = gateway<Line>()
  const [first, spare] = [world.actor(() => refusal.opened), world.actor('spare')]
  await narrow.begin([ask('a', first, 'Hi')])
  await first.visited()
  const executionId = await narrow.begin([stepOf('prompt', 'a', { prompt: 'Hi', model: [first.model, spare.model] })])
  await narrow.held(executionId, 'queue')
  refusal.open(tooMany(30))
  t.strictSame([resultsOf(await narrow.api.rested(executionId)), first.visits.length], [{ a: 'spare' }, 1])
})

t.test('an open request is turned away when a short hold grows long', async (t) => {
  const refusal = gateway<Line>()
  const model = world.actor(() => refusal.opened, tooMany(5))
  await begin([ask('a', model, 'Hi')])
  await model.visited()
  await held(await begin([ask('a', model, 'Hi')]), 'rate_limit')
  const reply = chat(model.model)
  // A round trip of its own, so that the request is in the queue by now.
  await api.run([ask('a', world.actor(), 'Hi')])
  refusal.open(tooMany(600))
  t.match([refusalOf(await reply), model.visits.length], [/at its rate limit/, 2])
})

t.test('the queue takes turns among workflows, and within one among its executions', async (t) => {
  const narrow = await startRig(t, withSlots(world, 1))
  const answer = gateway<string>()
  const model = world.actor(() => answer.opened, 'done')
  const loop = (id: string) => loopOver(id, [1, 2, 3], ask('', model, '{{ name }}'), { concurrency: 3 })
  await narrow.begin([ask('a', model, 'first')])
  await model.visited()
  const [big, small] = [await narrow.api.addWorkflow([loop('a')]), await narrow.api.addWorkflow([loop('a')])]
  const ids: string[] = []
  for (const [workflowId, name] of [
    [big, 'A'],
    [big, 'B'],
    [small, 's'],
  ] as const) {
    const executionId = await narrow.api.start(workflowId, { inputs: { name } })
    await narrow.held(executionId, 'queue')
    ids.push(executionId)
  }
  answer.open('done')
  for (const executionId of ids) await narrow.api.rested(executionId)
  t.equal(model.asked.slice(1).join(''), 'AsBsAsBAB')
})

t.test('a loop or a child is held when all the work beneath it is', async (t) => {
  const narrow = await startRig(t, withSlots(world, 1))
  const model = world.actor(silence)
  const loop = loopOver('a', [1, 2], ask('', model, 'Hi'), { concurrency: 2 })
  const working = await narrow.begin([loop])
  await model.visited()
  await narrow.held(await narrow.begin([loop]), 'queue')
  const parent = await narrow.begin([child('a', await narrow.api.addWorkflow([ask('b', model, 'Hi')]))])
  const { stepResults } = await narrow.held(parent, 'queue')
  t.equal((await narrow.api.peek(String(stepResults.a?.executionId))).stepResults.b?.waitingFor, 'queue')
  t.equal((await narrow.api.peek(working)).stepResults.a?.waitingFor, undefined)
})

t.test('a wait is not a hold', async (t) => {
  const executionId = await begin([stepOf('wait', 'a', { duration: 1000 })])
  const { stepResults } = await when(executionId, (execution) => execution.stepResults.a?.status === 'running')
  t.equal(stepResults.a?.waitingFor, undefined)
})

t.test('a service is paced as a model is', async (t) => {
  const route = world.actor(tooMany(30), { json: 'in' })
  await held(await begin([call('a', route)]), 'retry')
  const executionId = await begin([call('a', route, { retries: 0 })])
  await held(executionId, 'rate_limit')
  clock.advance(30_000)
  t.strictSame(resultsOf(await api.rested(executionId)), { a: 'in' })
})

/** A remote MCP server, at its rate limit while `isLimited`. Its tool `slow` answers with `answer`. */
async function startRemoteServer(t: Test) {
  const remote = { url: '', isLimited: false, refusals: 0, asked: gateway(), answer: gateway() }
  const server = createServer((request, response) => {
    const reply = async (): Promise<unknown> => {
      if (request.method !== 'POST') return response.writeHead(405).end()
      const { id, method, params } = (await readJson(request)) as { id?: number; method: string; params: Json }
      const send = (body: Json) =>
        response
          .writeHead(200, { 'content-type': 'application/json' })
          .end(JSON.stringify({ jsonrpc: '2.0', id, ...body }))
      if (remote.isLimited && ++remote.refusals) return response.writeHead(429, { 'retry-after': '30' }).end()
      if (id === undefined) return response.writeHead(202).end()
      const { protocolVersion, name } = params ?? {}
      const serverInfo = { name: 'remote', version: '1' }
      if (method === 'initialize') return send({ result: { protocolVersion, capabilities: { tools: {} }, serverInfo } })
      if (method !== 'tools/call') return send({ error: { code: -32_601, message: 'No such method' } })
      if (name === 'slow') await (remote.asked.open(), remote.answer.opened)
      return send({ result: { content: [{ type: 'text', text: name }] } })
    }
    reply().catch(() => response.destroy())
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  t.teardown(() => server.close().closeAllConnections())
  remote.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  return remote
}

t.test("an MCP server's 429 holds it for the delay that it asks for, and spares the calls under way", async (t) => {
  const remote = await startRemoteServer(t)
  const rig = await startRig(t, { mcpServers: { remote: { url: remote.url } } })
  const use = (tool: string) => rig.begin([stepOf('tool', 'a', { server: 'remote', tool }, { retries: 0 })])
  const slow = await use('slow')
  await remote.asked.opened
  remote.isLimited = true
  const refused = await use('quick')
  await rig.held(refused, 'rate_limit')
  rig.clock.advance(29_999)
  remote.answer.open()
  t.strictSame(resultsOf(await rig.api.rested(slow)), { a: 'slow' })
  await rig.held(await use('quick'), 'rate_limit')
  remote.isLimited = false
  rig.clock.advance(1)
  t.strictSame([resultsOf(await rig.api.rested(refused)), remote.refusals], [{ a: 'quick' }, 1])
})
