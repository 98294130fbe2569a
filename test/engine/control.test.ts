// Tasks, pausing and cancelling, idempotency, forks and budgets.
import t from 'tap'
import type { Execution } from '#src/executions/schema.js'
import { AUTH, holding, withKey } from '../support/access.js'
import { dataOf, type Json, refusalOf } from '../support/api.js'
import { startService } from '../support/service.js'
import {
  approve,
  ask,
  call,
  check,
  child,
  loopOver,
  endOf,
  NO,
  requirement,
  resultsOf,
  says,
  statusesOf,
  stepOf,
  value,
  YES,
} from '../support/steps.js'
import { type Actor, gateway, silence, startWorld } from '../support/world.js'

const world = await startWorld(t)
const priced = world.actor('paid')
const api = await startService(t, {
  ...world.settings,
  models: { [priced.model]: { inputPrice: 1000, outputPrice: 10_000 } },
})
const keysOf = (route: Actor): unknown[] => route.visits.map(({ headers }) => headers['idempotency-key'])

t.test('a wrong answer leaves a task open, and the first right one wins', async (t) => {
  const schema = { type: 'object', required: ['limit'], properties: { limit: { type: 'number' } } }
  const { executionId, tasks } = await api.run([approve('ok', {}, { message: 'Lend {{ sum }}?', schema })], { sum: 5 })
  const [task] = tasks
  t.hasStrict(task, { kind: 'approval', message: 'Lend 5?', schema, url: `${api.url}/console/tasks/${task?.taskId}` })
  for (const wrong of [{}, YES, { ...YES, data: { limit: '1' } }, { ...NO, result: 'x' }, { decision: 'yes' }])
    t.match(refusalOf(await api.tryAnswer(task, wrong)), /^400 /)
  t.strictSame(
    [
      await api.list(`/tasks?kind=approval&executionId=${executionId}`),
      dataOf(await api.get(`/tasks/${task?.taskId}`)),
    ],
    [[task], task],
  )

  const replies = await Promise.all([1, 2, 3].map((limit) => api.tryAnswer(task, { ...YES, data: { limit } })))
  t.strictSame(
    replies.map(({ status }) => status).sort((a, b) => a - b),
    [200, 409, 409],
  )
  t.strictSame(resultsOf(await api.peek(executionId)).ok, {
    ...YES,
    comment: null,
    data: { limit: replies.findIndex(({ status }) => status === 200) + 1 },
    by: 'anonymous',
  })
  for (const taskId of ['nonsense', task?.taskId.replace(/1$/, '2')])
    t.match(refusalOf(await api.post(`/tasks/${taskId}/complete`, YES)), /^404 .*no task/)
})

t.test("the caller's answer must fit the step's schema, as text or as a value", async (t) => {
  const workflowId = await api.addWorkflow([
    stepOf('prompt', 'a', { prompt: 'Count.', responseSchema: { type: 'object', required: ['n'] } }),
  ])
  for (const result of ['Sure:\n```json\n{"n": 1}\n```', { n: 1 }]) {
    const [task] = (await api.execute(workflowId)).tasks
    t.match(refusalOf(await api.tryAnswer(task, { result: '{"m": 1}' })), /^400 .*"n" is required/)
    t.strictSame(resultsOf(await api.answer(task, { result })), { a: { n: 1 } })
  }
})

t.test('a rejection stops the work unless the approval itself says to go on', async (t) => {
  const rejecting = async (more: Json, config: Json) =>
    api.answer(
      (await api.run([approve('ok', more, config), value('next', '{{ steps.ok.result.decision }}')])).tasks[0],
      NO,
    )
  t.match(endOf(await rejecting({ onError: 'continue' }, {})), /^failed rejected/)
  t.equal(resultsOf(await rejecting({}, { onReject: 'continue' })).next, 'reject')
})

t.test('confirmations come before each step that will run, and `rest` ends them', async (t) => {
  const workflowId = await api.addWorkflow([
    value('skipped', 0, { when: 'false' }),
    value('a', 1),
    value('b', 2),
    value('c', 3, { needs: ['a'] }),
    value('d', 4),
  ])
  const first = await api.execute(workflowId, { executionOptions: { runtime: 'cli' } })
  t.hasStrict(first, { status: 'waiting', tasks: [{ kind: 'confirmation', step: { id: 'a', type: 'transform' } }] })
  const second = await api.answer(first.tasks[0], YES)
  t.strictSame(
    second.tasks.map(({ stepId }) => stepId),
    ['b', 'c'],
  )
  t.equal((await api.answer(second.tasks[0], { ...YES, rest: true })).status, 'completed')
  t.equal(
    (await api.execute(workflowId, { executionOptions: { runtime: 'cli', stepConfirmation: false } })).status,
    'completed',
  )
  t.match(
    endOf(
      await api.answer((await api.execute(workflowId, { executionOptions: { stepConfirmation: true } })).tasks[0], NO),
    ),
    /^failed rejected at a/,
  )
})

t.test(
  "a pause lets what is in flight finish, and starts nothing, not even a child's step or a loop's item",
  async (t) => {
    const answer = gateway<string>()
    const model = world.actor(() => answer.opened)
    const inner = await api.addWorkflow([loopOver('loop', [1, 2], ask('', model, '{{ item }}'), { concurrency: 1 })])
    const executionId = await api.start(await api.addWorkflow([child('sub', inner), value('last', 1)]))
    await model.visited()
    const paused = await api.steer(executionId, 'pause')
    t.hasStrict(paused, { status: 'paused', pauseReason: 'request' })
    answer.open('done')
    const childId = paused.stepResults.sub?.executionId ?? ''
    await api.until(childId, 'step.completed')
    t.strictSame(
      [(await api.peek(childId)).status, (await api.list(`/executions/${childId}/attempts`)).length],
      ['paused', 2],
    )
    t.strictSame([(await api.steer(executionId, 'resume')).status, model.asked], ['completed', ['1', '2']])
    for (const action of ['pause', 'resume', 'cancel'])
      t.match(refusalOf(await api.post(`/executions/${executionId}/${action}`)), /^409 INVALID_OPERATION/)
  },
)

t.test('cancelling reaches children, their calls and their tasks', async (t) => {
  const model = world.actor(silence)
  const executionId = await api.start(
    await api.addWorkflow([child('sub', await api.addWorkflow([ask('a', model, 'A'), approve('b', { needs: [] })]))]),
  )
  const { closed } = await model.visited()
  const [task] = (await api.peek(executionId)).tasks
  const cancelled = await api.steer(executionId, 'cancel')
  await closed
  t.strictSame(
    [cancelled.status, statusesOf(await api.peek(cancelled.stepResults.sub?.executionId ?? ''))],
    ['cancelled', { a: 'cancelled', b: 'cancelled' }],
  )
  t.match(refusalOf(await api.tryAnswer(task, YES)), /^409 CONFLICT/)
})

t.test('an idempotency key starts one execution of one workflow', async (t) => {
  const route = world.actor({ json: {} })
  const [one, other] = [await api.addWorkflow([call('a', route)]), await api.addWorkflow([value('a', 1)])]
  const execute = (workflowId: string, inputs: Json) =>
    api.post<Execution>(`/workflows/${workflowId}/execute?wait=9000`, { inputs }, { 'idempotency-key': 'k' })
  const replies = await Promise.all(
    [...Array(10).keys()].map((count) => execute(one, count % 2 ? { a: 1, b: 2 } : { b: 2, a: 1 })),
  )
  t.strictSame(
    [
      new Set(replies.map((reply) => dataOf(reply).executionId)).size,
      route.visits.length,
      dataOf(await api.get(`/workflows/${one}/metrics`)).executions,
    ],
    [1, 1, 1],
  )
  t.match(refusalOf(await execute(one, {})), /^409 CONFLICT/)
  t.equal((await execute(other, {})).status, 200)
})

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

t.test('a budget pauses before a call that might not fit, and goes on with a higher total', async (t) => {
  const workflowId = await api.addWorkflow([ask('a', priced, 'A', {}, { maxTokens: 10 }), ask('b', priced, 'B')], {
    budget: { maxCost: 1 },
  })
  const { executionId, ...paused } = await api.execute(workflowId)
  t.hasStrict(paused, { status: 'paused', pauseReason: 'budget', usage: { cost: 0.037 } })
  t.match(paused.pauseMessage, /may cost 40\.968, and 0\.037 of the budget's 1 is used/)
  t.equal((await api.steer(executionId, 'resume')).status, 'paused')
  t.hasStrict(await api.steer(executionId, 'resume', { budget: { maxCost: 50 } }), {
    status: 'completed',
    usage: { cost: 0.074 },
  })
  t.strictSame(
    priced.visits.map(({ body }) => body.max_tokens),
    [10, 4096],
  )
  t.match(
    endOf(await api.execute(workflowId, { executionOptions: { budget: { onExceeded: 'fail' } } })),
    /^failed limit_exceeded at b: .*budget's 1 /,
  )
  const unpriced = await api.addWorkflow([ask('a', world.actor(), 'A')])
  t.match(
    refusalOf(await api.post(`/workflows/${unpriced}/execute`, { executionOptions: { budget: { maxCost: 1 } } })),
    /^400 .*needs a price/,
  )
})

t.test(
  'a budget counts calls in flight, repairs, judges and children, and lets a small call past a large one',
  async (t) => {
    const release = gateway<string>()
    const held = world.actor(() => release.opened)
    const capped = (id: string, model: Actor, maxTokens: number, more?: Json): Json =>
      ask(id, model, id, { needs: [], ...more }, { maxTokens })
    const executionId = await api.start(
      await api.addWorkflow([capped('a', held, 60), capped('b', held, 60), capped('small', world.actor(), 5)], {
        budget: { maxTokens: 100 },
      }),
    )
    await api.until(executionId, 'step.completed', 'small')
    t.strictSame([(await held.visited()).asked, held.visits.length], ['a', 1])
    release.open('done')
    t.equal((await api.rested(executionId)).status, 'completed')

    const judge = world.actor()
    const judged = await api.addWorkflow([
      value('a', 1, {
        gates: [await api.addGate([requirement('llm_judge', { rubric: 'Good?', model: judge.model })])],
      }),
    ])
    t.strictSame(
      [(await api.run([child('sub', judged)], {}, { budget: { maxTokens: 4000 } })).pauseReason, judge.visits.length],
      ['budget', 0],
    )
    const repaired = capped('a', world.actor('plain'), 20, {
      gates: [await api.addGate([says('tea')], { failureAction: 'retry' })],
    })
    t.hasStrict(await api.run([repaired], {}, { budget: { maxTokens: 40 } }), {
      pauseReason: 'budget',
      usage: { outputTokens: 3 },
    })
    const frugal = await api.addWorkflow([capped('a', world.actor(), 50)], { budget: { maxTokens: 10 } })
    t.match(endOf(await api.run([child('sub', frugal)])), /^failed child_failed .*limit_exceeded/)
  },
)

t.test('a budget that has run out does not wait for a call to a service', async (t) => {
  const steps = [call('slow', world.actor(silence)), ask('a', world.actor(), 'A', { needs: [] })]
  t.equal((await api.run(steps, {}, { budget: { maxTokens: 5 } })).pauseReason, 'budget')
  t.match(endOf(await api.run(steps, {}, { budget: { maxTokens: 5, onExceeded: 'fail' } })), /^failed limit_exceeded/)
})

t.test("a child's maxCost needs prices only for what that child can call", async (t) => {
  const free = ask('free', world.actor(), 'A')
  const capping = async (step: Json): Promise<Json> =>
    child('sub', await api.addWorkflow([step], { budget: { maxCost: 50 } }))
  t.equal((await api.run([free, await capping(ask('paid', priced, 'B'))])).status, 'completed')
  const workflowId = await api.addWorkflow([await capping(child('deeper', await api.addWorkflow([free])))])
  t.match(refusalOf(await api.post(`/workflows/${workflowId}/execute`)), /^400 .*needs a price/)
})
