import t from 'tap'
import type { Execution } from '#src/executions/schema.js'
import { dataOf, type Json, refusalOf } from '../support/api.js'
import { startService } from '../support/service.js'
import { approve, ask, call, child, loopOver, statusesOf, value, YES } from '../support/steps.js'
import { gateway, silence, startWorld } from '../support/world.js'

const world = await startWorld(t)
const api = await startService(t, world.settings)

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
