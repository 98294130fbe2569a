// Many executions that wait on a model at once.
import assert from 'node:assert/strict'
import { fork } from 'node:child_process'
import { once } from 'node:events'
import { judge, median, short, show, time } from '../figures.mjs'
import { BenchService } from '../service.mjs'

const AT_ONCE = 1000
const MODEL_MS = 3000

export async function run() {
  const model = fork(new URL('../peers/streaming-model.mjs', import.meta.url))
  const [baseUrl] = await once(model, 'message')
  const providers = { local: { type: 'openai-compatible', baseUrl, maxConcurrency: AT_ONCE } }
  const service = await new BenchService().launch({ providers, defaultModel: 'local/scripted' })
  const requirements = [
    { type: 'keyword_presence', criteria: { keywords: ['tea'] } },
    { type: 'content_length', criteria: { minLength: 40 } },
  ]
  await service.post('/gates', { definition: { id: 'tea', requirements } })
  const steps = ['a', 'b', 'c'].map((id) => ({
    id,
    type: 'prompt',
    config: { prompt: 'Go on from {{ previous }}' },
    gates: ['tea'],
  }))
  await service.post('/workflows', { definition: { id: 'flow', steps } })
  async function runOnce(round) {
    const { finalResult } = await service.post('/workflows/flow/execute?wait=55000', {
      inputs: { content: `n${round}` },
    })
    assert.ok(finalResult.c.endsWith(`tea n${round}`))
  }
  await time(AT_ONCE / 10, AT_ONCE, runOnce)
  const { times, elapsedMs } = await time(AT_ONCE, AT_ONCE, runOnce)

  console.log('1,000 executions at once, each of three gated prompts that stream for a second')
  show(
    "Times the model's own time",
    `${short(median(times) / MODEL_MS)} for the median one, ${short(elapsedMs / MODEL_MS)} for all`,
  )
  judge('Peak resident MB', service.peakBytes() / 1e6, { atMost: 500 })
  await service.stop()
  model.disconnect()
}
