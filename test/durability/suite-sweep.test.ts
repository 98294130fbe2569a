// Fails each commit of a suite's run, as a crash at that moment would.
import t from 'tap'
import type { RunReport } from '#src/executions/suite-runs/schema.js'
import { dataOf } from '../support/api.js'
import { ask, call, loopOver, undoneAt } from '../support/steps.js'
import { addSuite } from '../support/suites.js'
import { sweepCommits } from '../support/sweep.js'
import { startWorld } from '../support/world.js'

const world = await startWorld(t)

t.test('a run ends the same, once, and makes no call', (t) =>
  sweepCommits(t, { settings: world.settings, fewest: 2 }, async (service) => {
    const route = world.actor({ json: 'real' })
    const workflowId = await service.addWorkflow([
      loopOver('each', [1, 2], call('', route)),
      ask('reply', world.actor('Fine.'), 'Go.'),
      call('last', route, { undo: undoneAt(route) }),
    ])
    const suiteId = await addSuite(service, {
      workflowId,
      mocks: { each: { results: ['a', 'b'] } },
      cases: [{ mocks: { last: { result: 1 } }, expect: "steps.each.result[1] == 'b'" }, { id: 'unmocked' }],
    })
    return {
      drive: () => service.post(`/suites/${suiteId}/run?wait=30000`, {}, { 'idempotency-key': 'once' }).then(dataOf),
      async check() {
        const runs = await service.list<RunReport>(`/suites/${suiteId}/runs`)
        const found = runs.map(({ status, variants }) => [status, variants[0]?.endedCases, variants[0]?.passedCases])
        t.strictSame([found, route.visits.length], [[['completed', 2, 1]], 0])
      },
    }
  }),
)
