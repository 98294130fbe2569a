// Fails each commit of a run's release and of an execution under it, as a crash at that moment would.
import t from 'tap'
import { dataOf } from '../support/api.js'
import { addSaying, Releasable } from '../support/releases.js'
import { child } from '../support/steps.js'
import { addSuite, runSuite } from '../support/suites.js'
import { sweepCommits } from '../support/sweep.js'

t.test('a release is whole or absent, and an execution is counted once', (t) =>
  sweepCommits(t, { settings: {}, fewest: 2 }, async (service) => {
    const inner = await addSaying(service, 'old', 'new')
    const steps = [child('c', inner.id)]
    const triggers = [{ id: 'yearly', cron: '0 0 1 1 *' }]
    const outer = await new Releasable(service, 'workflows').revise({ steps }, { steps, triggers })
    for (const each of [inner, outer]) await each.release({ revision: 1 })
    const { runId } = await runSuite(service, await addSuite(service, { workflowId: outer.id, cases: [{}] }))
    const found: string[] = []
    async function drive(): Promise<void> {
      const live = [(await inner.report()).revision, (await outer.report()).revision]
      found.push([...live, (await service.list(`/triggers?workflowId=${outer.id}`)).length].join())
      dataOf(await service.post(`/suite-runs/${runId}/release`))
      dataOf(await service.post(`${outer.path}/execute?wait=30000`, {}, { 'idempotency-key': 'once' }))
    }
    async function check(): Promise<void> {
      const figures = [{ revision: 2, executions: 1, successRate: 1, firstTryRate: 1, meanCost: 0 }]
      const torn = found.filter((each) => each !== '1,1,0' && each !== '2,2,1')
      t.strictSame([torn, (await inner.report()).figures, (await outer.report()).figures], [[], figures, figures])
    }
    return { drive, check }
  }),
)
