// What the API says became of each attempt, step and loop item.
import t from 'tap'
import type { Attempt } from '#src/executions/attempt-schema.js'
import type { LoopItem } from '#src/executions/schema.js'
import { refusalOf } from '../support/api.js'
import { startService } from '../support/service.js'
import { approve, ask, check, child, loopOver, NO, says, stepOf, value, YES } from '../support/steps.js'
import { silence, startWorld } from '../support/world.js'

const world = await startWorld(t)
const api = await startService(t, world.settings)

interface Identified {
  executionId: string
}
const attemptsOf = ({ executionId }: Identified): Promise<Attempt[]> => api.list(`/executions/${executionId}/attempts`)
const fatesOf = async (execution: Identified): Promise<string> =>
  (await attemptsOf(execution)).map(({ path, status }) => `${path} ${status}`).join(', ')
const tea = (more?: object): Promise<string> => api.addGate([says('tea')], more)

t.test('an attempt that another step aborts is cancelled', async (t) => {
  const model = world.actor(silence)
  const steps = [ask('slow', model, 'Hi'), approve('ask', { needs: [] })]
  const executionId = await api.start(await api.addWorkflow(steps))
  await Promise.all([model.visited(), api.until(executionId, 'task.created')])
  t.equal(await fatesOf({ executionId }), 'slow running, ask waiting')
  const ended = await api.answer((await api.peek(executionId)).tasks[0], NO)
  t.equal(await fatesOf(ended), 'slow cancelled, ask rejected')
})

t.test('an approval that is stepped over says why, also in a fork', async (t) => {
  const { tasks } = await api.run([
    approve('refused', {}, { onReject: 'continue' }),
    approve('lapsed', {}, { expiresIn: 1, onExpire: 'continue' }),
    approve('fatal', {}, { expiresIn: 1 }),
  ])
  const { executionId } = await api.answer(tasks[0], { ...NO, comment: 'Too dear' })
  await api.until(executionId, 'execution.failed')
  t.equal(await fatesOf({ executionId }), 'refused rejected, lapsed expired, fatal expired')
  t.strictSame((await attemptsOf({ executionId }))[0]?.review, { by: 'anonymous', ...NO, comment: 'Too dear' })
  for (const { stepResults } of [await api.peek(executionId), await api.steer(executionId, 'fork')])
    t.hasStrict(stepResults, { refused: { status: 'completed', outcome: 'rejected' }, lapsed: { outcome: 'expired' } })
})

t.test("a gate step's verdict is on the answer that it judged, and on no other", async (t) => {
  const steps = [value('a', 'Coffee'), value('b', 'Cocoa')]
  const cases = [
    [check('g', await tea()), 'a completed, b rejected, g rejected'],
    [check('g', await tea(), {}, { content: '{{ steps.a.result }}' }), 'a rejected, b completed, g rejected'],
    [
      check('g', await tea(), {}, { content: 'Milk', metadata: { of: '{{ steps.a.result }}' } }),
      'a completed, b completed, g rejected',
    ],
    [check('g', await tea({ failureAction: 'warn' })), 'a completed, b completed, g completed'],
  ] as const
  for (const [gate, fates] of cases) {
    const ended = await api.run([...steps, gate])
    t.equal(await fatesOf(ended), fates)
    for (const id of ['a', 'b'])
      t.equal(ended.stepResults[id]?.outcome, fates.includes(`${id} rejected`) ? 'rejected' : undefined)
  }
})

t.test('a repair leaves the first answer rejected, and the gate step tells what it judged', async (t) => {
  const writer = world.actor('Coffee', 'Green tea')
  const ended = await api.run([ask('a', writer, 'Hi'), check('g', await tea({ failureAction: 'retry' }))])
  t.equal(await fatesOf(ended), 'a rejected, g rejected, a completed, g completed')
  t.strictSame(
    (await attemptsOf(ended)).flatMap(({ judged }) => judged ?? []),
    [{ a: 'Coffee' }, { a: 'Green tea' }],
  )
  t.strictSame([ended.stepResults.a?.outcome, ended.stepResults.a?.retry], [undefined, undefined])
})

t.test('an escalated answer is approved, rejected or corrected', async (t) => {
  const gateId = await tea({ failureAction: 'escalate' })
  for (const steps of [[value('a', 'Coffee', { gates: [gateId] })], [value('a', 'Coffee'), check('g', gateId)]]) {
    const decide = async (answer: object) => api.answer((await api.run([...steps, value('z', 1)])).tasks[0], answer)
    const approved = await decide(YES)
    t.match(await fatesOf(approved), /^a completed/)
    t.strictSame([approved.stepResults.a?.outcome, approved.stepResults.a?.corrected], [undefined, undefined])
    t.match(await fatesOf(await decide(NO)), /^a rejected/)

    const ended = await decide({ ...YES, result: 'Tea', comment: 'No coffee' })
    const corrected = { by: 'anonymous', comment: 'No coffee' }
    t.hasStrict((await attemptsOf(ended))[0], {
      status: 'corrected',
      answer: 'Coffee',
      corrected: { ...corrected, result: 'Tea' },
    })
    for (const { stepResults } of [ended, await api.steer(ended.executionId, 'fork', { fromStep: 'z' })])
      t.hasStrict(stepResults.a, { result: 'Tea', corrected })
  }
})

t.test('a step that waits for a retry gives the cause and the time', async (t) => {
  const steps = [ask('a', world.actor({ status: 500 }), 'Hi')]
  const executionId = await api.start(await api.addWorkflow(steps, { retryPolicy: { retryDelay: 40_000 } }))
  const { time, delay } = await api.until(executionId, 'step.retrying')
  t.hasStrict((await api.peek(executionId)).stepResults.a?.retry, {
    attempt: 2,
    reason: 'error',
    error: { kind: 'unavailable' },
    time: new Date(Date.parse(String(time)) + Number(delay)).toISOString(),
  })
  const ended = await api.steer(executionId, 'cancel')
  t.strictSame([ended.stepResults.a?.retry, await fatesOf(ended)], [undefined, 'a failed'])
})

t.test('items are counted, and filtered by status in their own order', async (t) => {
  const inner = await api.addWorkflow([
    approve('ask'),
    stepOf('fail', 'no', { message: 'No.' }, { when: 'steps.ask.result.comment' }),
  ])
  const { executionId, tasks } = await api.run([loopOver('each', [0, 1, 2, 3], child('', inner), { maxFailures: 3 })])
  const answer = (index: number, more = {}) =>
    api.answer(
      tasks.find(({ path }) => path === `each/${index}/ask`),
      { ...YES, ...more },
    )
  const indexesOf = async (query: string): Promise<number[]> =>
    (await api.list<LoopItem>(`/executions/${executionId}/items?${query}`)).map(({ index }) => index)
  await answer(3, { comment: 'Fail' })
  await answer(0, { comment: 'Fail' })
  t.strictSame((await answer(2)).stepResults.each?.items, { total: 4, ended: 3, failed: 2 })
  for (const [status, indexes] of Object.entries({ failed: [0, 3], completed: [2], waiting: [1], running: [] }))
    for (const loop of ['', 'path=each&']) t.strictSame(await indexesOf(`${loop}status=${status}`), indexes)
  t.strictSame(await indexesOf('path=each&status=failed&per_page=1&page=2'), [3])
  await api.steer(executionId, 'cancel')
  t.strictSame([await indexesOf('path=each&status=cancelled'), await indexesOf('path=each&status=waiting')], [[1], []])
  t.match(refusalOf(await api.get(`/executions/${executionId}/items?status=done`)), /^400 .*status/)
})

t.test('one item is read with its result', async (t) => {
  const { executionId } = await api.run([loopOver('each', ['Ada'], value('', 'Dear {{ item }}'))])
  const at = `/executions/${executionId}/items?item=`
  t.hasStrict(await api.list(`${at}each/0`), [{ index: 0, status: 'completed', result: 'Dear Ada' }])
  for (const query of ['each', 'each/1', '~result', '__proto__', 'each/0&status=failed', 'each/0&path=other'])
    t.strictSame(await api.list(at + query), [])
})
