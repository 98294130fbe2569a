import t from 'tap'
import { dataOf, type Json, refusalOf } from '../support/api.js'
import { startService } from '../support/service.js'
import { approve, endOf, NO, resultsOf, stepOf, value, YES } from '../support/steps.js'

const api = await startService(t)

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
