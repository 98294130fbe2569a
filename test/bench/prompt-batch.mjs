// Many executions of one prompt step, started together on a stand-in provider.
import { judge, show, time } from './figures.mjs'
import { blurbOf, startModel } from './flaky-model.mjs'
import { BenchService } from './service.mjs'

export const BATCH_SIZE = 500
/** Time to read the executions back, after the last wait for one. */
const READING_MS = 60_000
const definition = {
  id: 'blurb',
  steps: [{ id: 'write', type: 'prompt', config: { prompt: 'Write a blurb for kettle-{{ number }}.' } }],
}

function outcomeOf({ status, error, inputs, finalResult }) {
  if (error) return `failed as ${error.kind}`
  if (status !== 'completed') return `still ${status}`
  return finalResult.write === blurbOf(`kettle-${inputs.number}`) ? 'completed' : 'with a wrong answer'
}

/**
 * Runs the batch on a provider that does `behave`, and judges that all of it completes within `withinMs`.
 * Then `report` gets when it began and, only if all completed, when the last one did.
 */
export async function runBatch(name, { behave, withinMs, report }) {
  const model = await startModel(behave)
  const providers = { local: { type: 'openai-compatible', baseUrl: model.url } }
  const service = await new BenchService().launch({ providers, defaultModel: 'local/scripted' })
  await service.runAndStop(name, withinMs + READING_MS, async () => {
    await service.post('/workflows', { definition })
    const began = Date.now()
    const ids = []
    await time(BATCH_SIZE, 32, async (number) =>
      ids.push((await service.post('/workflows/blurb/execute', { inputs: { number } })).executionId),
    )
    const executions = []
    for (const id of ids) executions.push(await service.settled(id, began + withinMs))

    const counts = {}
    for (const outcome of executions.map(outcomeOf)) counts[outcome] = (counts[outcome] ?? 0) + 1
    const { completed = 0, ...others } = counts
    judge(`${name}: completed`, completed, { atLeast: BATCH_SIZE })
    for (const [outcome, count] of Object.entries(others)) show(`${name}: ${outcome}`, count)
    const endTimes = executions.map(({ endTime }) => Date.parse(endTime))
    report({ began, completedAt: completed === BATCH_SIZE ? Math.max(...endTimes) : undefined })
  })
  model.stop()
}
