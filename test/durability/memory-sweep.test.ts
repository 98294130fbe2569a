// Fails each commit of an execution that adds turns and caches a repaired answer, as a crash at that moment would.
import t from 'tap'
import type { Conversation } from '#src/executions/conversations/schema.js'
import type { Execution } from '#src/executions/schema.js'
import { dataOf } from '../support/api.js'
import { ask, check, says } from '../support/steps.js'
import { sweepCommits } from '../support/sweep.js'
import { startWorld } from '../support/world.js'

const world = await startWorld(t)

t.test('turns and cached answers are kept once', (t) =>
  sweepCommits(t, { settings: world.settings, fewest: 5 }, async (service) => {
    const drafter = world.actor(({ messages }) => (messages.length > 1 ? 'ok' : 'draft'))
    const talker = world.actor(({ messages }) => `after ${messages.length}`)
    const workflowId = await service.addWorkflow([
      ask('sum', drafter, 'Sum up.', { cache: { ttl: 600_000 } }),
      check('judge', await service.addGate([says('ok')], { failureAction: 'retry' })),
      ask('reply', talker, '{{ text }}', {}, { conversation: 'k' }),
    ])
    const path = `/workflows/${workflowId}`
    const execute = async (text: string): Promise<Execution> =>
      dataOf(
        await service.post<Execution>(`${path}/execute?wait=30000`, { inputs: { text } }, { 'idempotency-key': text }),
      )
    return {
      drive: () => execute('one').then(() => execute('two')),
      async check() {
        const { sum } = (await execute('two')).stepResults
        const { messages } = dataOf(await service.get<Conversation>(`${path}/conversations/k`))
        t.strictSame(
          [sum?.result, sum?.cached, messages.map(({ content }) => content)],
          ['ok', true, ['one', 'after 1', 'two', 'after 3']],
        )
      },
    }
  }),
)
