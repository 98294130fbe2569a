import t from 'tap'
import { type Json, refusalOf } from '../support/api.js'
import { startService } from '../support/service.js'
import {
  approve,
  ask,
  call,
  child,
  endOf,
  loopOver,
  resultsOf,
  says,
  statusesOf,
  stepOf,
  undoneAt,
  value,
} from '../support/steps.js'
import { startWorld } from '../support/world.js'

const world = await startWorld(t)
const api = await startService(t, world.settings)

const BAD = stepOf('fail', 'bad', { message: 'No.' })
const SEEN = value('seen', { outcome: '{{ outcome }}', late: '{{ steps.late }}', named: '{{ named }}' })
const LATE = value('late', 2, { output: 'named' })
const NEVER = { result: null, status: 'cancelled', error: null }

t.test('it sees the outcome and every step, after any ending', async (t) => {
  const endingOf = (first: Json) => api.run([first, LATE], {}, { finally: [SEEN] })
  const completed = await endingOf(value('a', 1))
  t.strictSame(resultsOf(completed).seen, {
    outcome: { status: 'completed', error: null, result: { late: 2 } },
    late: { result: 2, status: 'completed', error: null },
    named: 2,
  })
  t.strictSame([completed.finalResult, completed.progress.percentage], [{ late: 2 }, 100])
  t.strictSame(resultsOf(await endingOf(BAD)).seen, {
    outcome: { status: 'failed', error: { kind: 'aborted', message: 'No.', stepId: 'bad' }, result: null },
    late: NEVER,
    named: null,
  })
  const waiting = await endingOf(approve('ok'))
  t.equal(statusesOf(waiting).seen, 'pending')
  t.match(resultsOf(await api.steer(waiting.executionId, 'cancel')).seen, {
    outcome: { status: 'cancelled' },
    late: NEVER,
  })
})

t.test('its steps run in order after the undos, and no failure among them changes anything', async (t) => {
  const route = world.actor({ json: { id: 'undo' } })
  const telling = (id: string, more?: Json): Json =>
    call(id, route, more, { path: `${route.path}/{{ item | default: '${id}' }}` })
  const escalating = await api.addGate([says('x')], { failureAction: 'escalate' })
  const finals = [
    telling('first'),
    stepOf('fail', 'broken'),
    value('asks', 'y', { gates: [escalating] }),
    telling('skipped', { when: "outcome.status == 'completed'" }),
    loopOver('each', ['{{ steps.broken.error.kind }}'], telling('')),
  ]
  const execution = await api.run([call('a', route, { undo: undoneAt(route) }), BAD], {}, { finally: finals })
  t.equal(endOf(execution), 'failed aborted at bad: No.')
  t.strictSame(
    route.visits.slice(1).map(({ url }) => url.replace(/.*\//, '')),
    ['undo', 'first', 'aborted'],
  )
  t.match(execution.stepResults, {
    broken: { status: 'failed' },
    asks: { error: { kind: 'gate_failed' } },
    skipped: { status: 'skipped' },
  })
})

t.test('a fork runs it again with new keys, and a cancel without undos leaves it out', async (t) => {
  const route = world.actor({})
  const more = { finally: [call('tell', route)] }
  const { executionId } = await api.run([value('a', 1)], {}, more)
  t.match((await api.steer(executionId, 'fork')).stepResults, { a: { copied: true }, tell: { copied: undefined } })
  t.equal(new Set(route.visits.map(({ headers }) => headers['idempotency-key'])).size, 2)
  t.match(refusalOf(await api.post(`/executions/${executionId}/fork`, { results: { tell: 1 } })), /always runs again/)
  const ended = await api.steer((await api.run([approve('ok')], {}, more)).executionId, 'cancel', { undo: false })
  t.strictSame([statusesOf(ended), route.visits.length], [{ ok: 'cancelled', tell: 'cancelled' }, 2])
})

t.test("a cancelled child runs its own before its parent's", async (t) => {
  const route = world.actor({})
  const telling = (who: string): Json => ({
    finally: [call('tell', route, {}, { body: { who, as: '{{ outcome.status }}' } })],
  })
  const sub = await api.addWorkflow([approve('ok')], telling('child'))
  await api.steer((await api.run([child('sub', sub)], {}, telling('parent'))).executionId, 'cancel')
  t.strictSame(
    route.visits.map(({ body }) => body),
    [
      { who: 'child', as: 'cancelled' },
      { who: 'parent', as: 'cancelled' },
    ],
  )
})

t.test('a model call that the budget does not cover fails, and pauses nothing', async (t) => {
  const finals = [ask('write', world.actor(), 'x'), value('last', 1)]
  const execution = await api.run([value('a', 1)], {}, { finally: finals, budget: { maxTokens: 1 } })
  t.match(execution, {
    status: 'completed',
    stepResults: { write: { error: { kind: 'limit_exceeded' } }, last: { result: 1 } },
  })
})

t.test('what cannot work is refused when it is stored', async (t) => {
  const refusalFor = async (step: Json): Promise<string> =>
    refusalOf(await api.tryWorkflow([value('a', 1)], { finally: [step] }))
  t.match(await refusalFor(approve('ok')), /finally.0 This step waits for a person/)
  t.match(await refusalFor(loopOver('each', [1], stepOf('signal', ''))), /finally.0 A step inside it waits/)
  t.match(await refusalFor(value('a', 1)), /finally.0.id .*already/)
  t.match(await refusalFor(value('b', 1, { needs: ['a'] })), /finally.0.dependencies .*in order/)
  t.match(await refusalFor(value('b', 1, { undo: undoneAt(world.actor()) })), /finally.0.undo .*cannot have one/)
  t.match(
    refusalOf(await api.tryWorkflow([value('a', '{{ steps.b.result }}')], { finally: [value('b', 1)] })),
    /runs after it/,
  )
})
