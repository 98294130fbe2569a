// A fork with a changed result, on real PostgreSQL and Temporal servers.
import t from 'tap'
import { AUTH, holding } from '../support/access.js'
import { startProcess } from '../support/process.js'
import { startServers } from '../support/servers.js'
import { approve, value, YES } from '../support/steps.js'

t.setTimeout(300_000)
const servers = await startServers()
t.teardown(servers.stop)

t.test('an edit outlives a kill before its turn, and a later fork keeps it', async (t) => {
  const instance = await startProcess(t, { ...servers.newCluster(), auth: AUTH })
  const mine = 'a result that is long enough to have a row of its own'
  const { executionId } = await holding(instance).run([approve('ok'), value('a', 1), value('b', '{{ previous }}!')])
  await holding(instance).steer(executionId, 'cancel')
  const { tasks } = await holding(instance).steer(executionId, 'fork', { results: { a: mine } })
  await instance.crash()
  const edited = await holding(instance).answer(tasks[0], YES)
  for (const { stepResults } of [edited, await holding(instance).steer(edited.executionId, 'fork', {})])
    t.strictSame([stepResults.b?.result, stepResults.a?.edited], [`${mine}!`, { by: 'ops' }])
})
