import t, { type Test } from 'tap'
import type { SystemStatus } from '#src/monitoring/schema.js'
import { dataOf, type Json, refusalOf } from '../support/api.js'
import { freePort } from '../support/ports.js'
import { type Rig, startRig } from '../support/rig.js'
import { ask, call, endOf, loopOver, requirement, resultsOf, stepOf, value } from '../support/steps.js'
import { testTools } from '../support/tools.js'
import { type Actor, type Cue, gateway, type Line, silence, startWorld } from '../support/world.js'

const world = await startWorld(t)
const breaker = { failures: 2, cooldown: 30_000, patience: 600_000 }
const shared = await startRig(t, { ...world.settings, breaker })
const { api, clock, begin, held, when } = shared
const DOWN = { status: 503 }
const ONCE = { retries: 0 }

/** A model whose breaker is open, and which then goes on with `cues`. */
async function broken(rig: Rig, ...cues: Cue[]): Promise<Actor> {
  const model = world.actor(DOWN, DOWN, ...cues)
  await rig.api.run([ask('a', model, 'Hi', { retries: 1 })])
  return model
}

async function alertsOf({ api: service }: Rig): Promise<unknown[]> {
  return dataOf(await service.get<SystemStatus>('/status')).alerts.map(({ subject }) => subject)
}

const ownRig = (t: Test, more?: Json) => startRig(t, { ...world.settings, breaker, ...more })
const among = (...models: Actor[]) => stepOf('prompt', 'a', { prompt: 'Hi', model: models.map(({ model }) => model) })

t.test('an open breaker holds calls, sends one probe after each cooldown, and uses up no retry', async (t) => {
  const rig = await ownRig(t)
  const verdicts = [gateway<Line>(), gateway<Line>()]
  const model = await broken(
    rig,
    ...verdicts.map(
      ({ opened }) =>
        () =>
          opened,
    ),
    'back',
  )
  const ids = [await rig.begin([ask('a', model, '0')]), await rig.begin([ask('a', model, '1')])]
  const allHeld = () => Promise.all(ids.map((id) => rig.held(id, 'breaker')))
  await allHeld()
  t.strictSame(await alertsOf(rig), ['provider/local'])
  for (const [round, verdict] of verdicts.entries()) {
    rig.clock.advance(30_000)
    await model.visited(3 + round)
    verdict.open(DOWN)
    await allHeld()
    t.equal(model.visits.length, 3 + round)
  }
  rig.clock.advance(30_000)
  for (const id of ids) t.hasStrict((await rig.api.rested(id)).stepResults.a, { result: 'back', attempts: 1 })
  t.strictSame(await alertsOf(rig), [])
})

t.test('after `breaker.patience`, which a failed probe does not renew, the step fails as unavailable', async (t) => {
  const model = await broken(shared, DOWN, silence)
  const executionId = await begin([ask('a', model, 'Hi', { retries: 5 })])
  await held(executionId, 'breaker')
  clock.advance(590_000)
  await model.visited(3)
  await held(executionId, 'breaker')
  clock.advance(10_000)
  const ended = await api.rested(executionId)
  t.match([endOf(ended), ended.stepResults.a?.attempts], [/^failed unavailable .*breaker\.patience/, 1])
})

t.test('those who would rather fail than wait are refused at once', async (t) => {
  const model = await broken(shared)
  const gateId = await api.addGate([requirement('llm_judge', { rubric: 'Good?', model: model.model })])
  t.match(endOf(await api.run([ask('a', model, 'Hi', ONCE)])), /^failed unavailable .*breaker is open/)
  const messages = [{ role: 'user', content: 'Hi' }]
  t.match(refusalOf(await api.post('/chat', { model: model.model, messages })), /^50\d .*breaker is open/)
  const evaluated = await api.post(`/gates/${gateId}/evaluate`, { context: { content: 'x' } })
  t.match(JSON.stringify(evaluated), /breaker is open/)
  t.match(endOf(await api.run([value('a', 'x', { gates: [gateId], ...ONCE })])), /^failed unavailable/)
  t.equal(model.visits.length, 2)
})

t.test('a step under `onError: continue` fails at once, and so do its judge and its items', async (t) => {
  const model = await broken(shared)
  const gates = [await api.addGate([requirement('llm_judge', { rubric: 'Good?', model: model.model })])]
  const lenient = { onError: 'continue' }
  for (const step of [
    ask('a', model, 'Hi', lenient),
    value('a', 'x', { gates, ...lenient }),
    loopOver('a', [1], ask('', model, 'Hi', lenient)),
  ]) {
    const executionId = await begin([step])
    const { status } = await when(executionId, ({ endTime, stepResults: { a } }) => Boolean(endTime ?? a?.waitingFor))
    t.equal(status, 'completed')
  }
})

t.test("a step's judge waits as the step would", async (t) => {
  const model = await broken(shared, '{"score": 1, "reason": "Fine."}')
  const gates = [await api.addGate([requirement('llm_judge', { rubric: 'Good?', model: model.model })])]
  const executionId = await begin([value('a', 'x', { gates })])
  await held(executionId, 'breaker')
  clock.advance(30_000)
  t.equal(endOf(await api.rested(executionId)), 'completed')
})

t.test('a step that will not wait for a breaker does not wait long for its probe', async (t) => {
  const model = await broken(shared, silence)
  clock.advance(30_000)
  await begin([ask('a', model, 'Hi')])
  await model.visited(3)
  const executionId = await begin([ask('a', model, 'Hi', ONCE)])
  await held(executionId, 'breaker')
  clock.advance(10_000)
  t.match(endOf(await api.rested(executionId)), /^failed unavailable .*breaker is open/)
})

t.test('a step moves on to its next model at once, and when all are broken takes the first that is back', async (t) => {
  const [first, last] = [await broken(shared, 'first is back'), await broken(shared, DOWN)]
  t.hasStrict((await api.run([among(first, world.actor('spare'))])).stepResults.a, { result: 'spare', attempts: 1 })
  const executionId = await begin([among(first, last)])
  await held(executionId, 'breaker')
  clock.advance(30_000)
  t.hasStrict((await api.rested(executionId)).stepResults.a, { result: 'first is back', attempts: 1 })
})

t.test("a breaker is its model's own, unless the provider cannot be reached", async (t) => {
  const gone = { type: 'openai-compatible', baseUrl: `http://127.0.0.1:${await freePort()}` }
  const rig = await ownRig(t, { providers: { ...world.settings.providers, gone } })
  const asking = (model: string, more?: Json) => [stepOf('prompt', 'a', { prompt: 'Hi', model }, more)]
  await broken(rig)
  t.equal(endOf(await rig.api.run(asking(world.actor().model, ONCE))), 'completed')
  for (const model of ['gone/a', 'gone/b']) t.match(endOf(await rig.api.run(asking(model, ONCE))), /^failed network/)
  await rig.held(await rig.begin(asking('gone/c')), 'breaker')
  t.strictSame(await alertsOf(rig), ['provider/local', 'provider/gone'])
})

t.test('a timeout counts only when no other call to the model is succeeding', async (t) => {
  const model = world.actor(({ asked }) => (asked === 'hang' ? silence() : 'fine'))
  const hang = () => api.run([ask('a', model, 'hang', { retries: 1 }, { timeout: 20 })])
  const healthy = async () => endOf(await api.run([ask('a', model, 'Hi', ONCE)]))
  await healthy()
  t.match(endOf(await hang()), /^failed timeout/)
  t.equal(await healthy(), 'completed')
  clock.advance(10_001)
  await hang()
  t.match(await healthy(), /breaker is open/)
})

t.test('a probe that times out is not made again for a step that retries no timeout', async (t) => {
  const model = await broken(shared, silence)
  clock.advance(30_000)
  const executionId = await begin([ask('a', model, 'Hi', {}, { timeout: 20 })], {
    retryPolicy: { retryableErrors: ['truncated'] },
  })
  const ended = await when(executionId, ({ endTime, stepResults: { a } }) => Boolean(endTime ?? a?.waitingFor))
  t.match(endOf(ended), /^failed timeout/)
})

t.test("a service's calls are held too", async (t) => {
  const route = world.actor(DOWN, DOWN, { json: 'back' })
  const executionId = await begin([call('a', route)])
  await held(executionId, 'breaker')
  clock.advance(30_000)
  t.strictSame(resultsOf(await api.rested(executionId)), { a: 'back' })
})

t.test('one call that kills an MCP server fails alone', async (t) => {
  const kit = testTools()
  const rig = await startRig(t, { mcpServers: { kit: kit.settings } })
  const use = (tool: string, more?: Json) => stepOf('tool', 'a', { server: 'kit', tool, ...more })
  const workflowId = await rig.api.addWorkflow([use('note', { arguments: { text: '{{ n }}', hangsOnce: true } })])
  const healthy = await Promise.all(
    Array.from({ length: 19 }, (_, n) => rig.api.start(workflowId, { inputs: { n: `${n}.` } })),
  )
  while (kit.notes().length < healthy.length) await rig.api.run([use('pid')])
  t.match(endOf(await rig.api.run([use('die')])), /^failed network .*out of cheese/)
  const ends = await Promise.all(healthy.map((executionId) => rig.api.rested(executionId)))
  t.strictSame(
    ends.map((ended) => [endOf(ended), ended.stepResults.a?.attempts]),
    healthy.map(() => ['completed', 2]),
  )
  t.strictSame(await alertsOf(rig), [])
})
