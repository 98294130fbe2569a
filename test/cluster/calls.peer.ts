// What goes through Temporal and what does not, and tasks that run twice, on real PostgreSQL and Temporal servers.
import { setTimeout as sleep } from 'node:timers/promises'
import { Client, Connection } from '@temporalio/client'
import pg from 'pg'
import t, { type Test } from 'tap'
import { type Call, MOST_CALLS, WORKFLOW_TYPE } from '#src/executions/temporal/contract.js'
import type { Execution } from '#src/executions/schema.js'
import { systemClock } from '#src/kernel/clock.js'
import { dataOf } from '../support/api.js'
import { leaveOldRun } from '../support/old-worker.js'
import { startProcess } from '../support/process.js'
import { startServers } from '../support/servers.js'
import { startService } from '../support/service.js'
import { approve, call, endOf, loopOver, resultsOf, stepOf, value } from '../support/steps.js'
import { gateway, silence, startWorld } from '../support/world.js'

t.setTimeout(300_000)
const servers = await startServers(['limit.historyCount.suggestContinueAsNew=300'])
const world = await startWorld(t)
const cluster = servers.newCluster()
const { address, taskQueue } = cluster.temporal
const service = await startProcess(t, { ...world.settings, ...cluster })
const database = new pg.Client(cluster.database.url)
const [connection] = await Promise.all([Connection.connect({ address }), database.connect()])
const temporal = new Client({ connection }).workflow
t.teardown(async () => {
  await Promise.all([database.end(), connection.close()])
  await servers.stop()
})

async function ended(executionId: string): Promise<Execution> {
  for (;;) {
    const execution = await service.rested(executionId)
    if (execution.status !== 'running') return execution
  }
}

async function countInLog(executionId: string, text: string): Promise<number> {
  const { rows } = await database.query<{ events: string }>(
    'select events from execution_log where execution_id = $1',
    [executionId],
  )
  return rows.reduce((sum, { events }) => sum + events.split(text).length - 1, 0)
}

async function slowCommits(t: Test): Promise<void> {
  await database.query(`
    create function dawdle() returns trigger language plpgsql as 'begin perform pg_sleep(0.2); return new; end';
    create trigger dawdle before insert on execution_log for each row execute function dawdle()`)
  t.teardown(() => database.query('drop function dawdle cascade'))
}

t.test(
  'a chain of calls takes one activity, each is in the log before it is sent, and none in the history',
  async (t) => {
    const ordered: number[] = []
    const route = world.actor(async ({ body }) => {
      ordered.push(await countInLog(String(body.run), '"kind":"request"'))
      return { json: 'A private answer of some length' }
    })
    const body = { run: '{{ execution.id }}', text: '{{ text }}' }
    const workflowId = await service.addWorkflow(['a', 'b', 'c'].map((id) => call(id, route, {}, { body })))
    const executionId = await service.start(workflowId, { inputs: { text: 'A private question of some length' } })
    const run = temporal.getHandle(`${taskQueue}/${executionId}`)
    t.strictSame([endOf(await ended(executionId)), ordered], ['completed', [1, 2, 3]])
    await run.result()
    const events = (await run.fetchHistory()).events ?? []
    t.equal(events.filter((event) => event.activityTaskScheduledEventAttributes).length, 1)
    const payloads = events.flatMap((event) => [
      event.activityTaskScheduledEventAttributes?.input,
      event.activityTaskCompletedEventAttributes?.result,
      ...Object.values(event.markerRecordedEventAttributes?.details ?? {}),
    ])
    const text = payloads.flatMap((each) => each?.payloads ?? []).map(({ data }) => Buffer.from(data ?? []).toString())
    t.match(text.join(), /"sequence"/)
    t.notMatch(text.join(), /private/)
  },
)

t.test('a request during a carried call does not send it again, and a cancellation cuts it off', async (t) => {
  const answer = gateway()
  const route = world.actor({}, () => answer.opened.then(() => ({})), silence)
  const executionId = await service.start(await service.addWorkflow(['a', 'b', 'c'].map((id) => call(id, route))))
  await route.visited(2)
  for (const action of ['pause', 'resume']) dataOf(await service.post(`/executions/${executionId}/${action}`))
  answer.open()
  const { closed } = await route.visited(3)
  await service.steer(executionId, 'cancel')
  await closed
  t.strictSame([route.visits.length, await countInLog(executionId, 'work.interrupted')], [3, 0])
})

t.test('a timer that an answer sets fires while the next call is out', async (t) => {
  const route = world.actor({}, silence)
  const after = { needs: ['a'] }
  const steps = [
    call('a', route, { needs: [] }),
    call('b', route, after),
    stepOf('wait', 'pause', { duration: 300 }, after),
    stepOf('fail', 'stop', { message: 'Late.' }, { needs: ['pause'] }),
  ]
  t.equal(endOf(await ended(await service.start(await service.addWorkflow(steps)))), 'failed aborted at stop: Late.')
})

t.test('after a kill, a carried call counts as interrupted, and the one before is not made again', async (t) => {
  const [first, second] = [world.actor({}), world.actor(silence, {})]
  const executionId = await service.start(await service.addWorkflow([call('a', first), call('b', second)]))
  await second.visited()
  await service.crash()
  t.strictSame([endOf(await ended(executionId)), first.visits.length, second.visits.length], ['completed', 1, 2])
  t.equal(await countInLog(executionId, 'work.interrupted'), 1)
})

t.test('an answer that only a workflow of release 1.0.0 has is kept, and a call with none is made again', async (t) => {
  const [answered, cut] = [world.actor(silence, { json: 'Again' }), world.actor(silence, { json: 'Again' })]
  const steps = [call('a', answered, { needs: [] }), call('b', cut, { needs: [] })]
  const rootId = await service.start(await service.addWorkflow(steps))
  await Promise.all([answered.visited(), cut.visited()])
  await service.kill()
  const events = (await temporal.getHandle(`${taskQueue}/${rootId}`).fetchHistory()).events ?? []
  const { path = '', epoch: turn = 0 } =
    events
      .flatMap((event) => event.activityTaskScheduledEventAttributes?.input?.payloads?.[1]?.data ?? [])
      .map((data) => (JSON.parse(Buffer.from(data).toString()) as Call).command)
      .find((command) => command.path === '/a') ?? {}
  const answer = { outcome: { kind: 'answered', result: { value: 'Paid for' } }, bytes: 10, now: Date.now() }
  await leaveOldRun(connection, { taskQueue, rootId, call: { path, turn }, answer })
  await service.launch()
  t.strictSame(resultsOf(await ended(rootId)), { a: 'Paid for', b: 'Again' })
  t.strictSame([answered.visits.length, cut.visits.length, await countInLog(rootId, 'work.interrupted')], [1, 2, 1])
})

t.test('an execution goes on from its log when a payload of its workflow has been removed as old', async (t) => {
  const count = 200
  const answers = gateway()
  const route = world.actor(() => answers.opened.then(() => ({})))
  const rootId = await service.start(
    await service.addWorkflow([loopOver('each', `{{ (1..${count}) }}`, call('', route), { concurrency: count })]),
  )
  await route.visited()
  await service.kill()
  t.ok((await database.query('delete from payloads')).rowCount)
  answers.open()
  await service.launch()
  t.equal(endOf(await service.rested(rootId)), 'completed')
})

t.test('an instance whose clock lags behind a timer naps until then, and does not spin', async (t) => {
  const lagMs = 60_000
  const clock = {
    now: () => systemClock.now() - lagMs,
    at: (time: number, callback: () => void) => systemClock.at(time + lagMs, callback),
  }
  const own = servers.newCluster()
  const lagging = await startService(t, { ...own, definitions: [] }, { clock })
  const { executionId, status } = await lagging.run([stepOf('wait', 'pause', { duration: 1000 })])
  const run = temporal.getHandle(`${own.temporal.taskQueue}/${executionId}`)
  await run.result()
  const localActivities = (await run.fetchHistory()).events?.filter((event) => event.markerRecordedEventAttributes)
  t.equal(status, 'completed')
  t.ok(localActivities && localActivities.length < 10, `${localActivities?.length} local activities`)
})

t.test('more calls than a workflow may have at once are each sent once, over several runs', async (t) => {
  const count = MOST_CALLS + 5
  const route = world.actor({})
  const each = call('', route, {}, { body: { item: '{{ item }}' } })
  const executionId = await service.start(
    await service.addWorkflow([loopOver('each', `{{ (1..${count}) }}`, each, { concurrency: count })]),
  )
  t.equal(endOf(await ended(executionId)), 'completed')
  t.strictSame([route.visits.length, new Set(route.visits.map(({ body }) => body.item)).size], [count, count])
  t.ok((await countInLog(executionId, 'work.held')) >= 5)
  const { events } = await temporal.getHandle(`${taskQueue}/${executionId}`).fetchHistory()
  t.ok(events?.[0]?.workflowExecutionStartedEventAttributes?.continuedExecutionRunId)
})

// On a busy machine a task times out and goes on beside its successor. Further workflows stand in for such tasks here.
t.test('tasks that overtake each other do not count as crashes', async (t) => {
  await slowCommits(t)
  const steps = [loopOver('each', '{{ (1..3000) }}', value('', '{{ item }}'), { concurrency: 1 }), approve('ok')]
  const rootId = await service.start(await service.addWorkflow(steps))
  const rivals = ['one', 'two', 'three']
  await Promise.all(
    rivals.map((workflowId) => temporal.start(WORKFLOW_TYPE, { taskQueue, workflowId, args: [{ rootId }] })),
  )
  t.equal(endOf(await ended(rootId)), 'waiting')
  t.ok((await countInLog(rootId, 'work.interrupted')) <= rivals.length, 'each takeover counts once')
})

// Last, since the instance then refuses work for a while, as overloaded.
t.test('an instance that stalls in every commit, for longer than a task may take, has not crashed', async (t) => {
  await slowCommits(t)
  const rootId = await service.start(
    await service.addWorkflow([value('a', 1), value('b', 2), call('c', world.actor({}))]),
  )
  // As the sweeper does when the instance that stored it could not tell Temporal in time.
  await temporal.start(WORKFLOW_TYPE, {
    taskQueue,
    workflowId: `${taskQueue}/${rootId}`,
    workflowIdConflictPolicy: 'TERMINATE_EXISTING',
    workflowTaskTimeout: '1s',
    args: [{ rootId }],
  })
  const finds = async (text: string): Promise<boolean> => (await database.query(text)).rows.length > 0
  while (await finds(`select from executions where id = '${rootId}' and ended_at is null`)) {
    if (await finds("select from pg_stat_activity where wait_event = 'PgSleep'")) {
      service.signal('SIGSTOP')
      await sleep(3000)
      service.signal('SIGCONT')
    }
    await sleep(20)
  }
  t.equal(endOf(await ended(rootId)), 'completed')
  t.ok((await countInLog(rootId, 'work.interrupted')) <= 1, 'only the takeover counts')
})
