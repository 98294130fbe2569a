// Loops, children, and the signals that reach them.
import t from 'tap'
import { type Json, refusalOf } from '../support/api.js'
import { startService } from '../support/service.js'
import {
  approve,
  ask,
  child,
  loopOver,
  endOf,
  NO,
  resultsOf,
  statusesOf,
  stepOf,
  value,
  YES,
} from '../support/steps.js'
import { gateway, startWorld } from '../support/world.js'

const world = await startWorld(t)
const api = await startService(t, world.settings)

t.test('a loop keeps its order and its concurrency, and tolerates what it is told to', async (t) => {
  const first = gateway<string>()
  const model = world.actor(({ asked }) =>
    asked === 'a' ? first.opened : asked === 'b' ? { status: 400 } : asked === 'c' ? 'C' : (first.open('A'), 'D'),
  )
  const execution = await api.run([
    loopOver('loop', ['a', 'b', 'c', 'd'], ask('', model, '{{ item }}'), { concurrency: 2, maxFailures: 1 }),
    value('errors', '{{ steps.loop.errors }}'),
  ])
  t.hasStrict(resultsOf(execution), { loop: ['A', null, 'C', 'D'], errors: [{ index: 1, kind: 'bad_request' }] })
  t.strictSame(model.asked.slice(2), ['c', 'd'], 'one at a time beside the item that is held')

  const loop = await api.addWorkflow([
    loopOver('loop', '{{ items }}', value('', '{{ 6 | divided_by: item }}', { when: 'item != 1' })),
  ])
  const over = async (items: unknown): Promise<unknown> =>
    api.execute(loop, { inputs: { items } }).then((ended) => (ended.error ? endOf(ended) : resultsOf(ended).loop))
  t.strictSame([await over([]), await over(null), await over([1, 2])], [[], [], [null, 3]])
  t.match(await over('text'), /template_error .*must be a list/)
  t.match(await over([2, 0]), /template_error at loop: Item 1 failed/)
})

t.test('repeat sees its last result, and is bounded', async (t) => {
  const counting = (until: string): Json =>
    stepOf('repeat', 'r', { step: value('', '{{ last | default: 10 | plus: index }}'), until, maxIterations: 4 })
  t.strictSame(resultsOf(await api.run([counting('result > 12')])), { r: 13 })
  t.match(endOf(await api.run([counting('false')])), /limit_exceeded .*4 rounds/)
})

t.test('loops and children nest, and their tasks show on the root', async (t) => {
  const inner = await api.addWorkflow(
    [approve('ok', {}, { message: 'Send {{ word }}?' }), value('out', '{{ word | upcase }}')],
    { result: '{{ previous }}', inputSchema: { required: ['word'] } },
  )
  const waiting = await api.run([
    loopOver('rows', [['a', 'b'], ['c']], loopOver('', '{{ row }}', child('', inner, { word: '{{ item }}' })), {
      as: 'row',
    }),
  ])
  t.hasStrict(waiting, { status: 'waiting', stepResults: { rows: { status: 'waiting' } } })
  t.strictSame(
    waiting.tasks.map(({ path, message, executionId }) => `${path} ${message} ${executionId}`).sort(),
    ['rows/0/0/ok Send a?', 'rows/0/1/ok Send b?', 'rows/1/0/ok Send c?'].map(
      (task) => `${task} ${waiting.executionId}`,
    ),
  )
  for (const task of waiting.tasks) await api.answer(task, YES)
  t.strictSame((await api.rested(waiting.executionId)).finalResult, { rows: [['A', 'B'], ['C']] })
  t.match(endOf(await api.run([child('sub', inner)])), /validation_error .*"word" is required/)
})

t.test('a child is an execution of its own, whose failure onError may excuse, but not its rejection', async (t) => {
  const broken = await api.addWorkflow([value('oops', '{{ missing }}')])
  const excused = await api.run([
    child('sub', broken, {}, { onError: 'continue' }),
    value('why', '{{ steps.sub.error.kind }}'),
  ])
  t.strictSame(resultsOf(excused), { sub: null, why: 'child_failed' })
  const childId = excused.stepResults.sub?.executionId ?? ''
  t.hasStrict(await api.peek(childId), {
    workflowId: broken,
    status: 'failed',
    parentExecutionId: excused.executionId,
    error: { stepId: 'oops' },
  })
  t.match(refusalOf(await api.post(`/executions/${childId}/cancel`)), /^409 INVALID_OPERATION .*is a child/)

  const asking = await api.run([
    child('sub', await api.addWorkflow([approve('ok')]), {}, { onError: 'continue' }),
    value('pay', 1),
  ])
  t.match(endOf(await api.answer(asking.tasks[0], NO)), /^failed child_failed at sub: .*rejected/)
})

t.test('a signal goes to one step, whether it comes early or late, and to a root or its child', async (t) => {
  const listening = await api.addWorkflow([stepOf('signal', 'late', { name: 'paid {{ n }}' })], {
    result: '{{ previous }}',
  })
  const { executionId, tasks } = await api.run([
    approve('hold'),
    stepOf('signal', 'early'),
    child('sub', listening, { n: 1 }),
  ])
  await api.steer(executionId, 'signals/early', [1])
  const waiting = await api.answer(tasks[0], YES)
  t.strictSame(statusesOf(waiting), { hold: 'completed', early: 'completed', sub: 'waiting' })
  const ended = await api.steer(waiting.stepResults.sub?.executionId ?? '', 'signals/paid%201', { amount: 5 })
  t.hasStrict(ended, {
    executionId,
    status: 'completed',
    stepResults: { early: { result: [1] }, sub: { result: { amount: 5 } } },
  })
  t.match(refusalOf(await api.post(`/executions/${executionId}/signals/early`)), /^409 INVALID_OPERATION/)
})

t.test('a signal sent to one child is not taken by the child beside it, early or late', async (t) => {
  const order = await api.addWorkflow([stepOf('signal', 'paid'), stepOf('signal', 'sent')], {
    result: ['{{ steps.paid.result }}', '{{ steps.sent.result }}'],
  })
  const { executionId } = await api.run([loopOver('orders', [1, 2], child('', order)), stepOf('signal', 'closed')])
  const [first, second] = [`${executionId}.1`, `${executionId}.2`]
  await api.steer(first, 'signals/closed', { closed: true })
  await api.steer(first, 'signals/sent', { sent: 1 })
  await api.steer(second, 'signals/paid', { paid: 2 })
  await api.steer(second, 'signals/sent', { sent: 2 })
  t.strictSame(resultsOf(await api.steer(first, 'signals/paid', { paid: 1 })), {
    orders: [
      [{ paid: 1 }, { sent: 1 }],
      [{ paid: 2 }, { sent: 2 }],
    ],
    closed: { closed: true },
  })
})
