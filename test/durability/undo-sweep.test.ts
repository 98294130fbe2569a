// Fails each commit of an execution that books, fails, undoes and tells, as a crash at that moment would.
import t from 'tap'
import type { Execution } from '#src/executions/schema.js'
import { dataOf, type Json } from '../support/api.js'
import { call, child, loopOver, stepOf, undoneAt } from '../support/steps.js'
import { sweepCommits } from '../support/sweep.js'
import { startWorld } from '../support/world.js'

const world = await startWorld(t)

t.test('each booking is undone under one key, the latest first', (t) =>
  sweepCommits(t, { settings: world.settings, fewest: 7 }, async (service) => {
    const route = world.actor(({ body }) => ({ json: body }))
    const booking = (id: string, name = id): Json => call(id, route, { undo: undoneAt(route) }, { body: { id: name } })
    const steps = [
      booking('a'),
      loopOver('each', ['b'], booking('', '{{ item }}')),
      child('sub', await service.addWorkflow([booking('c')])),
      stepOf('fail', 'bad'),
    ]
    const workflowId = await service.addWorkflow(steps, {
      finally: [call('tell', route, {}, { body: { id: 'told' } })],
    })
    const drive = async (): Promise<Execution> =>
      dataOf(await service.post(`/workflows/${workflowId}/execute?wait=30000`, {}, { 'idempotency-key': 'once' }))
    async function check(): Promise<void> {
      const { status, undoFailed } = await drive()
      const byKey = new Map(
        route.visits.map(({ headers, url, body }) => [headers['idempotency-key'], body.id ?? `undo ${url.at(-1)}`]),
      )
      t.strictSame(
        [status, undoFailed, [...byKey.values()], route.visits.length - byKey.size <= 1],
        ['failed', undefined, ['a', 'b', 'c', 'undo c', 'undo b', 'undo a', 'told'], true],
      )
    }
    return { drive, check }
  }),
)
