// Forks with changed results, and the plan of a fork.
import t from 'tap'
import type { ForkPlan } from '#src/executions/reading/fork-plan.js'
import type { Execution } from '#src/executions/schema.js'
import { AUTH, holding, withKey } from '../support/access.js'
import { dataOf, type Json, refusalOf } from '../support/api.js'
import { forkWith, keysBy, refusingOnce } from '../support/forks.js'
import { startProcess } from '../support/process.js'
import { startService } from '../support/service.js'
import {
  approve,
  ask,
  call,
  check,
  child,
  endOf,
  loopOver,
  resultsOf,
  says,
  stepOf,
  value,
  YES,
} from '../support/steps.js'
import { startWorld } from '../support/world.js'

const world = await startWorld(t)
const service = await startService(t, { ...world.settings, auth: AUTH, limits: { resultBytes: 5000, loopItems: 5 } })
const api = holding(service)
const LONG = 'a result that is long enough to have a row of its own'
const fork = ({ executionId }: Execution, body: Json = {}): Promise<Execution> => api.steer(executionId, 'fork', body)
const send = ({ executionId }: Execution, body: Json) =>
  api.post<Execution>(`/executions/${executionId}/fork?wait=20000`, body)
const marksOf = ({ stepResults }: Execution): string =>
  Object.entries(stepResults)
    .map(([id, { edited, copied, status }]) => `${id} ${edited?.by ?? (copied ? 'copied' : status)}`)
    .join(', ')
async function planOf({ executionId }: Execution, body: Json = {}): Promise<string> {
  const { steps } = dataOf(await api.post<ForkPlan>(`/executions/${executionId}/fork/plan`, body))
  return steps.map(({ stepId, outcome }) => `${stepId} ${outcome}`).join(', ')
}

t.test('the step is not judged, its descendants run again, and later forks keep the edit', async (t) => {
  const [writer, reader] = [world.actor('tea'), world.actor(({ asked }) => asked)]
  const gates = [await api.addGate([says('tea')])]
  const steps = [
    value('first', 1),
    ask('a', writer, 'Write.', { gates }),
    ask('b', reader, '{{ previous }}'),
    value('c', 'same'),
  ]
  const source = await api.run(steps)
  t.equal(await planOf(source, { changed: ['a'] }), 'first copied, a edited, b runs, c runs')
  const edited = await fork(source, { results: { a: LONG } })
  t.strictSame(
    [marksOf(edited), resultsOf(edited).b, edited.hasEdits, edited.stepResults.a?.gateResults],
    ['first copied, a ops, b completed, c completed', LONG, true, undefined],
  )
  t.match(await api.list(`/executions/${edited.executionId}/events`), [{}, {}, { stepId: 'a', edited: { by: 'ops' } }])
  t.ok((await api.list('/audit')).some(({ detail }) => detail === `${edited.executionId}, with results for "a"`))

  const runner = await withKey(service, { role: 'runner' })
  const refused = await runner.post(`/executions/${source.executionId}/fork`, { results: { a: 'x' } })
  t.match(refusalOf(refused), /To change a step's result takes the role "editor"/)
  const second = await runner.steer(edited.executionId, 'fork', {})
  for (const { executionId } of [source, edited]) dataOf(await api.send('DELETE', `/executions/${executionId}`))
  const third = await forkWith(api, second, { steps: [...steps, value('d', '{{ steps.a.result }}')] })
  t.strictSame([marksOf(third), resultsOf(third).d], ['first copied, a ops, b copied, c copied, d completed', LONG])
  t.strictSame([writer.visits.length, reader.visits.length], [1, 2])

  const undone = await send(third, { fromStep: 'first' })
  t.strictSame([resultsOf(undone.data).b, undone.data.hasEdits], ['tea', undefined])
  t.match(undone.meta.warnings, [/given for "a" in an earlier fork is not kept/])
  t.equal(
    marksOf(await fork(third, { fromStep: 'first', results: { b: null } })),
    'first completed, a completed, b ops, c completed, d completed',
  )
})

t.test('a step that failed, was skipped, was never reached or is new takes a result', async (t) => {
  const listener = world.actor('Heard')
  const steps = [
    value('skipped', 1, { when: 'false' }),
    stepOf('fail', 'failed', { message: 'No.' }, { needs: [] }),
    ask('unreached', world.actor(), 'Hi', { needs: ['skipped', 'failed'] }),
    ask('last', listener, '{{ steps.skipped.result }} {{ steps.failed.result }}', {}, { history: true }),
  ]
  const source = await api.run(steps)
  t.equal(await planOf(source), 'skipped reconsidered, failed runs, unreached runs, last runs')
  const edited = await fork(source, { results: { skipped: 0, failed: false, unreached: 'Mine' } })
  t.equal(marksOf(edited), 'skipped ops, failed ops, unreached ops, last completed')
  t.strictSame(
    listener.visits[0]?.messages.map(({ content }) => content),
    ['Give the result of the step "unreached".', 'Mine', '0 false'],
  )
  await forkWith(api, source, { steps: [value('new', 1)] })
  t.equal(resultsOf(await fork(source, { useLatest: true, results: { new: 2 } })).new, 2)
})

t.test('a loop, a child and a step in a child take one', async (t) => {
  const [before, route] = [world.actor('Before'), world.actor(({ body }) => ({ json: body.to }))]
  const inner = [
    ask('before', before, 'Hi'),
    value('name', 'ana'),
    call('send', route, {}, { body: { to: '{{ previous }}' } }),
  ]
  const source = await api.run([
    loopOver('all', [1, 2], value('', '{{ item }}')),
    child('sub', await api.addWorkflow(inner, { result: '{{ steps.send.result }}' })),
    value('end', '{{ steps.all.result | sum }} {{ previous }}'),
  ])
  t.equal(resultsOf(await fork(source, { results: { all: [5, 6], sub: 'mine' } })).end, '11 mine')
  t.equal(await planOf(source, { changed: ['sub/name'] }), 'all copied, sub runs_in_part, end runs')
  const edited = await fork(source, { results: { 'sub/name': 'ben' } })
  t.strictSame(
    [resultsOf(edited).end, marksOf(await api.peek(edited.stepResults.sub?.executionId ?? '')), before.visits.length],
    ['3 ben', 'before copied, name ops, send completed', 1],
  )
  t.strictSame([resultsOf(await fork(edited)).end, keysBy(route)], ['3 ben', ['ana 0', 'ben 1']])
})

t.test('a call that may have arrived keeps its key past an edit', async (t) => {
  const route = world.actor(refusingOnce('ana'))
  const source = await api.run([call('pay', route, {}, { body: { to: 'ana' } })])
  await fork(await fork(source, { results: { pay: 'paid' } }), { fromStep: 'pay' })
  t.strictSame(keysBy(route), ['ana 0', 'ana 0'])
})

t.test('a later gate step judges it, says that it does not repair it, and a correction ends the edit', async (t) => {
  const writer = world.actor('tea')
  const run = async (more: Json) =>
    api.run([
      ask('a', writer, 'Write.'),
      check('gate', await api.addGate([says('tea')], { failureAction: 'retry', ...more })),
    ])
  const { data, meta } = await send(await run({}), { results: { a: 'coffee' } })
  t.match(endOf(data), /gate_failed at gate: .* "a" was given by "ops", so it is not repaired/)
  t.match([meta.warnings, writer.visits.length], [[/"gate" still judges the result given for "a"/], 1])
  const escalated = await fork(await run({ onExhausted: 'escalate' }), { results: { a: 'coffee' } })
  const again = await fork(await api.answer(escalated.tasks[0], { ...YES, result: 'cocoa' }))
  t.strictSame([marksOf(again), resultsOf(again).a], ['a copied, gate copied', 'cocoa'])
})

t.test('what cannot be given is refused, with its place', async (t) => {
  const responseSchema = { type: 'object', required: ['n'], properties: { n: { type: 'integer' } } }
  const asking = (id: string): Json => ask(id, world.actor('{"n": 1}'), 'Count.', {}, { responseSchema })
  dataOf(
    await api.post('/definitions', {
      schemas: [{ id: 'titled', fields: [{ name: 'title', type: 'string', required: true }] }],
    }),
  )
  const source = await api.run([
    stepOf('fail', 'stop', { message: 'No.' }),
    asking('count'),
    loopOver('counts', [1], asking('')),
    check('gate', await api.addGate([says('x')])),
    approve('ok'),
    child('asks', await api.addWorkflow([approve('ok')])),
    child('sub', await api.addWorkflow([value('a', { title: 'x' })], { responseSchema: 'titled' })),
  ])
  const cases: [Json, RegExp][] = [
    [{ cuont: 1 }, /results\/cuont.*no step "cuont". Did you mean "count"/],
    [{ constructor: 1 }, /no step "constructor"/],
    [{ '~result': 1 }, /no step "~result"/],
    [{ '': 1 }, /no step ""/],
    [{ 'sub/b': 1 }, /no step "b"/],
    [{ 'counts/0': 1 }, /its whole result/],
    [{ count: { n: 'one' } }, /results\/count\/n/],
    [{ counts: [null, {}] }, /results\/counts\/1/],
    [{ counts: 'x' }, /Must be a list/],
    [{ counts: Array(6).fill(null) }, /limits.loopItems/],
    [{ sub: {} }, /results\/sub.*title/],
    [{ sub: { title: 'x' }, 'sub/a': 1 }, /"sub" is given a result too/],
    [{ gate: 'x' }, /A gate step cannot/],
    [{ ok: YES }, /An approval cannot/],
    [{ 'asks/ok': YES }, /An approval cannot/],
    [{ asks: 'x' }, /holds an approval/],
    [{ stop: 'x'.repeat(5000) }, /limits.resultBytes/],
  ]
  for (const [results, reason] of cases) {
    const reply = await send(source, { results })
    t.match([reply.status, refusalOf(reply)], [400, reason])
  }
})

t.test('the plan says which copies depend on a step that runs again', async (t) => {
  const waiting = await api.run([value('a', 1), approve('ok'), value('b', 2)])
  const source = await api.answer(waiting.tasks[0], YES)
  const before = (await api.list('/executions')).length
  t.equal(await planOf(source), 'a copied, ok copied, b copied')
  t.equal(await planOf(source, { useLatest: true }), 'a copied, ok runs, b copied_if_same')
  t.equal((await api.list('/executions')).length, before)
})

t.test('an edit that has yet to have its turn outlives a kill', async (t) => {
  const own = await startProcess(t, world.settings)
  const source = await own.run([approve('ok'), value('a', 1), value('b', '{{ previous }}!')])
  await own.steer(source.executionId, 'cancel')
  const { tasks } = await own.steer(source.executionId, 'fork', { results: { a: LONG } })
  await own.crash()
  t.equal(resultsOf(await own.answer(tasks[0], YES)).b, `${LONG}!`)
})
