// A suite's run, on real PostgreSQL and Temporal servers.
import t from 'tap'
import type { RunReport } from '#src/executions/suite-runs/schema.js'
import { AUTH, holding } from '../support/access.js'
import { dataOf } from '../support/api.js'
import { startProcess } from '../support/process.js'
import { startServers } from '../support/servers.js'
import { approve, ask, call, YES } from '../support/steps.js'
import { addSuite, casesOf, verdictsOf } from '../support/suites.js'
import { silence, startWorld } from '../support/world.js'

t.setTimeout(300_000)
const servers = await startServers()
t.teardown(servers.stop)

t.test('a run goes on after a kill, with a case that was an execution, and calls no service', async (t) => {
  const world = await startWorld(t)
  const instance = await startProcess(t, { ...servers.newCluster(), ...world.settings, auth: AUTH })
  const [route, model] = [world.actor({ json: 7 }), world.actor('Fine.', silence, 'Fine.')]
  let api = holding(instance)
  const { executionId, workflowId, tasks } = await api.run([
    call('stock', route),
    approve('ok'),
    ask('say', model, 'Go.'),
  ])
  await api.answer(tasks[0], YES)
  const suiteId = await addSuite(api, { workflowId, cases: [{ id: 'unmocked' }] })
  dataOf(await api.post(`/suites/${suiteId}/cases`, { executionId, expect: 'steps.stock.result == 7' }))
  const { runId } = dataOf(await api.post<RunReport>(`/suites/${suiteId}/run`, {}))
  await model.visited(2)
  await instance.crash()
  api = holding(instance)
  await api.rested(runId)
  const [run] = await api.list<RunReport>(`/suites/${suiteId}/runs`)
  t.match(run && verdictsOf(await casesOf(api, run)), [/"stock" has no mock/, 'passed'])
  t.strictSame([run?.status, route.visits.length, (await api.list('/executions')).length], ['completed', 1, 1])
})
