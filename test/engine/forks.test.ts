import t from 'tap'
import type { Execution } from '#src/executions/schema.js'
import { AUTH, holding, withKey } from '../support/access.js'
import { dataOf, refusalOf } from '../support/api.js'
import { startService } from '../support/service.js'
import {
  approve,
  ask,
  call,
  check,
  child,
  loopOver,
  endOf,
  requirement,
  resultsOf,
  statusesOf,
  stepOf,
  value,
  YES,
} from '../support/steps.js'
import { type Actor, startWorld } from '../support/world.js'

const world = await startWorld(t)
const api = await startService(t, world.settings)
const keysOf = (route: Actor): unknown[] => route.visits.map(({ headers }) => headers['idempotency-key'])

t.test("a fork pays only for what had not completed, down to a loop's items and a child's steps", async (t) => {
  const model = world.actor(({ asked }) =>
    asked === 'b2' && model.asked.filter((each) => each === 'b2').length === 1 ? { status: 400 } : asked,
  )
  const inner = await api.addWorkflow(
    [ask('one', model, '{{ word }}1'), ask('two', model, '{{ word }}2', {}, { history: true })],
    { result: '{{ previous }}' },
  )
  const source = await api.run([
    ask('first', model, 'start'),
    loopOver('loop', ['a', 'b', 'c'], child('', inner, { word: '{{ item }}' }), { concurrency: 1 }),
  ])
  const fork = await api.steer(source.executionId, 'fork')
  t.strictSame(model.asked, ['start', 'a1', 'a2', 'b1', 'b2', 'b2', 'c1', 'c2'])
  t.strictSame(model.visits[5]?.messages, model.visits[4]?.messages)
  dataOf(await api.send('DELETE', `/executions/${source.executionId}`))
  await api.restart()
  t.hasStrict(await api.peek(fork.executionId), {
    forkedFrom: source.executionId,
    finalResult: { loop: ['a2', 'b2', 'c2'] },
    stepResults: { first: { result: 'start', copied: true } },
  })
})

t.test('a fork keeps the key of a call that may have arrived, and not of one that is rerun on purpose', async (t) => {
  const route = world.actor({ status: 504 }, { status: 504 }, { json: {} })
  let execution = await api.run([value('a', 1), call('pay', route, { retries: 0 })])
  for (const body of [{}, { fromStep: 'a' }, {}, { fromStep: 'a' }])
    execution = await api.steer(execution.executionId, 'fork', body)
  const [first, ...later] = keysOf(route)
  t.strictSame(
    later.map((key) => key === first),
    [true, true, false],
  )
  t.match(
    refusalOf(await api.post(`/executions/${execution.executionId}/fork`, { fromStep: 'pey' })),
    /^400 .*Did you mean "pay"/,
  )
  t.match(
    refusalOf(await api.post(`/executions/${(await api.run([approve('a')])).executionId}/fork`)),
    /^409 INVALID_OPERATION/,
  )
})

t.test('useLatest reruns what changed, what follows it, and approvals', async (t) => {
  const model = world.actor()
  const promptId = await api.addPrompt({ template: 'old', model: model.model })
  const waiting = await api.run([
    ask('same', model, 'same'),
    approve('ok'),
    stepOf('prompt', 'changed', { promptId }),
    ask('after', model, 'after {{ previous }}'),
  ])
  await api.answer(waiting.tasks[0], YES)
  dataOf(
    await api.send('PUT', `/prompts/${promptId}`, {
      definition: { id: promptId, template: 'new', model: model.model },
    }),
  )
  t.equal((await api.steer(waiting.executionId, 'fork')).status, 'completed')
  await api.answer((await api.steer(waiting.executionId, 'fork', { useLatest: true })).tasks[0], YES)
  t.strictSame(model.asked, ['same', 'old', 'after old', 'new', 'after new'])
})

t.test("useLatest takes a prompt's newest revision when the prompt itself was executed", async (t) => {
  const { model } = world.actor()
  const id = await api.addPrompt({ template: 'old', model })
  const { executionId } = dataOf(await api.post<Execution>(`/prompts/${id}/execute?wait=9000`))
  dataOf(await api.send('PUT', `/prompts/${id}`, { definition: { id, template: 'new', model } }))
  t.hasStrict(await api.steer(executionId, 'fork'), { revision: 1, finalResult: { [id]: 'old' } })
  t.hasStrict(await api.steer(executionId, 'fork', { useLatest: true }), { revision: 2, finalResult: { [id]: 'new' } })
})

t.test('useLatest puts the budget that was asked for on top of the newest one, and weighs it anew', async (t) => {
  const service = await startService(t, { auth: AUTH })
  const [admin, runner] = [holding(service), await withKey(service, { role: 'runner' })]
  const steps = [value('a', 1)]
  const id = await admin.addWorkflow(steps, { budget: { maxTokens: 1000 } })
  const { executionId } = await runner.execute(id, { executionOptions: { budget: { maxTokens: 500 } } })
  dataOf(
    await admin.send('PUT', `/workflows/${id}`, { definition: { id, steps, budget: { maxTokens: 9, maxCost: 1 } } }),
  )
  t.strictSame((await runner.steer(executionId, 'fork')).budget, { maxTokens: 500 })
  t.match(refusalOf(await runner.post(`/executions/${executionId}/fork`, { useLatest: true })), /^403 .*raise a budget/)
  t.strictSame((await admin.steer(executionId, 'fork', { useLatest: true })).budget, { maxTokens: 500, maxCost: 1 })
})

t.test('in a fork, nothing that was copied outlives the answer that it was built on', async (t) => {
  const judge = world.actor('{"score": 1, "reason": "a"}', '{"score": 0, "reason": "b"}', '{"score": 1, "reason": "c"}')
  const gateId = await api.addGate([requirement('llm_judge', { rubric: 'Good?', model: judge.model })], {
    failureAction: 'retry',
  })
  const source = await api.run([
    ask('write', world.actor('old', 'new'), 'W'),
    check('gate', gateId),
    value('read', '{{ previous }}', { needs: ['write'] }),
  ])
  t.equal(resultsOf(await api.steer(source.executionId, 'fork', { fromStep: 'gate' })).read, 'new')

  const excused = await api.run([
    ask('write', world.actor({ status: 400 }, 'secret'), 'W', { onError: 'continue' }),
    check('gate', await api.addGate([requirement('forbidden_terms', { terms: ['secret'] })])),
  ])
  t.match(endOf(await api.steer(excused.executionId, 'fork')), /^failed gate_failed/)
})

t.test('a fork keeps a copy only while what it read is the same', async (t) => {
  const [pay, unrelated] = [
    world.actor(({ body }) => (body.to === 'bob' ? { status: 400 } : { json: body })),
    world.actor({ json: {} }),
  ]
  const payees = world.actor({ status: 400 }, { json: ['carol', 'dave'] })
  const source = await api.run([
    call('list', payees, { onError: 'continue' }),
    value('fallback', ['alice', 'bob'], { when: "steps.list.status == 'failed'" }),
    call('unrelated', unrelated),
    loopOver(
      'pay',
      '{{ steps.list.result | default: steps.fallback.result }}',
      call('', pay, {}, { body: { to: '{{ item }}' } }),
      { concurrency: 1 },
    ),
  ])
  const fork = await api.steer(source.executionId, 'fork')
  t.strictSame(
    [fork.finalResult, statusesOf(fork).fallback, unrelated.visits.length],
    [{ pay: [{ to: 'carol' }, { to: 'dave' }] }, 'skipped', 1],
  )
  t.not(keysOf(pay)[2], keysOf(pay)[0], 'a completed call that now says something else is a new call')

  const quoting = await api.addWorkflow([
    call('quote', world.actor({ status: 400 }, { json: 9999 }), { onError: 'continue' }),
    approve('ok', {}, { message: 'Pay {{ previous }}?' }),
    call('pay', world.actor({ status: 400 })),
  ])
  const { executionId } = await api.answer((await api.run([child('sub', quoting)])).tasks[0], YES)
  t.equal((await api.steer(executionId, 'fork')).tasks[0]?.message, 'Pay 9999?', 'in a child too')
})

t.test('a fork of a fork repeats no completed call, and keeps a signal that came early', async (t) => {
  const pay = world.actor({ json: {} })
  const inner = await api.addWorkflow([approve('ok'), call('pay', pay)])
  const waiting = await api.run([
    child('sub', inner),
    call('flaky', world.actor({ status: 400 }, { status: 400 }, { json: {} })),
    stepOf('signal', 'go'),
  ])
  await api.steer(waiting.executionId, 'signals/go', 7)
  await api.answer(waiting.tasks[0], YES)
  const plain = await api.steer(waiting.executionId, 'fork')
  const abandoned = await api.steer(
    (await api.steer(plain.executionId, 'fork', { useLatest: true })).executionId,
    'cancel',
  )
  const last = await api.answer((await api.steer(abandoned.executionId, 'fork', { useLatest: true })).tasks[0], YES)
  t.strictSame([last.finalResult, pay.visits.length], [{ go: 7 }, 1])
})
