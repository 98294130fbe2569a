// A provider's rate limit must slow a batch down to that rate, and neither fail it nor waste many calls.
import { setTimeout as sleep } from 'node:timers/promises'
import { judge, short, show } from '../figures.mjs'
import { goodAnswer, refuse } from '../flaky-model.mjs'
import { BATCH_SIZE, runBatch } from '../prompt-batch.mjs'

const PER_SECOND = 20
const IMPOSED_MS = (1000 * BATCH_SIZE) / PER_SECOND

function fixedWindow() {
  let second
  let used = 0
  return () => {
    const now = Math.floor(performance.now() / 1000)
    if (now !== second) used = 0
    second = now
    return ++used <= PER_SECOND
  }
}

function tokenBucket() {
  let tokens = PER_SECOND
  let filledAt = performance.now()
  return () => {
    const now = performance.now()
    tokens = Math.min(tokens + ((now - filledAt) * PER_SECOND) / 1000, PER_SECOND)
    filledAt = now
    if (tokens < 1) return false
    tokens--
    return true
  }
}

async function measure(name, { admits, answerMs, refusalHeaders }) {
  let calls = 0
  let answers = 0
  await runBatch(name, {
    withinMs: 6 * IMPOSED_MS,
    async behave(response, product) {
      calls++
      if (!admits()) return refuse(response, 429, refusalHeaders)
      answers++
      if (answerMs) await sleep(answerMs)
      goodAnswer(response, product)
    },
    report({ began, completedAt }) {
      show(`${name}: calls`, `${calls}, for ${answers} answers`)
      judge(`${name}: calls for each answer`, calls / answers, { atMost: 1.5 })
      // A batch that fails ends early, so its time would pass and mean nothing.
      if (!completedAt) return
      show(`${name}: seconds`, short((completedAt - began) / 1000))
      judge(`${name}: times the ${IMPOSED_MS / 1000} s imposed`, (completedAt - began) / IMPOSED_MS, { atMost: 1.3 })
    },
  })
}

export async function run() {
  console.log(`${BATCH_SIZE} executions on a provider that allows ${PER_SECOND} calls a second`)
  await measure('Fixed window', { admits: fixedWindow(), refusalHeaders: { 'retry-after': '1' } })
  await measure('Token bucket', { admits: tokenBucket(), answerMs: 200 })
}
