// Fails each commit of a delivery that fires two triggers and fails a third, as a crash at that moment would.
import t from 'tap'
import type { ExecutionSummary } from '#src/executions/schema.js'
import type { TriggerOutcome } from '#src/hooks/schema.js'
import { dataOf } from '../support/api.js'
import { deliver, onDesk, STANDARD } from '../support/hooks.js'
import { value } from '../support/steps.js'
import { sweepCommits } from '../support/sweep.js'

t.test('each trigger starts one execution, though that is erased before the delivery comes again', (t) =>
  sweepCommits(t, { settings: { hooks: { desk: STANDARD } }, fewest: 5 }, async (service) => {
    const unfit = onDesk('unfit', { when: 'body.text > 1' })
    await service.addWorkflow([value('a', 1)], { triggers: [onDesk('one'), unfit, onDesk('two')] })
    const started: string[] = []
    const answers: TriggerOutcome[][] = []
    let tries = 0
    async function eraseAll(): Promise<void> {
      for (const { executionId, trigger } of await service.list<ExecutionSummary>('/executions')) {
        started.push(`${trigger?.id} ${executionId} ${(await service.rested(executionId)).status}`)
        dataOf(await service.send('DELETE', `/executions/${executionId}`))
      }
    }
    async function drive(): Promise<void> {
      if (tries++ > 0) await eraseAll()
      answers.push(dataOf(await deliver(service, 'once', { text: 'Hi' })).executions)
    }
    async function check(): Promise<void> {
      await eraseAll()
      const [one, failed, two] = answers[0] ?? []
      t.strictSame(
        [started.toSorted(), failed?.error?.code, answers.at(-1)],
        [[`one ${one?.executionId} completed`, `two ${two?.executionId} completed`], 'VALIDATION_FAILED', answers[0]],
      )
    }
    return { drive, check }
  }),
)
