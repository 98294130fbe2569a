import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import t from 'tap'
import type { Execution } from '#src/executions/schema.js'
import { type Api, dataOf, type Json, refusalOf } from '../support/api.js'
import { ManualClock } from '../support/clock.js'
import { forkWith } from '../support/forks.js'
import { runCommand } from '../support/process.js'
import { startService, storedText } from '../support/service.js'
import { ask, check, child, loopOver, requirement, says, stepOf, value, YES } from '../support/steps.js'
import { type Actor, startWorld } from '../support/world.js'

const world = await startWorld(t)
const api = await startService(t, world.settings)

const cache = { ttl: 600_000 }
const cached = (model: Actor, more?: Json, config?: Json): Json =>
  ask('a', model, 'Sum up.', { cache, ...more }, config)
const judging = (judge: Actor): Json => requirement('llm_judge', { rubric: 'Good?', model: judge.model })
const approvingJudge = (): Actor => world.actor('{"score": 1, "reason": "Fine."}')
/** The result of the step `a`, with a star if it was cached. */
const shown = ({ stepResults: { a } }: Execution): string => `${String(a?.result)}${a?.cached ? '*' : ''}`
async function inTurn(workflowId: string, requests: Json[], by: Api = api): Promise<string[]> {
  const results: string[] = []
  for (const request of requests) results.push(shown(await by.execute(workflowId, request)))
  return results
}
const counting = (): Actor => {
  let count = 0
  return world.actor(() => String(++count))
}
async function revise(id: string, steps: Json[], by: Api = api): Promise<void> {
  dataOf(await by.send('PUT', `/workflows/${id}`, { definition: { id, steps } }))
}

t.test('a hit is the repaired answer, costs no model and no judge, and has its gate results', async (t) => {
  const [model, judge] = [world.actor('{"word": "no"}', 'Here: {"word": "ok"}'), approvingJudge()]
  const gates = [await api.addGate([says('ok'), judging(judge)], { failureAction: 'retry' })]
  const id = await api.addWorkflow([cached(model, { gates }, { responseSchema: { type: 'object' } })])
  const first = await api.execute(id)
  await api.restart()
  const { stepResults, usage } = await api.execute(id)
  const { gateResults } = first.stepResults.a ?? {}
  t.hasStrict(stepResults.a, { result: { word: 'ok' }, cached: true, cachedFrom: first.executionId, gateResults })
  t.strictSame([usage.inputTokens, model.visits.length, judge.visits.length], [0, 2, 2])
})

t.test('another request, or another view for its gates, is another entry', async (t) => {
  const model = counting()
  const metadata = { source: '{{ source }}', both: '{{ result }} {{ note.text }}' }
  const gates = [{ gateId: await api.addGate([judging(approvingJudge())]), metadata }]
  const id = await api.addWorkflow([cached(model, { gates })])
  const given = (source: string, text: string, unread = 0): Json => ({ inputs: { source, note: { text, unread } } })
  const requests = [given('s', 't'), given('S', 't'), given('s', 'T'), given('s', 't', 1), given('S', 't')]
  t.strictSame(await inTurn(id, requests), ['1', '2', '3', '1*', '2*'])
  const changes = [
    {},
    { temperature: 1 },
    { seed: 1 },
    { system: 'Hi' },
    { attachments: ['data:text/plain;base64,eA=='] },
  ]
  for (const config of [...changes, { model: [model.model, 'caller'] }]) {
    await revise(id, [cached(model, {}, config)])
    t.match((await inTurn(id, [{}, {}])).join(), /^(\d+),\1\*$/)
  }
  await revise(id, [ask('before', world.actor(), '{{ text }}'), cached(model, {}, { history: true })])
  t.strictSame(
    await inTurn(
      id,
      ['x', 'y', 'x'].map((text) => ({ inputs: { text } })),
    ),
    ['10', '11', '10*'],
  )
})

t.test('outside checks run again, and one that now fails leads to a repair or drops the answer', async (t) => {
  for (const [failureAction, results] of [
    ['retry', ['1', '1*', '2', '2*']],
    ['stop', ['1', '1*', 'null*', '2']],
  ] as const) {
    const route = world.actor(...[true, true, false, true].map((json) => ({ json })))
    const requirements = [requirement('http', { service: 'shop', path: route.path }), judging(approvingJudge())]
    const id = await api.addWorkflow([
      cached(counting(), { gates: [await api.addGate(requirements, { failureAction })] }),
    ])
    t.strictSame(await inTurn(id, [{}, {}, {}, {}]), results)
  }
})

t.test('what failed a gate, came from a person or ran with gates off is not kept', async (t) => {
  const gated = async (failureAction: string): Promise<string> =>
    api.addWorkflow([cached(counting(), { gates: [await api.addGate([says('ok')], { failureAction })] })])
  t.strictSame(await inTurn(await gated('warn'), [{}, {}]), ['1', '2'])
  const escalating = await gated('escalate')
  for (const answer of [YES, { ...YES, result: 'ok' }, YES]) {
    const waiting = await api.execute(escalating)
    t.notOk(waiting.stepResults.a?.cached)
    await api.answer(waiting.tasks[0], answer)
  }
  const byCaller = await api.addWorkflow([stepOf('prompt', 'a', { prompt: 'Hi' }, { cache })])
  await api.answer((await api.execute(byCaller)).tasks[0], { result: 'mine' })
  t.equal((await api.execute(byCaller)).status, 'waiting')
  const ungated = { executionOptions: { gateValidation: false } }
  t.strictSame(await inTurn(await api.addWorkflow([cached(counting())]), [ungated, {}, ungated]), ['1', '2', '3'])
})

t.test('an answer that a gate step turns down is not served again, and its repair is', async (t) => {
  const repairing = check('judge', await api.addGate([says('2')], { failureAction: 'retry' }))
  t.strictSame(await inTurn(await api.addWorkflow([cached(counting()), repairing]), [{}, {}]), ['2', '2*'])
  const stopping = check('judge', await api.addGate([says('2')]))
  const id = await api.addWorkflow([cached(counting()), value('wrapped', 'It is {{ previous }}'), stopping])
  t.strictSame(await inTurn(id, [{}, {}, {}]), ['1', '2', '2*'])

  const loop = loopOver('a', ['x'], ask('', counting(), '{{ item }}', { cache }))
  const source = await api.run([loop])
  t.equal((await forkWith(api, source, { steps: [loop, stopping] })).status, 'failed')
  t.strictSame(await inTurn(source.workflowId, [{}]), ['2'], 'also where a fork had copied its whole loop')
})

t.test('`cache: false`, `--no-cache`, `fromStep` and emptying ask anew', async (t) => {
  const id = await api.addWorkflow([value('first', 1), cached(counting())])
  t.strictSame(await inTurn(id, [{}, { executionOptions: { cache: false } }, {}]), ['1', '2', '2*'])
  t.equal(shown(await api.steer((await api.execute(id)).executionId, 'fork', { fromStep: 'first' })), '3')
  t.equal((await runCommand(['run', id, '--no-cache', '--url', api.url])).out, '4\n')
  t.equal((await runCommand(['run', id, '--url', api.url])).out, '4\n')
  t.strictSame(dataOf(await api.send('DELETE', `/workflows/${id}/cache`)), { removed: 1 })
  t.strictSame(await inTurn(id, [{}]), ['5'])
  t.match(refusalOf(await api.send('DELETE', '/workflows/nobody/cache')), /^404/)
})

t.test("items are cached, and a child's steps under its own workflow", async (t) => {
  const model = counting()
  const kid = await api.addWorkflow([cached(model)])
  const id = await api.addWorkflow([
    child('kid', kid),
    loopOver('each', '{{ items }}', ask('', model, '{{ item }}', { cache })),
  ])
  await api.execute(id, { inputs: { items: ['Sum up.'] } })
  const { executionId } = await api.execute(id, { inputs: { items: ['new', 'Sum up.'] } })
  const items = await api.list(`/executions/${executionId}/items`)
  t.strictSame([items.map((item) => item.cached), await inTurn(kid, [{}])], [[undefined, true], ['1*']])
})

t.test("an answer lasts for the shorter of the writer's and the reader's ttl, and is then removed", async (t) => {
  const clock = new ManualClock()
  const service = await startService(t, world.settings, { clock })
  const model = counting()
  const id = await service.addWorkflow([cached(model)])
  async function after(milliseconds: number, ttl: number): Promise<string> {
    clock.advance(milliseconds)
    await revise(id, [cached(model, { cache: { ttl } })], service)
    return shown(await service.execute(id))
  }
  const results = [await after(0, 5000), await after(999, 1000), await after(1, 1000), await after(1000, 5000)]
  t.strictSame(results, ['1', '1*', '2', '3'])
  const db = new Sqlite(join(service.folder, 'test.db'), { readonly: true })
  t.teardown(() => void db.close())
  const countRows = (): number => db.prepare('select key from cached_answers').all().length
  t.equal(countRows(), 1)
  while (countRows() > 0) {
    clock.advance(5000)
    await service.get('/health')
  }
})

t.test('an answer goes with its execution, and one that used it stays whole', async (t) => {
  const answer = 'A secret that is too long to stay in its event.'
  const id = await api.addWorkflow([cached(world.actor(answer, 'other'))])
  const [first, second] = [await api.execute(id), await api.execute(id)]
  await api.send('DELETE', `/executions/${first.executionId}`)
  await api.restart()
  t.strictSame([shown(await api.peek(second.executionId)), await inTurn(id, [{}])], [`${answer}*`, ['other']])
  await api.send('DELETE', `/executions/${second.executionId}`)
  t.notMatch(storedText(api.folder), answer)
})

t.test('a cache is refused where it cannot work', async (t) => {
  const model = world.actor()
  const refusal = async (step: Json, defaults?: Json): Promise<string> =>
    refusalOf(await api.tryWorkflow([step], { defaults }))
  t.match(await refusal(value('a', 1, { cache })), '/steps/0/cache Only a prompt step')
  t.match(await refusal(cached(model, {}, { conversation: 'k' })), 'cannot be combined with `conversation`.')
  t.match(await refusal(cached(model), { tools: ['kit'] }), '`tools`, which the step has from `defaults`')
  t.match(await refusal(cached(model, { cache: { ttl: 0 } })), '/steps/0/cache/ttl')
})
