// What a reviewer is told of a task, open or closed, and how a correction is tried.
import { join } from 'node:path'
import { sql } from 'kysely'
import t from 'tap'
import { openDatabase } from '#src/db/database.js'
import type { Task } from '#src/executions/schema.js'
import type { TaskDetails, Trial } from '#src/executions/task-schema.js'
import { fillApprovers } from '#src/executions/task-store.js'
import { AUTH, holding, withKey } from '../support/access.js'
import { dataOf, type Reply, refusalOf } from '../support/api.js'
import { startService } from '../support/service.js'
import { approve, ask, check, child, loopOver, NO, requirement, says, stepOf, value, YES } from '../support/steps.js'
import { startWorld } from '../support/world.js'

const world = await startWorld(t)
const service = await startService(t, { ...world.settings, auth: AUTH })
const api = holding(service)
const ana = await withKey(service, { name: 'ana', role: 'approver' })
const MAIL = { to: 'a customer', body: 'Hello' }

const escalating = (word: string): Promise<string> => api.addGate([says(word)], { failureAction: 'escalate' })
const detailsOf = async (task?: Task): Promise<TaskDetails> =>
  dataOf(await ana.get<TaskDetails>(`/tasks/${task?.taskId}/details`))
const tryOut = (task: Task | undefined, result: unknown): Promise<Reply<Trial>> =>
  ana.post(`/tasks/${task?.taskId}/try`, { result })
const verdictsOn = async (task: Task | undefined, result: unknown): Promise<boolean[]> =>
  dataOf(await tryOut(task, result)).evaluations.map(({ passed }) => passed)

t.test(
  "an escalation has the step's own result and all verdicts, and a correction is tried by the pinned gates",
  async (t) => {
    const [please, thanks] = [await escalating('please'), await escalating('thanks')]
    const signed = await api.addGate([requirement('custom', { expression: "metadata.to == 'a customer'" })])
    const gates = [
      ...[please, thanks].map((gateId) => ({ gateId, content: '{{ result.body }}' })),
      { gateId: signed, metadata: { to: '{{ result.to }}' } },
    ]
    const {
      executionId,
      tasks: [task],
    } = await api.run([value('mail', MAIL, { gates })])
    t.hasStrict(task, { result: MAIL, content: 'Hello', evaluation: { gateId: please } })
    t.strictSame(
      task?.evaluations?.map(({ passed }) => passed),
      [false, false, true],
    )
    t.strictSame(await api.list(`/tasks?executionId=${executionId}`), [task])

    await api.send('PUT', `/gates/${please}`, { definition: { id: please, requirements: [says('other')] } })
    const traces = async (): Promise<unknown[]> => [
      await api.list(`/executions/${executionId}/events`),
      await api.list(`/gates/${thanks}/evaluations`),
      await api.list('/audit'),
    ]
    const before = await traces()
    t.strictSame(await verdictsOn(task, { to: 'thanks', body: 'please' }), [true, false, false])
    t.strictSame(await verdictsOn(task, { ...MAIL, body: 'please and thanks' }), [true, true, true])
    t.match(refusalOf(await tryOut(task, { to: 'nobody' })), /^400 .*"result.body" is not defined/)
    t.strictSame(await traces(), before, 'nothing is recorded')
    await api.answer(task, YES)
    t.equal((await tryOut(task, MAIL)).status, 409)
  },
)

t.test('under a gate step the result is that of the judged step', async (t) => {
  const gateId = await escalating('please')
  for (const content of ['{{ steps.mail.result.body }}', '{{ previous.body }}', '{{ letter.body }}']) {
    const steps = [value('mail', MAIL, { output: 'letter' }), check('polite', gateId, {}, { content })]
    const [task] = (await api.run(steps)).tasks
    const tried = [
      await verdictsOn(task, { ...MAIL, body: 'please' }),
      await verdictsOn(task, { to: 'please', body: 'Hi' }),
    ]
    t.strictSame([task?.result, tried], [MAIL, [[true], [false]]], content)
  }
})

t.test('a trial asks the judges, and takes only what the answer could be', async (t) => {
  const judge = world.actor('{"reason":"Curt.","score":0}')
  const gates = [
    await api.addGate([requirement('llm_judge', { rubric: 'Kind?', model: judge.model })], {
      failureAction: 'escalate',
    }),
  ]
  const responseSchema = { type: 'object', required: ['body'] }
  const {
    tasks: [task],
  } = await api.run([ask('mail', world.actor(JSON.stringify(MAIL)), 'Write.', { gates }, { responseSchema })])
  t.strictSame([await verdictsOn(task, { body: 'Dear friend' }), judge.visits.length], [[false], 2])
  t.match(JSON.stringify(judge.visits[1]?.body), 'Dear friend')
  t.match(refusalOf(await tryOut(task, {})), /^400 .*\/result/)
  t.match((await detailsOf(task)).prompt, [{ role: 'user', content: 'Write.' }])
  t.match(
    refusalOf(await tryOut((await api.run([approve('ok')])).tasks[0], 'x')),
    /INVALID_OPERATION Only an escalation/,
  )
})

t.test("the details give the step's name and what it reads, inside a child and a loop too", async (t) => {
  const each = { ...loopOver('each', ['tea'], approve('', {}, { approvers: ['ben'] })), name: 'Check each line' }
  const inner = await api.addWorkflow([value('total', 12), each])
  const outer = await api.addWorkflow([child('order', inner, { customer: 'Zoe' })])
  const {
    tasks: [task],
  } = await api.execute(outer, { labels: { shop: 'north' } })
  t.strictSame(await detailsOf(task), {
    task,
    stepName: 'Check each line',
    labels: { shop: 'north' },
    inputs: { customer: 'Zoe' },
    item: 'tea',
    previous: [{ stepId: 'total', result: 12 }],
    refusal: 'Only "ben" may answer this task, and you are "ana".',
  })
})

t.test('a closed task keeps its question and its answer until it is erased', async (t) => {
  const gates = [await escalating('tea')]
  const cases: [object, object][] = [
    [approve('a', {}, { schema: { type: 'object' } }), { ...YES, comment: 'Fine', data: { amount: 3 } }],
    [approve('a'), { ...NO, comment: 'Too much' }],
    [value('a', 'coffee', { gates }), { ...YES, result: 'tea' }],
    [value('a', 'coffee', { gates }), YES],
    [stepOf('prompt', 'a', { prompt: 'Hi', model: 'caller' }, { gates }), { result: 'coffee' }],
  ]
  for (const [step, answer] of cases) {
    const [task] = (await api.run([step])).tasks
    await api.answer(task, answer)
    const { task: asked, closing } = await detailsOf(task)
    t.strictSame([asked, closing?.reason, closing?.by, closing?.answer], [task, 'answered', 'ops', answer])
    t.equal((await api.get(`/tasks/${task?.taskId}`)).status, 409)
  }

  const {
    executionId,
    tasks: [task],
  } = await api.run([approve('a')])
  await api.steer(executionId, 'cancel')
  t.equal((await detailsOf(task)).closing?.reason, 'cancelled')
  t.equal((await api.get(`/tasks/${task?.taskId}7/details`)).status, 404)
  await api.send('DELETE', `/executions/${executionId}`)
  t.equal((await api.get(`/tasks/${task?.taskId}/details`)).status, 404)

  const expiring = await api.start(await api.addWorkflow([approve('a', {}, { expiresIn: 1 })]))
  const { taskId } = await api.until(expiring, 'task.created')
  await api.until(expiring, 'execution.failed')
  t.equal((await detailsOf({ taskId } as Task)).closing?.reason, 'expired')
})

t.test('tasks in the first format gain their result, their verdicts and their approvers', async (t) => {
  const gates = [{ gateId: await escalating('please'), content: '{{ result.body }}' }]
  const approvals = ['ana', 'ben'].map((name) => approve(name, { needs: [] }, { approvers: [name] }))
  const { executionId } = await api.run([value('mail', MAIL, { gates }), ...approvals])
  await service.stop()
  const db = await openDatabase(join(service.folder, 'test.db'))
  await db.write(async (tx) => {
    await sql`update tasks set approvers = null, body = json_remove(body, '$.result', '$.reports')`.execute(tx)
    await fillApprovers(tx)
  })
  await db.close()
  ana.url = (await service.restart()).url
  const tasks = await ana.list<Task>(`/tasks?mine=true&executionId=${executionId}`)
  t.strictSame(tasks.map(({ stepId }) => stepId).sort(), ['ana', 'mail'])
  t.hasStrict(
    tasks.find(({ kind }) => kind === 'escalation'),
    { result: MAIL, evaluations: [{ passed: false }] },
  )
})
