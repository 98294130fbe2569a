// Fails each commit of an execution that adds turns and caches a repaired answer, as a crash at that moment would.
import t from 'tap'
import type { Conversation } from '#src/executions/conversations/schema.js'
import type { Execution } from '#src/executions/schema.js'
import { dataOf } from '../support/api.js'
import { startService } from '../support/service.js'
import { ask, check, says } from '../support/steps.js'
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
      const drafter = world.actor(({ messages }) => (messages.length > 1 ? 'ok' : 'draft'))
      const workflowId = await service.addWorkflow([
        ask('sum', drafter, 'Sum up.', { cache: { ttl: 600_000 } }),
        check('judge', await service.addGate([says('ok')], { failureAction: 'retry' })),
        ask(
          'reply',
          world.actor(({ messages }) => `after ${messages.length}`),
          '{{ text }}',
          {},
          { conversation: 'k' },
        ),
      ])
      const execute = (text: string) =>
        service.post<Execution>(
          `/workflows/${workflowId}/execute?wait=30000`,
          { inputs: { text } },
          { 'idempotency-key': text },
        )
      commitsLeft = failing
      const executing = execute('one')
        .then(() => execute('two'))
        .catch(() => undefined)
      await Promise.race([executing, died.opened])
      isPastTheEnd = commitsLeft > 0
      await Promise.all([service.stop(), executing])
      commitsLeft = Infinity
      await service.restart()
      await execute('one')
      const { sum } = dataOf(await execute('two')).stepResults
      const { messages } = dataOf(await service.get<Conversation>(`/workflows/${workflowId}/conversations/k`))
      t.strictSame(
        [sum?.result, sum?.cached, messages.map(({ content }) => content)],
        ['ok', true, ['one', 'after 1', 'two', 'after 3']],
      )
      await service.stop()
      if (isPastTheEnd) t.ok(failing > 5, 'there were that many commits')
    }
  })
}
