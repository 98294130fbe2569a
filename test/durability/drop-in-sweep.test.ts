// Fails each commit of a drop-in call whose answer is repaired, as a crash at that moment would.
import t from 'tap'
import type { ExecutionSummary } from '#src/executions/schema.js'
import { ChatClient, type ChatReply } from '../support/drop-in.js'
import { says } from '../support/steps.js'
import { sweepCommits } from '../support/sweep.js'
import { startWorld } from '../support/world.js'

const world = await startWorld(t)

t.test('a call that is repeated with its key gets the repaired answer of one execution', (t) =>
  sweepCommits(t, { settings: world.settings, fewest: 3 }, async (service) => {
    const chat = new ChatClient(service, await service.addGate([says('warranty')], { failureAction: 'retry' }))
    const model = world.actor(({ messages }) => (messages.length > 1 ? 'A warranty.' : 'A draft.'))
    let reply: ChatReply | undefined
    return {
      drive: async () => (reply = await chat.complete({ model: model.model }, { 'idempotency-key': 'once' })),
      async check() {
        const executions = await service.list<ExecutionSummary>('/executions')
        t.strictSame(
          [reply?.content, executions.map(({ executionId }) => executionId), model.visits.length <= 3],
          ['A warranty.', [reply?.executionId], true],
        )
      },
    }
  }),
)
