import t from 'tap'
import type { Execution } from '#src/executions/schema.js'
import { mapValues } from '#src/kernel/json.js'
import { type Json, refusalOf } from '../support/api.js'
import { freePort } from '../support/ports.js'
import { startService } from '../support/service.js'
import { approve, ask, call, check, child, endOf, loopOver, says, stepOf, undoneAt, value } from '../support/steps.js'
import { type Actor, gateway, silence, startWorld } from '../support/world.js'

const world = await startWorld(t)
const hook = world.actor({})
const api = await startService(t, {
  ...world.settings,
  services: { ...world.settings.services, gone: { baseUrl: `http://127.0.0.1:${await freePort()}` } },
  webhooks: [{ url: world.url + hook.path, secret: 'whsec_c2VjcmV0', events: ['undo.failed'] }],
})

const BAD = stepOf('fail', 'bad')
/** Each booking has an id of its own: its name, and how many there have been. */
function bookings(): Actor {
  const actor: Actor = world.actor(({ body }) => ({ json: { id: `${String(body.name)}${actor.visits.length}` } }))
  return actor
}
const booking = (id: string, book: Actor, drop: Actor, more?: Json, name = id): Json =>
  call(id, book, { undo: undoneAt(drop), ...more }, { body: { name } })
const dropped = ({ visits }: Actor): string[] => visits.map(({ url }) => url.replace(/.*\//, ''))
const keysOf = (...actors: Actor[]): unknown[] =>
  actors.flatMap(({ visits }) => visits.map(({ headers }) => headers['idempotency-key']))
const undosOf = ({ stepResults }: Execution): Json => mapValues(stepResults, ({ undo }) => undo?.status)
const fork = ({ executionId }: Execution, body?: Json): Promise<Execution> => api.steer(executionId, 'fork', body)

t.test('steps, items and the steps of children are undone one at a time, the latest first', async (t) => {
  let [atOnce, most] = [0, 0]
  const book = bookings()
  const drop = world.actor(({ closed }) => ((most = Math.max(most, ++atOnce)), void closed.then(() => atOnce--), {}))
  const sub = await api.addWorkflow([booking('inner', book, drop)])
  const execution = await api.run([
    booking('a', book, drop),
    loopOver('each', ['x', 'y'], booking('', book, drop, {}, '{{ item }}'), { concurrency: 1 }),
    child('sub', sub),
    value('plain', 1),
    BAD,
  ])
  t.match(endOf(execution), /^failed aborted at bad/)
  t.strictSame([dropped(drop), most, new Set(keysOf(book, drop)).size], [['inner4', 'y3', 'x2', 'a1'], 1, 8])
  t.strictSame(undosOf(execution), {
    a: 'completed',
    each: 'completed',
    sub: 'completed',
    plain: undefined,
    bad: undefined,
  })
  const events = await api.list(`/executions/${execution.executionId}/events?per_page=200`)
  t.strictSame(
    events.filter(({ type }) => type === 'undo.completed').map(({ path }) => path),
    ['sub/inner', 'each/1', 'each/0', 'a'],
  )
  t.equal((await api.list(`/executions/${execution.executionId}/items`)).length, 2)
})

t.test('nothing of a completed execution is undone, but a child that fails undoes its own', async (t) => {
  const [book, drop] = [bookings(), world.actor({})]
  const sub = await api.addWorkflow([booking('inner', book, drop), BAD])
  const execution = await api.run([booking('a', book, drop), child('sub', sub, {}, { onError: 'continue' })])
  t.strictSame(
    [execution.status, dropped(drop), undosOf(execution)],
    ['completed', ['inner2'], { a: undefined, sub: 'completed' }],
  )
})

t.test('a call is undone by its own answer when its gate fails, and when a person corrects it', async (t) => {
  const [book, drop] = [bookings(), world.actor({})]
  await api.run([booking('a', book, drop, { gates: [await api.addGate([says('no')])] })])
  const escalating = await api.addGate([says('no')], { failureAction: 'escalate' })
  const { tasks } = await api.run([booking('b', book, drop, { gates: [escalating] }), BAD])
  await api.answer(tasks[0], { decision: 'approve', result: { id: 'made-up' } })
  t.strictSame(dropped(drop), ['a1', 'b2'])
})

t.test('calls in flight finish and are undone, in a failed loop and in a cancelled child', async (t) => {
  const held = gateway()
  const book = world.actor(({ body }) => held.opened.then(() => ({ json: { id: body.name } })))
  const [drop, after] = [world.actor({}), world.actor({})]
  const refusing = world.actor(() => book.visited(2).then(() => ({ status: 400 })))
  const sub = await api.addWorkflow([booking('inner', book, drop), call('after', after)])
  const path = `{% if item == 'x' %}${book.name}{% else %}${refusing.name}{% endif %}`
  const item = call('', book, { undo: undoneAt(drop) }, { path: `/${path}`, body: { name: '{{ item }}' } })
  const executionId = await api.start(
    await api.addWorkflow([child('sub', sub), { ...loopOver('each', ['x', 'y'], item), dependencies: [] }]),
  )
  await api.until(executionId, 'step.failed', 'each')
  await api.post(`/executions/${executionId}/cancel`)
  t.match(await api.peek(executionId), { status: 'running', closingAs: 'cancelled', endTime: null })
  t.match(refusalOf(await api.post(`/executions/${executionId}/pause`)), /^409 .*is ending/)
  held.open()
  t.match(await api.rested(executionId), { status: 'cancelled', undoFailed: undefined })
  t.strictSame([dropped(drop).sort(), after.visits.length], [['inner', 'x'], 0])
})

t.test('a refused call is not undone, and one that may have arrived is unknown', async (t) => {
  const drop = world.actor({})
  const statusAfter = async (route: Actor, config?: Json): Promise<unknown[]> => {
    const execution = await api.run([call('a', route, { undo: undoneAt(drop), retries: 1 }, config)])
    return [undosOf(execution).a, execution.undoFailed]
  }
  for (const status of [400, 409, 503]) t.strictSame(await statusAfter(world.actor({ status })), [undefined, undefined])
  t.strictSame(await statusAfter(drop, { service: 'gone' }), [undefined, undefined])
  t.strictSame(await statusAfter(world.actor({ status: 502 }, { status: 400 })), ['unknown', true])
  t.strictSame(await statusAfter(world.actor(silence, { status: 409 }), { timeout: 30 }), ['unknown', true])
  t.match((await hook.visited()).body, { type: 'undo.failed', stepId: 'a', error: { message: /may have arrived/ } })
  t.equal(drop.visits.length, 0)
})

t.test('an undo is retried under one key, and one that fails stops no other, and bars a plain fork', async (t) => {
  const [book, drop] = [bookings(), world.actor({ status: 503 }, { status: 400 }, {})]
  const execution = await api.run([booking('a', book, drop), booking('b', book, drop), value('c', 1), BAD])
  t.match(execution, {
    undoFailed: true,
    stepResults: { b: { undo: { status: 'failed', error: { kind: 'bad_request' } } } },
  })
  t.strictSame([dropped(drop), new Set(keysOf(drop)).size], [['b2', 'b2', 'a1'], 2])
  for (const body of [{}, { fromStep: 'c' }])
    t.match(refusalOf(await api.post(`/executions/${execution.executionId}/fork`, body)), /^409 .*undo of "b" failed/)
  t.match((await fork(execution, { fromStep: 'b' })).stepResults.b, { result: { id: 'b4' } })
})

t.test('a call that may have arrived keeps its key in a fork, though its loop completed', async (t) => {
  const [book, drop] = [world.actor({ status: 500 }, { json: { id: 1 } }), world.actor({})]
  const loop = loopOver('each', ['x'], booking('', book, drop, { retries: 0 }), { maxFailures: 1 })
  await fork(await api.run([loop, BAD]), { fromStep: 'each' })
  t.strictSame([book.visits.length, new Set(keysOf(book)).size], [2, 1])
})

t.test('a fork runs anew what was undone and what read it, and keeps the rest', async (t) => {
  const [book, drop, model] = [world.actor({ json: { id: 'same' } }), world.actor({}), world.actor()]
  const sub = await api.addWorkflow([ask('think', model, 'inside'), booking('inner', book, drop)])
  const source = await api.run([
    booking('a', book, drop),
    ask('reader', model, '{{ steps.a.result.id }}'),
    ask('other', model, 'other'),
    loopOver('each', ['x'], booking('', book, drop)),
    child('sub', sub),
    call('pay', world.actor({ status: 400 }, {})),
  ])
  t.equal((await fork(source)).status, 'completed')
  t.strictSame([model.asked, new Set(keysOf(book)).size], [['same', 'other', 'inside', 'same'], 6])
})

t.test("a step's own undo takes back all inside it, so a fork keeps none of that", async (t) => {
  const [book, drop] = [bookings(), world.actor({})]
  const undo = { type: 'http', config: { service: 'shop', method: 'DELETE', path: `${drop.path}/{{ result.size }}` } }
  await fork(await api.run([{ ...loopOver('each', [1, 2], call('', book)), undo }, BAD]))
  t.strictSame([dropped(drop), new Set(keysOf(book)).size], [['2', '2'], 4])
})

t.test('a copy is undone only if its source was ended without undos', async (t) => {
  const [book, drop] = [bookings(), world.actor({})]
  const steps = [booking('a', book, drop), loopOver('each', ['x'], booking('', book, drop, {}, 'x'))]
  const completed = await api.run([...steps, call('pay', world.actor({}, { status: 400 }))])
  t.equal((await fork(await fork(completed, { fromStep: 'pay' }))).status, 'failed')
  t.equal(drop.visits.length, 0)

  const ended = await api.steer((await api.run([...steps, approve('ok')])).executionId, 'cancel', { undo: false })
  t.strictSame(
    [ended.status, undosOf(ended), drop.visits.length],
    ['cancelled', { a: 'skipped', each: 'skipped', ok: undefined }, 0],
  )
  await api.steer((await fork(ended)).executionId, 'cancel')
  t.strictSame([dropped(drop), book.visits.length], [['x4', 'a3'], 4])
})

t.test('a cancel without undos ends a closing execution with its own error', async (t) => {
  const [book, drop] = [bookings(), world.actor(silence)]
  const executionId = await api.start(await api.addWorkflow([booking('a', book, drop), booking('b', book, drop), BAD]))
  await drop.visited()
  const ended = await api.steer(executionId, 'cancel', { undo: false })
  t.match(endOf(ended), /^failed aborted at bad/)
  t.strictSame([undosOf(ended), ended.undoFailed], [{ a: 'skipped', b: 'unknown', bad: undefined }, true])
})

t.test('no budget, timeout, pause or confirmation holds an undo back', async (t) => {
  const [book, model] = [bookings(), world.actor()]
  const sorry = await api.addWorkflow([
    stepOf('wait', 'nap', { duration: 150 }),
    ask('write', model, 'Sorry for {{ id }}'),
  ])
  const undo = { type: 'workflow', config: { workflowId: sorry, inputs: { id: '{{ result.id }}' } } }
  const start = async (next: Json, executionOptions: Json): Promise<Execution> =>
    api.execute(await api.addWorkflow([call('a', book, { undo }, { body: { name: 'a' } }), next]), { executionOptions })
  t.match(endOf(await start(stepOf('wait', 'b', { duration: 1e6 }), { timeout: 100 })), /^failed timeout/)
  const paused = await start(ask('b', model, 'never'), { budget: { maxTokens: 1 } })
  t.equal(paused.status, 'paused')
  await api.steer(paused.executionId, 'cancel')
  const confirming = await start(value('b', 1), { stepConfirmation: true })
  await api.answer((await api.answer(confirming.tasks[0], { decision: 'approve' })).tasks[0], { decision: 'reject' })
  t.strictSame(model.asked, ['Sorry for a1', 'Sorry for a2', 'Sorry for a3'])
})

t.test('passing a limit is undone too', async (t) => {
  const [book, drop] = [bookings(), world.actor({})]
  const limited = await startService(t, { ...world.settings, limits: { stepRuns: 2 } })
  const steps = ['a', 'b', 'c'].map((id) => booking(id, book, drop))
  const execution = await limited.run(steps, {}, { finally: [value('last', 1)] })
  t.strictSame(
    [execution.error?.kind, dropped(drop), execution.stepResults.last?.result],
    ['limit_exceeded', ['b2', 'a1'], 1],
  )
})

t.test('what cannot work is refused when it is stored', async (t) => {
  const [route, model] = [world.actor({}), world.actor()]
  const undoing = (undo: Json) => api.tryWorkflow([call('a', route, { undo })])
  const asking = await api.addWorkflow([child('deeper', await api.addWorkflow([approve('ok')]))])
  t.match(refusalOf(await undoing({ type: 'approval' })), /steps.0.undo.*"http"/)
  t.match(
    refusalOf(await undoing({ type: 'workflow', config: { workflowId: asking } })),
    /steps.0.undo .*waits for a person/,
  )
  t.match(
    refusalOf(await undoing({ type: 'http', config: { service: 'shop', path: '/{{ x | nope }}' } })),
    /undo.config.path/,
  )
  const repairing = await api.addGate([says('x')], { failureAction: 'retry' })
  t.match(
    refusalOf(await api.tryWorkflow([ask('a', model, 'x', { undo: undoneAt(route) }), check('gate', repairing)])),
    /would run "a" again/,
  )
})
