// Nothing is paid twice, and nothing is charged unsent.
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import t, { type Test } from 'tap'
import { openDatabase } from '#src/db/database.js'
import type { Execution } from '#src/executions/schema.js'
import { type Api, dataOf, refusalOf } from '../support/api.js'
import { startProcess } from '../support/process.js'
import { startRig, tooMany, withSlots } from '../support/rig.js'
import { startService, writeFiles } from '../support/service.js'
import { approve, ask, endOf, resultsOf, stepOf, value } from '../support/steps.js'
import { type Actor, gateway, silence, startWorld } from '../support/world.js'

const world = await startWorld(t)
const BUDGET = { budget: { maxTokens: 99_999 } }
/** What the world's models say that an answer has used. */
const ONE_ANSWER = { inputTokens: 7, outputTokens: 3 }
const NOTHING = { inputTokens: 0, outputTokens: 0 }

const usageOf = ({ usage: { inputTokens, outputTokens } }: Execution) => ({ inputTokens, outputTokens })
const allRested = (api: Api, ids: string[]) => Promise.all(ids.map((id) => api.rested(id)))

/** Fills the provider's one slot, and queues three calls behind that one. */
async function fillQueue(api: Api, model: Actor): Promise<{ sent: string; queued: string[] }> {
  const sent = await api.start(await api.addWorkflow([ask('a', model, 'sent')], BUDGET))
  await model.visited()
  const workflowId = await api.addWorkflow([ask('a', model, 'queued')], BUDGET)
  const queued = await Promise.all([1, 2, 3].map(() => api.start(workflowId)))
  // A process of its own gives no signal of a hold.
  for (const id of queued) while ((await api.peek(id)).stepResults.a?.waitingFor !== 'queue');
  return { sent, queued }
}

t.test('a held call that is cancelled is not charged, and gives up its place', async (t) => {
  const { api } = await startRig(t, withSlots(world, 1))
  const model = world.actor(silence, 'done')
  const { sent, queued } = await fillQueue(api, model)
  t.strictSame(usageOf(await api.steer(queued.pop() ?? '', 'cancel')), NOTHING)
  t.ok((await api.steer(sent, 'cancel')).usage.inputTokens > 0, 'one that was sent is charged')
  t.strictSame([(await allRested(api, queued)).map(endOf), model.visits.length], [['completed', 'completed'], 3])
})

t.test('SIGTERM sends no queued call, and none is charged', async (t) => {
  const service = await startProcess(t, withSlots(world, 1))
  const answer = gateway<string>()
  const model = world.actor(() => answer.opened, 'done')
  const { sent, queued } = await fillQueue(service, model)
  const chatting = service.post('/chat', { model: model.model, messages: [{ role: 'user', content: 'chat' }] })
  // A round trip of its own, so that the request is in the queue by now.
  await service.run([value('a', 1)])
  const exited = service.kill('SIGTERM')
  t.match(refusalOf(await chatting), /is stopping/)
  answer.open('done')
  t.strictSame([await exited, model.asked], [0, ['sent']])
  const ends = await allRested(await service.launch(), [sent, ...queued])
  t.strictSame([ends.map(usageOf), model.visits.length], [ends.map(() => ONE_ANSWER), 4])

  await t.test('after kill -9, only the call that had a slot is charged', async (t) => {
    const cutOff = await fillQueue(service, world.actor(silence, 'done'))
    await service.crash()
    t.strictSame((await allRested(service, cutOff.queued)).map(usageOf), [ONE_ANSWER, ONE_ANSWER, ONE_ANSWER])
    t.equal((await service.rested(cutOff.sent)).usage.outputTokens, 4096 + 3)
  })
})

t.test('ten restarts neither charge a held call nor count as its crashes', async (t) => {
  const { api, begin, held } = await startRig(t, withSlots(world, 1))
  const model = world.actor('done')
  const busy = world.actor(silence)
  // It is taken up first and gets the slot, until the tenth restart makes it fail as crashed.
  await begin([ask('a', busy, 'Hi')])
  await busy.visited()
  const executionId = await begin([ask('a', model, 'Hi')], BUDGET)
  await held(executionId, 'queue')
  for (let restarts = 1; restarts < 10; restarts++) await api.restart().then(() => busy.visited(restarts + 1))
  const ended = await (await api.restart()).rested(executionId)
  t.strictSame([endOf(ended), usageOf(ended), model.visits.length], ['completed', ONE_ANSWER, 1])
})

t.test('a refused call that waits to hear how others fare is not charged by a restart', async (t) => {
  const { api, begin, held } = await startRig(t, world.settings)
  const model = world.actor(silence, tooMany(60), 'done')
  await begin([ask('a', model, 'Hi')])
  await model.visited()
  const executionId = await begin([ask('a', model, 'Hi')], BUDGET)
  await held(executionId, 'rate_limit')
  t.strictSame(usageOf(await (await api.restart()).rested(executionId)), ONE_ANSWER)
})

/** An execution whose call is with the model, beside a step that waits for a signal. The model answers only once. */
async function callUnderWay(t: Test) {
  const rig = await startRig(t, world.settings)
  const answer = gateway<string>()
  const model = world.actor(() => answer.opened, 'paid for twice')
  const steps = [
    ask('a', model, 'Hi'),
    stepOf('signal', 'go', {}, { needs: [] }),
    value('b', 1, { needs: ['a', 'go'] }),
  ]
  const executionId = await rig.begin(steps, BUDGET)
  const { closed } = await model.visited()
  async function finish(t: Test): Promise<void> {
    await rig.when(executionId, ({ stepResults }) => stepResults.a?.status === 'completed')
    const ended = await rig.api.steer(executionId, 'signals/go', 2)
    t.strictSame([resultsOf(ended), usageOf(ended), model.visits.length], [{ a: 'kept', go: 2, b: 1 }, ONE_ANSWER, 1])
  }
  /** Resolves when the commit that `cause` brings about has failed, and the driver has heard of it. */
  async function failCommit(cause: () => void): Promise<void> {
    rig.disk.isFull = true
    const { nextFailure } = rig.disk
    cause()
    await nextFailure
    await rig.api.get('/health')
  }
  return { ...rig, executionId, closed, finish, failCommit, answer: () => answer.open('kept') }
}

t.test('an answer is held for as long as the disk is full', async (t) => {
  const { clock, disk, answer, failCommit, finish } = await callUnderWay(t)
  await failCommit(answer)
  for (let tries = 0; tries < 12; tries++) await failCommit(() => clock.advance(1000))
  disk.isFull = false
  clock.advance(1000)
  await finish(t)
})

for (const action of ['cancel', 'signals/go']) {
  t.test(`a request to ${action} that cannot be stored leaves a call under way alone`, async (t) => {
    const { api, clock, disk, executionId, answer, finish } = await callUnderWay(t)
    disk.isFull = true
    const body = action === 'cancel' ? undefined : 1
    t.match(
      refusalOf(await api.post(`/executions/${executionId}/${action}`, body)),
      /^503 DATABASE_ERROR .*disk is full/,
    )
    disk.isFull = false
    answer()
    clock.advance(1000)
    await finish(t)
  })

  t.test(`nor does it lose an answer that is held`, async (t) => {
    const { api, clock, disk, executionId, answer, failCommit, finish } = await callUnderWay(t)
    await failCommit(answer)
    t.equal((await api.post(`/executions/${executionId}/${action}`, action === 'cancel' ? undefined : 1)).status, 503)
    disk.isFull = false
    clock.advance(1000)
    await finish(t)
  })
}

t.test('a cancel that is stored in the end cuts off the call that was handed over', async (t) => {
  const { api, disk, executionId, closed } = await callUnderWay(t)
  disk.isFull = true
  await api.post(`/executions/${executionId}/cancel`)
  disk.isFull = false
  t.equal((await api.steer(executionId, 'cancel')).status, 'cancelled')
  await closed
})

t.test('a service that is stopping goes on trying to store an answer', async (t) => {
  const { api, disk, answer, failCommit, finish } = await callUnderWay(t)
  await failCommit(answer)
  const { app } = api
  api.app = undefined
  const closed = app?.close()
  await disk.nextFailure
  disk.isFull = false
  await closed
  await api.restart()
  await finish(t)
})

t.test("an answer is held through another program's write lock, which is not called a full disk", async (t) => {
  const { api, clock, executionId, answer, closed, finish } = await callUnderWay(t)
  const other = new Sqlite(join(api.folder, 'test.db')).exec('begin immediate')
  answer()
  await closed
  t.match(refusalOf(await api.post(`/executions/${executionId}/pause`)), /^503 UNAVAILABLE The database is busy/)
  other.close()
  clock.advance(1000)
  await finish(t)
})

t.test('a defect in one start is an error of its own, and fails no other', async (t) => {
  const api = await startService(t)
  const [good, bad] = [await api.addWorkflow([approve('ok')]), await api.addWorkflow([approve('ok')])]
  new Sqlite(join(api.folder, 'test.db'))
    .exec(
      `create trigger defect before insert on tasks when new.workflow_id = '${bad}' begin select raise(abort, 'defect'); end`,
    )
    .close()
  const workflowIds = Array.from({ length: 20 }, (_, index) => (index === 10 ? bad : good))
  const replies = await Promise.all(workflowIds.map((id) => api.post(`/workflows/${id}/execute`, {})))
  t.match(replies.splice(10, 1).map(refusalOf), [/^500 INTERNAL/])
  t.equal(replies.map(dataOf).length, 19)
  const labels = { '\ud800': 'x', '\ud801': 'x' }
  t.ok((await api.post(`/workflows/${good}/execute`, { labels })).status < 500)
})

t.test('a defect in one item of a commit fails no other, and none is written twice', async (t) => {
  const db = await openDatabase(join(writeFiles({}), 'x.db'))
  const add = db.gather((tx, ids: string[]) =>
    tx
      .insertInto('definition_files')
      .values(ids.map((id) => ({ kind: 'gate', id, digest: '' })))
      .execute(),
  )
  const settled = await Promise.allSettled(['a', 'a', 'b'].map(add))
  t.strictSame(
    settled.map(({ status }) => status),
    ['fulfilled', 'rejected', 'fulfilled'],
  )
  t.strictSame(await db.reader.selectFrom('definition_files').select('id').execute(), [{ id: 'a' }, { id: 'b' }])
  await db.close()
})
