// Releases of definitions on two instances, on real PostgreSQL and Temporal servers.
import t from 'tap'
import { AUTH, holding } from '../support/access.js'
import { refusalOf } from '../support/api.js'
import { startProcess } from '../support/process.js'
import { addSaying, said } from '../support/releases.js'
import { startServers } from '../support/servers.js'
import { addSuite, runSuite } from '../support/suites.js'

t.setTimeout(300_000)
const servers = await startServers()
t.teardown(servers.stop)

t.test('what one instance releases, the other runs and counts at once', async (t) => {
  const settings = { ...servers.newCluster(), auth: AUTH, definitions: [] }
  const [one, other] = [holding(await startProcess(t, settings)), holding(await startProcess(t, settings))]
  const flow = await addSaying(one, 'old', 'new')
  t.equal(await said(other, flow.id), 'new')
  await flow.release({ revision: 1 })
  t.equal(await said(other, flow.id), 'old')

  await flow.release({ revision: 1, canary: { revision: 2, share: 0.5 } })
  const sidesAt = (api: typeof one): Promise<unknown[]> =>
    Promise.all('abcdefgh'.split('').map((releaseKey) => said(api, flow.id, { executionOptions: { releaseKey } })))
  const sides = await sidesAt(one)
  t.strictSame(await sidesAt(other), sides)
  const counted = (side: string): object => ({
    executions: 2 * sides.filter((each) => each === side).length,
    successRate: 1,
  })
  t.match((await flow.report(other)).figures, [counted('old'), counted('new')])

  const suiteId = await addSuite(one, { workflowId: flow.id, cases: [{}] })
  t.match(refusalOf(await flow.tryRelease({ revision: 2, suiteId })), /^409 /)
  await runSuite(other, suiteId)
  await flow.release({ revision: 2, suiteId })
  t.equal(await said(other, flow.id), 'new')
})
