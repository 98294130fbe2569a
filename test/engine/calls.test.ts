// Who spent what in an attempt, and whose error is whose.
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import t from 'tap'
import type { Attempt } from '#src/executions/attempt-schema.js'
import type { Api, Json } from '../support/api.js'
import { startRig, tooMany, withSlots } from '../support/rig.js'
import { startService } from '../support/service.js'
import { ask, check, endOf, loopOver, requirement, stepOf, value } from '../support/steps.js'
import { testTools } from '../support/tools.js'
import { type Actor, silence, startWorld } from '../support/world.js'

const world = await startWorld(t)
const settings = { ...world.settings, mcpServers: { kit: testTools().settings } }
const api = await startService(t, settings)
const FINE = { text: '{"reason": "Fine.", "score": 1}', tokens: [100, 5] as [number, number] }
const ONCE = { retries: 0 }

const judgedBy = (...judges: Actor[]): Promise<string> =>
  api.addGate(judges.map(({ model }) => requirement('llm_judge', { rubric: 'Is it fine?', model })))
const askEach = (models: Actor[], more?: Json, config?: Json): Json =>
  stepOf('prompt', 'a', { prompt: 'Write.', model: models.map(({ model }) => model), ...config }, more)
const attemptsOf = ({ executionId }: { executionId: string }, service: Api = api): Promise<Attempt[]> =>
  service.list<Attempt>(`/executions/${executionId}/attempts`)
const callsOf = (attempt: Attempt | undefined): string[] | undefined =>
  attempt?.calls.map(({ model, isJudge, usage, error }) =>
    [isJudge && 'judge', model, String(usage.inputTokens), error?.kind].filter(Boolean).join(' '),
  )

t.test('each model of a list, and each judge, has its own usage and its own error', async (t) => {
  const [dead, writer] = [world.actor({ status: 503 }), world.actor('Text.', FINE)]
  const [judge, stammerer] = [world.actor(FINE), world.actor('Hm.', FINE)]
  const gates = [await judgedBy(judge, stammerer, judge, writer)]
  const [attempt] = await attemptsOf(await api.run([askEach([dead, writer], { gates })]))
  t.strictSame(callsOf(attempt), [
    `${dead.model} 0 unavailable`,
    `${writer.model} 7`,
    `judge ${judge.model} 200`,
    `judge ${stammerer.model} 107`,
    `judge ${writer.model} 100`,
  ])
  t.hasStrict(attempt, { model: writer.model, error: null, usage: { inputTokens: 414 } })
})

t.test("an attempt that fails with an earlier model's error names that model", async (t) => {
  const service = await startService(t, world.settings)
  const [dead, picky] = [world.actor({ status: 503 }), world.actor({ status: 401 })]
  const execution = await service.run([askEach([dead, picky], ONCE)])
  const [attempt] = await attemptsOf(execution, service)
  t.hasStrict(attempt, { model: dead.model, error: { kind: 'unavailable' } })
  t.strictSame(callsOf(attempt), [`${dead.model} 0 unavailable`, `${picky.model} 0 auth`])

  await t.test('and so does a log of 1.0.0, which lost the later error', async (t) => {
    const other = await service.run([askEach([picky, dead], ONCE)])
    await service.stop()
    const db = new Sqlite(join(service.folder, 'test.db'))
    t.ok(db.prepare(`update execution_log set events = replace(events, '"callFailure"', '"unknown"')`).run().changes)
    db.close()
    await service.restart()
    const [[old], [whole]] = [await attemptsOf(execution, service), await attemptsOf(other, service)]
    t.hasStrict(old, { model: dead.model, error: { kind: 'unavailable' } })
    t.strictSame(callsOf(old), [`${dead.model} 0 unavailable`, `${picky.model} 0`])
    t.strictSame(callsOf(whole), [`${picky.model} 0 auth`, `${dead.model} 0 unavailable`])
  })
})

t.test('the rounds of a tool loop add up, under the model that took each', async (t) => {
  const calling = ({ body }: { body: Json }) => {
    const [tool] = body.tools as { function: { name: string } }[]
    return { text: '', toolCalls: [[tool?.function.name ?? '', { text: 'Tea' }]] as [string, unknown][] }
  }
  const [first, second] = [world.actor(calling, calling, { status: 401 }), world.actor('3')]
  const [attempt] = await attemptsOf(await api.run([askEach([first, second], {}, { tools: ['kit/note'] })]))
  t.strictSame(callsOf(attempt), [`${first.model} 14 auth`, `${second.model} 7`])
})

t.test("a judge's calls are those of the gate step, the item or the loop that it judged", async (t) => {
  const [writer, judge] = [world.actor('Text.'), world.actor(FINE)]
  const gateId = await judgedBy(judge)
  const loop = { ...loopOver('each', [1, 2], ask('', writer, 'Write.', { gates: [gateId] })), gates: [gateId] }
  const attempts = await attemptsOf(await api.run([value('a', 'Text.'), check('b', gateId), loop]))
  const [written, judged] = [`${writer.model} 7`, `judge ${judge.model} 100`]
  t.strictSame(Object.fromEntries(attempts.map((each) => [each.path, callsOf(each)])), {
    a: [],
    b: [judged],
    each: [judged],
    'each/0': [written, judged],
    'each/1': [written, judged],
  })
})

t.test("a judge's failure is its own", async (t) => {
  const [writer, judge] = [world.actor('Text.'), world.actor({ status: 401 })]
  const [attempt] = await attemptsOf(await api.run([ask('a', writer, 'Write.', { gates: [await judgedBy(judge)] })]))
  t.strictSame(callsOf(attempt), [`${writer.model} 7`, `judge ${judge.model} 0 auth`])
  t.match(attempt?.error?.message, /^The gate's judge failed/)
})

t.test('a deferred call that is answered in the end leaves no error', async (t) => {
  // A 429 costs no retry when another call has succeeded meanwhile.
  const busy: Actor = world.actor(() => api.run([ask('a', busy, 'Meanwhile.')]).then(() => tooMany(0)), 'Text.')
  const attempts = await attemptsOf(await api.run([ask('a', busy, 'Write.')]))
  t.strictSame([attempts.map(callsOf), attempts[0]?.error, busy.visits.length], [[[`${busy.model} 7`]], null, 3])
})

t.test('a call that is cut off is charged to its model, and one that was never sent is not listed', async (t) => {
  const { api: own, begin, held } = await startRig(t, withSlots(world, 1))
  const model = world.actor(silence)
  const start = (): Promise<string> => begin([ask('a', model, 'Write.')], { budget: { maxTokens: 99_999 } })
  const sent = await start()
  await model.visited()
  await own.restart()
  await model.visited(2)
  const queued = await start()
  await held(queued, 'queue')
  t.strictSame(callsOf((await attemptsOf(await own.steer(queued, 'cancel'), own))[0]), [])
  const cancelled = await own.steer(sent, 'cancel')
  const [attempt] = await attemptsOf(cancelled, own)
  t.equal(endOf(cancelled), 'cancelled')
  t.hasStrict(attempt?.calls, [{ model: model.model, usage: cancelled.usage, error: { kind: 'crashed' } }])
  t.equal(cancelled.usage.outputTokens, 4096)
})
