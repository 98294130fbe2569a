// What cached tokens cost, and where the spending of calls outside executions shows.
import t, { type Test } from 'tap'
import type { Attempt } from '#src/executions/attempt-schema.js'
import type { Overview, WorkflowMetrics } from '#src/executions/metrics-schema.js'
import { type Api, dataOf, type Json, refusalOf } from '../support/api.js'
import { ManualClock } from '../support/clock.js'
import { runCommand } from '../support/process.js'
import { startRig } from '../support/rig.js'
import { type Service, startService } from '../support/service.js'
import { ask, requirement, says } from '../support/steps.js'
import { type Actor, type Line, startWorld } from '../support/world.js'

const world = await startWorld(t)
const PRICES = { inputPrice: 10_000, cachedInputPrice: 1000, outputPrice: 20_000 }
const VERDICT = '{"reason": "Fine.", "score": 1}'
const cached = (text: string, tokens = 90): Extract<Line, { text: string }> => ({ text, tokens: [100, 10, tokens] })
const usageOf = (calls: number): Json => ({
  inputTokens: 100 * calls,
  outputTokens: 10 * calls,
  cachedTokens: 90 * calls,
  cost: (39 * calls) / 100,
})

const pricing = ({ model }: Actor, prices: Json = PRICES): Json => ({ ...world.settings, models: { [model]: prices } })
const serve = (t: Test, model: Actor): Promise<Service> => startService(t, pricing(model))
const judging = ({ model }: Actor): Json => requirement('llm_judge', { rubric: 'Is it fine?', model })
const chat = (api: Api, { model }: Actor) => api.post('/chat', { model, messages: [{ role: 'user', content: 'Hi' }] })

async function costInOverview(api: Api): Promise<number> {
  const { periods } = dataOf(await api.get<Overview>('/overview?period=day'))
  return periods.reduce((sum, { cost }) => sum + cost, 0)
}

async function usageInMetrics({ url }: Api): Promise<Json> {
  const lines = (await (await fetch(`${url}/metrics`)).text()).split('\n')
  const read = (name: string): number =>
    Number(Number(lines.find((line) => line.startsWith(`stepgate_${name} `))?.split(' ')[1]).toFixed(9))
  return {
    inputTokens: read('tokens_total{direction="input"}'),
    outputTokens: read('tokens_total{direction="output"}'),
    cachedTokens: read('cached_tokens_total'),
    cost: read('cost_total'),
  }
}

t.test('cached tokens have their own price, and are summed wherever usage is', async (t) => {
  const model = world.actor(cached('Text.'))
  const api = await serve(t, model)
  const workflowId = await api.addWorkflow([ask('a', model, 'A'), ask('b', model, 'B')])
  const { executionId, usage, stepResults } = await api.execute(workflowId)
  const [attempt] = await api.list<Attempt>(`/executions/${executionId}/attempts`)
  const metrics = async () => dataOf(await api.get<WorkflowMetrics>(`/workflows/${workflowId}/metrics`))
  for (const one of [attempt, attempt?.calls[0], stepResults.a, (await metrics()).steps.a])
    t.strictSame(one?.usage, usageOf(1))
  for (const both of [usage, (await metrics()).usage, await usageInMetrics(api)]) t.strictSame(both, usageOf(2))

  const paused = await api.run([ask('a', model, 'A', {}, { maxTokens: 1 })], {}, { budget: { maxCost: 0.05 } })
  t.match(paused.pauseMessage, /may cost 0\.1,/, 'a budget sets aside the full price')
  await api.send('DELETE', `/executions/${executionId}`)
  t.strictSame((await metrics()).usage, { inputTokens: 0, outputTokens: 0, cost: 0 })
})

t.test('without a price of their own they cost as any input, and a count that cannot be is put right', async (t) => {
  const model = world.actor(...[90, 0, -5, 500].map((tokens) => cached('Text.', tokens)))
  const api = await startService(t, pricing(model, { ...PRICES, cachedInputPrice: undefined }))
  const full = { inputTokens: 100, outputTokens: 10, cost: 1.2 }
  // More cached tokens than input means that the server counts them apart.
  const apart = { ...full, inputTokens: 600, cachedTokens: 500, cost: 6.2 }
  for (const usage of [{ ...full, cachedTokens: 90 }, full, full, apart])
    t.strictSame(dataOf(await chat(api, model)).usage, usage)
})

t.test('direct evaluations and chats tell their usage, and count in the metrics and the overview', async (t) => {
  const model = world.actor(cached(VERDICT))
  const api = await serve(t, model)
  const [gateId, context] = [await api.addGate([judging(model), judging(model)]), { content: 'Text.' }]
  t.strictSame((await api.evaluate(gateId, 'Text.')).usage, usageOf(2))
  const definition = { id: 'unsaved', requirements: [judging(model)] }
  t.strictSame(dataOf(await api.post('/gates/try', { definition, context })).usage, usageOf(1))
  dataOf(await api.post(`/gates/${gateId}/hints`, { context }))
  t.strictSame(dataOf(await chat(api, model)).usage, usageOf(1))
  const unjudged = await api.evaluate(await api.addGate([says('tea')]), 'tea')
  t.strictSame(unjudged.usage, { inputTokens: 0, outputTokens: 0, cost: 0 })
  t.strictSame([await usageInMetrics(api), await costInOverview(api)], [usageOf(6), 2.34])
  t.equal(await costInOverview(await api.restart()), 2.34)

  const { out } = await runCommand(['check', gateId, '--url', api.url], 'Text.')
  t.match(out, /^passed, with a score of [\d.]+, 220 tokens, cost 0\.78\n$/)
})

t.test('what a call spent before it failed counts too', async (t) => {
  const brokenOff = { text: 'Half an', finish: null }
  const model = world.actor(cached('No verdict.'), { ...cached('Cut'), finish: 'length' }, brokenOff, { status: 401 })
  const api = await serve(t, model)
  const gateId = await api.addGate([judging(model)])
  t.match(refusalOf(await api.post(`/gates/${gateId}/evaluate`, { context: { content: 'Text.' } })), /no verdict/)
  t.match(refusalOf(await chat(api, model)), /cut off/)
  t.strictSame([await usageInMetrics(api), await costInOverview(api)], [usageOf(2), 0.78])
  refusalOf(await chat(api, model))
  t.hasStrict(await usageInMetrics(api), { inputTokens: 208, outputTokens: 22 }, 'text that broke off is counted')
})

t.test('an answer is given though its cost cannot be stored', async (t) => {
  const model = world.actor(cached('Text.'))
  const { api, disk } = await startRig(t, pricing(model))
  disk.isFull = true
  t.equal(dataOf(await chat(api, model)).content, 'Text.')
  disk.isFull = false
})

t.test('retention removes the cost of an hour that is past it', async (t) => {
  const [model, clock] = [world.actor(cached('Text.')), new ManualClock()]
  const api = await startService(t, { ...pricing(model), retention: { days: 2 } }, { clock })
  await chat(api, model)
  clock.advance(1.5 * 86_400_000)
  await chat(api, model)
  t.equal(await costInOverview(api), 0.78)
  clock.advance(86_400_000)
  // A sweep gives no signal of its end.
  while ((await costInOverview(api)) === 0.78) clock.advance(60_000)
  t.equal(await costInOverview(api), 0.39)
})
