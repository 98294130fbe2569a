// Fails each commit of an execution that books, fails, undoes and tells, as a crash at that moment would.
import t from 'tap'
import type { Execution } from '#src/executions/schema.js'
import { dataOf, type Json } from '../support/api.js'
import { startService } from '../support/service.js'
import { call, child, loopOver, stepOf, undoneAt } from '../support/steps.js'
import { gateway, startWorld } from '../support/world.js'

const world = await startWorld(t)

for (const place of ['before commit', 'after commit']) {
  t.test(`a failure ${place}, at every commit`, async (t) => {
    for (let failing = 1, isPastTheEnd = false; !isPastTheEnd; failing++) {
      let commitsLeft = Infinity
      const died = gateway()
      function faultPoint(name: string): void {
        if (name === place) commitsLeft--
        if (commitsLeft > 0) return
        died.open()
        throw new Error('The process has died')
      }
      const service = await startService(t, { ...world.settings, definitions: [] }, { faultPoint })
      const route = world.actor(({ body }) => ({ json: body }))
      const booking = (id: string, name = id): Json =>
        call(id, route, { undo: undoneAt(route) }, { body: { id: name } })
      const steps = [
        booking('a'),
        loopOver('each', ['b'], booking('', '{{ item }}')),
        child('sub', await service.addWorkflow([booking('c')])),
        stepOf('fail', 'bad'),
      ]
      const workflowId = await service.addWorkflow(steps, {
        finally: [call('tell', route, {}, { body: { id: 'told' } })],
      })
      const execute = () =>
        service.post<Execution>(`/workflows/${workflowId}/execute?wait=30000`, {}, { 'idempotency-key': 'once' })
      commitsLeft = failing
      const executing = execute().catch(() => undefined)
      await Promise.race([executing, died.opened])
      isPastTheEnd = commitsLeft > 0
      await Promise.all([service.stop(), executing])
      commitsLeft = Infinity
      await service.restart()
      const { status, undoFailed } = dataOf(await execute())
      const byKey = new Map(
        route.visits.map(({ headers, url, body }) => [headers['idempotency-key'], body.id ?? `undo ${url.at(-1)}`]),
      )
      t.strictSame(
        [status, undoFailed, [...byKey.values()], route.visits.length - byKey.size <= 1],
        ['failed', undefined, ['a', 'b', 'c', 'undo c', 'undo b', 'undo a', 'told'], true],
      )
      await service.stop()
      if (isPastTheEnd) t.ok(failing > 7, 'there were that many commits')
    }
  })
}
