import t from 'tap'
import { createApp } from '#src/app.js'
import { loadConfiguration } from '#src/configuration/load.js'
import { Api, dataOf, type Json } from '../support/api.js'
import { HOUR, MINUTE, startedTimes, startTimetable, triggerOf } from '../support/schedules.js'
import { writeFiles } from '../support/service.js'
import { approve, says, stepOf, value, YES } from '../support/steps.js'
import { startWorld } from '../support/world.js'

const hourly = (more: Json = {}): Json => ({ triggers: [{ id: 'hourly', cron: '0 * * * *', ...more }] })
/** The manual clock begins at midnight on this day. */
const at = (hour: number): string => new Date(Date.UTC(2030, 0, 1, hour)).toISOString()
const STEPS = [value('a', 1)]

t.test('templates see the due time and that of the last completed run, which erasing leaves', async (t) => {
  const { api, tick } = await startTimetable(t)
  const steps = [stepOf('fail', 'bad', {}, { when: `until == '${at(2)}'` })]
  const inputs = { since: '{{ lastCompletedTime }}', until: '{{ time }}' }
  const workflowId = await api.addWorkflow(
    steps,
    hourly({ inputs, labels: { hour: '{{ time | date: "%H" | plus: 0 }}' } }),
  )
  t.hasStrict(await triggerOf(api, workflowId), { kind: 'schedule', nextTime: at(1), lastExecutionId: null })
  const next = async () => api.peek((await tick(workflowId)).lastExecutionId ?? '')
  const [first, second, third] = [await next(), await next(), await next()]
  t.hasStrict(first, { trigger: { id: 'hourly', kind: 'schedule', time: at(1) }, labels: { hour: '1' } })
  t.strictSame(
    [first.inputs, second.status, third.inputs],
    [{ since: null, until: at(1) }, 'failed', { since: at(1), until: at(3) }],
  )
  const fork = dataOf(await api.post(`/executions/${second.executionId}/fork?wait=9000`, {}))
  await api.send('DELETE', `/executions/${first.executionId}`)
  t.strictSame([fork.trigger, (await triggerOf(api, workflowId)).lastExecutionId], [undefined, third.executionId])
  await api.send('DELETE', `/executions/${third.executionId}`)
  await api.restart()
  t.hasStrict(await triggerOf(api, workflowId), { lastExecutionId: null, lastTime: at(3) })
  t.strictSame((await next()).inputs, { since: at(3), until: at(4) })
  t.strictSame(await startedTimes(api, workflowId), [at(2), at(4)])
})

for (const [from, cron, times] of [
  ['03-30T12', '30 2 * * *', '03-31T01:00 04-01T00:30'],
  ['03-30T14', '30 2,14 * * *', '03-31T01:00 03-31T12:30 04-01T00:30'],
  ['03-30T23', '0 * * * *', '03-31T00:00 03-31T01:00 03-31T02:00'],
  ['10-26T12', '30 2 * * *', '10-27T00:30 10-28T01:30'],
  ['10-26T14', '30 2,14 * * *', '10-27T00:30 10-27T13:30 10-28T01:30'],
  ['10-26T23', '0 * * * *', '10-27T00:00 10-27T01:00 10-27T02:00'],
] as const) {
  t.test(`"${cron}" in Berlin, when the clocks change after ${from}`, async (t) => {
    const { api, clock, tick } = await startTimetable(t)
    clock.advance(Date.parse(`2030-${from}:00Z`) - clock.now())
    const workflowId = await api.addWorkflow(STEPS, hourly({ cron, timezone: 'Europe/Berlin' }))
    const wanted = times.split(' ').map((time) => `2030-${time}:00.000Z`)
    for (let left = wanted.length; left > 0; left--) await tick(workflowId)
    t.strictSame(await startedTimes(api, workflowId), wanted)
  })
}

t.test('after downtime the latest time runs, or none; a short delay loses none', async (t) => {
  const { api, clock, caughtUp, tick } = await startTimetable(t)
  const ids = [await api.addWorkflow(STEPS, hourly()), await api.addWorkflow(STEPS, hourly({ catchUp: false }))]
  async function times(): Promise<string[][]> {
    for (const id of ids) await caughtUp(id)
    return Promise.all(ids.map((id) => startedTimes(api, id)))
  }
  await api.stop()
  clock.advance(3 * HOUR + 1000)
  await api.restart()
  t.strictSame(await times(), [[at(3)], []])
  await tick(ids[0] ?? '')
  t.strictSame(await times(), [[at(3), at(4)], [at(4)]])
  clock.advance(2 * HOUR + 30 * MINUTE)
  t.strictSame(await times(), [[at(3), at(4), at(6)], [at(4)]], 'a suspended machine was down too')

  const often = await api.addWorkflow(STEPS, hourly({ cron: '* * * * * *', overlap: 'allow', catchUp: false }))
  clock.advance(3000)
  await caughtUp(often)
  t.strictSame(
    (await startedTimes(api, often)).map((time) => time.slice(17, 19)),
    ['01', '02', '03'],
  )
})

t.test('a time is skipped while the last execution has not ended, and webhooks and /events are told', async (t) => {
  const world = await startWorld(t)
  const hook = world.actor({})
  const webhooks = [{ url: world.url + hook.path, secret: 'whsec_c2VjcmV0', events: ['trigger.skipped'] }]
  const { api, tick, caughtUp } = await startTimetable(t, { webhooks })
  const workflowId = await api.addWorkflow([approve('ok')], hourly())
  const overlapping = await api.addWorkflow([approve('ok')], hourly({ overlap: 'allow' }))
  const heard = (async () => {
    for await (const { envelope } of api.stream('/events'))
      if (envelope.data.type === 'trigger.skipped') return envelope.data
    return undefined
  })()
  const { lastExecutionId } = await tick(workflowId)
  await caughtUp(overlapping)
  await tick(workflowId)
  await caughtUp(overlapping)
  const skipped = {
    type: 'trigger.skipped',
    time: at(2),
    workflowId,
    triggerId: 'hourly',
    dueTime: at(2),
    lastExecutionId,
  }
  t.strictSame([(await hook.visited()).body, await heard], [skipped, skipped])
  await api.answer((await api.peek(lastExecutionId ?? '')).tasks[0], YES)
  await tick(workflowId)
  await caughtUp(overlapping)
  t.strictSame(
    [await startedTimes(api, workflowId), await startedTimes(api, overlapping), hook.visits.length],
    [[at(1), at(3)], [at(1), at(2), at(3)], 1],
  )
})

t.test('a pause outlives a restart and a revision, and its times never run', async (t) => {
  const { api, clock, tick } = await startTimetable(t)
  const workflowId = await api.addWorkflow(STEPS, hourly())
  const path = `/workflows/${workflowId}/triggers/hourly`
  t.hasStrict(dataOf(await api.post(`${path}/pause`)), { paused: true, nextTime: null })
  await api.send('PUT', `/workflows/${workflowId}`, {
    definition: { id: workflowId, steps: STEPS, ...hourly({ cron: '0 */2 * * *' }) },
  })
  clock.advance(4 * HOUR)
  await api.restart()
  t.hasStrict(await triggerOf(api, workflowId), { paused: true, nextTime: null })
  t.hasStrict(dataOf(await api.post(`${path}/resume`)), { paused: false, nextTime: at(6) })
  await tick(workflowId)
  t.strictSame(await startedTimes(api, workflowId), [at(6)])
})

t.test("a folder's schedule catches up unless its times were changed, and stops when it is removed", async (t) => {
  const definition = (id: string, more?: Json): Json => ({ id, steps: STEPS, ...hourly(more) })
  const ids = ['kept', 'changed', 'removed', 'deleted']
  const files = Object.fromEntries(ids.map((id) => [`flows/workflows/${id}.json`, definition(id)]))
  const { api, clock, caughtUp, tick } = await startTimetable(t, { definitions: ['flows'] }, files)
  await api.send('DELETE', '/workflows/deleted')
  await api.stop()
  clock.advance(2 * HOUR + MINUTE)
  const changes = {
    'flows/workflows/kept.json': definition('kept', { inputs: { a: 1 } }),
    'flows/workflows/changed.json': definition('changed', { timezone: 'Europe/Berlin' }),
    'flows/workflows/removed.json': { id: 'removed', steps: STEPS },
  }
  writeFiles(changes, api.folder)
  await api.restart()
  await caughtUp('kept')
  await tick('changed')
  await caughtUp('kept')
  const started = (await api.list<{ workflowId: string; trigger: Json }>('/executions')).map(
    ({ workflowId, trigger }) => `${workflowId} ${String(trigger.time)}`,
  )
  t.strictSame(started.toSorted(), [`changed ${at(3)}`, `kept ${at(2)}`, `kept ${at(3)}`])
  t.equal((await api.get('/triggers')).pagination?.total, 2)
})

t.test('a trigger that cannot start its workflow raises an alert, until it can', async (t) => {
  const { api, tick } = await startTimetable(t)
  const workflowId = await api.addWorkflow([value('a', 'tea', { gates: ['later'] })], hourly())
  async function alertOf(type: string): Promise<Json | undefined> {
    for await (const {
      envelope: { data },
    } of api.stream('/events'))
      if (data.type === type && data.alert === 'trigger_failed') return data
    return undefined
  }
  t.match(await tick(workflowId), { error: /"later"/, nextTime: at(2) })
  t.match(await alertOf('alert.raised'), { subject: `${workflowId}/hourly`, message: /"hourly".*"later"/ })
  await api.restart()
  const clearing = alertOf('alert.cleared')
  t.ok(await alertOf('alert.raised'), 'also after a restart')
  await api.addGate([says('tea')], { id: 'later' })
  t.equal((await tick(workflowId)).error, undefined)
  t.ok(await clearing)
  t.strictSame(await startedTimes(api, workflowId), [at(2)])

  const long = await api.addWorkflow(STEPS, hourly({ labels: { a: '{% for i in (1..513) %}x{% endfor %}' } }))
  t.match((await tick(long)).error, /^\/labels\/a: .*512/)
})

t.test('a time that finds the queue full starts once there is room', async (t) => {
  const { api, clock, when } = await startTimetable(t, { limits: { queuedExecutions: 1 } })
  const workflowId = await api.addWorkflow([approve('ok')], { ...hourly(), concurrency: { limit: 1 } })
  const [, queued] = [await api.start(workflowId), await api.start(workflowId)]
  clock.advance(HOUR)
  t.match(await when(workflowId, ({ error }) => error !== undefined), { error: /queuedExecutions/, nextTime: at(1) })
  await api.steer(queued, 'cancel')
  clock.advance(2000)
  t.hasStrict(await when(workflowId, ({ error }) => error === undefined), { lastTime: at(1), nextTime: at(2) })
})

t.test('many schedules that are due together each start once, and no other command fires them', async (t) => {
  const { api, clock, caughtUp } = await startTimetable(t)
  const triggers = Array.from({ length: 60 }, (_each, index) => ({ id: `t${index}`, cron: '0 * * * *' }))
  const workflowId = await api.addWorkflow(STEPS, { triggers })
  await api.stop()
  clock.advance(HOUR)
  for (const purpose of ['command', 'mcp'] as const) {
    const app = await createApp(loadConfiguration(api.configPath, {}), { clock, purpose })
    const other = new Api(await app.listen())
    await other.run(STEPS)
    t.strictSame(await startedTimes(other, workflowId), [], purpose)
    await app.close(0)
  }
  const last = await (await api.restart()).addWorkflow(STEPS, hourly({ cron: '* * * * * *' }))
  clock.advance(1000)
  await caughtUp(last)
  t.strictSame(await startedTimes(api, workflowId), Array(60).fill(at(1)))
})
