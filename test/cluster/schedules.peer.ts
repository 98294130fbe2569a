// Schedules on three instances, on real PostgreSQL and Temporal servers.
import { randomInt } from 'node:crypto'
import t from 'tap'
import type { TriggerState } from '#src/triggers/schema.js'
import { AUTH, holding } from '../support/access.js'
import { dataOf } from '../support/api.js'
import { type ServiceProcess, startProcess } from '../support/process.js'
import { startedTimes } from '../support/schedules.js'
import { startServers } from '../support/servers.js'
import { call } from '../support/steps.js'
import { startWorld } from '../support/world.js'

const KILLS = 4

t.setTimeout(600_000)
const servers = await startServers()
t.teardown(servers.stop)

t.test('through kills at random, each due time starts one execution', async (t) => {
  const world = await startWorld(t)
  const settings = { ...servers.newCluster(), ...world.settings, auth: AUTH, definitions: [] }
  const instances: ServiceProcess[] = []
  while (instances.length < 3) instances.push(await startProcess(t, settings))
  const any = (): ServiceProcess => instances[randomInt(3)] as ServiceProcess
  const route = world.actor({})
  const triggers = [{ id: 'often', cron: '* * * * * *', overlap: 'allow' }]
  const workflowId = await holding(any()).addWorkflow([call('a', route)], { triggers })
  await route.visited()
  // The first to start is in charge, so at least one kill is of that one.
  await instances[0]?.crash()
  for (let kills = 1; kills < KILLS; kills++) {
    await route.visited(route.visits.length + randomInt(1, 4))
    await any().crash()
  }
  await route.visited(route.visits.length + 2)

  const api = holding(any())
  const paused = dataOf(await api.post<TriggerState>(`/workflows/${workflowId}/triggers/often/pause`))
  const times = (await startedTimes(api, workflowId)).map(Date.parse).toSorted((a, b) => a - b)
  t.ok(times.length > KILLS, `${times.length} times`)
  t.strictSame(
    times,
    times.map((_time, index) => (times[0] ?? 0) + index * 1000),
  )
  t.equal(Date.parse(paused.lastTime ?? ''), times.at(-1))
  t.match(await api.list(`/triggers?workflowId=${workflowId}`), [{ workflowId, paused: true, error: undefined }])
  t.strictSame(
    instances.flatMap(({ log }) => log.filter(({ msg }) => /schedule|trigger/.test(String(msg)))),
    [],
  )
})
