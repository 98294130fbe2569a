// Lets the executions of a recorded database end, and tells how they did.
import type { Execution, Task } from '#src/executions/schema.js'
import { mapValues } from '#src/kernel/json.js'
import type { Api, Json } from '../support/api.js'
import { YES } from '../support/steps.js'
import { ANSWER, type Stage } from './stage.js'

const answerTo = ({ kind }: Task): Json => (kind === 'prompt' ? { result: ANSWER } : YES)

/** A cluster notices an expiry only at its next sweep, and would refuse an answer that came before that. */
async function outwaitExpiry(api: Api, executionId: string): Promise<void> {
  const { labels } = await api.peek(executionId)
  if (labels.case === 'approval-expiring') await api.until(executionId, 'step.completed', 'ok')
}

export async function finish(api: Api, executionId: string): Promise<Execution> {
  await outwaitExpiry(api, executionId)
  let execution = await api.rested(executionId)
  while (!execution.endTime) {
    const [task] = execution.tasks
    if (execution.status === 'paused')
      execution = await api.steer(executionId, 'resume', { budget: { maxTokens: 1e6 } })
    else if (task) execution = await api.answer(task, answerTo(task))
    else execution = await api.steer(executionId, 'signals/go', { from: 'later' })
  }
  return execution
}

export function endingOf({ labels, status, finalResult, stepResults, usage }: Execution): Json {
  const steps = mapValues(stepResults, (step) => [step.status, step.attempts, step.result])
  return { labels, status, finalResult, steps, usage }
}

/** Answers every task and sends every signal. Gives each execution's ending, by its id. */
export async function finishAll(api: Api): Promise<Json> {
  const endings: Json = {}
  for (const { executionId } of await api.list<Execution>('/executions?per_page=200'))
    endings[executionId] = endingOf(await finish(api, executionId))
  return endings
}

export function countCalls({ actors: { hook: _hook, ...called } }: Stage): Record<string, number> {
  return mapValues(called, ({ visits }) => visits.length)
}
