// Fails each commit of three executions that take turns, as a crash at that moment would.
import t from 'tap'
import type { Execution } from '#src/executions/schema.js'
import { dataOf } from '../support/api.js'
import { call, stepOf } from '../support/steps.js'
import { sweepCommits } from '../support/sweep.js'
import { startWorld } from '../support/world.js'

const world = await startWorld(t)

// There are ten writes, and a request may share its commit with the answer to a call.
t.test('no place is lost or given twice', (t) =>
  sweepCommits(t, { settings: world.settings, fewest: 6 }, async (service) => {
    const route = world.actor({})
    const telling = (id: string) => call(id, route, {}, { body: { tag: `${id} {{ n }}` } })
    const steps = [telling('in'), stepOf('signal', 'go'), telling('out')]
    const workflowId = await service.addWorkflow(steps, { concurrency: { limit: 1 } })
    async function drive(): Promise<void> {
      const ids: string[] = []
      for (const n of ['1', '2']) {
        const path = `/workflows/${workflowId}/execute`
        ids.push(dataOf(await service.post<Execution>(path, { inputs: { n } }, { 'idempotency-key': n })).executionId)
      }
      for (const id of ids)
        dataOf(await service.post(`/executions/${id}/signals/go?wait=30000`, {}, { 'idempotency-key': 'go' }))
    }
    async function check(): Promise<void> {
      const tags = route.visits.map(({ body }) => body.tag).filter((tag, index, all) => tag !== all[index - 1])
      const { pagination } = await service.get('/queue')
      t.strictSame([tags, pagination?.total], [['in 1', 'out 1', 'in 2', 'out 2'], 0])
    }
    return { drive, check }
  }),
)
