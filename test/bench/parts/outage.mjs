// A provider's outage must delay executions, and not fail them. `OUTAGE_SECONDS` sets its length.
import assert from 'node:assert/strict'
import { short, show } from '../figures.mjs'
import { goodAnswer, refuse } from '../flaky-model.mjs'
import { BATCH_SIZE, runBatch } from '../prompt-batch.mjs'

const OUTAGE_MS = 1000 * Number(process.env.OUTAGE_SECONDS ?? 300)
const RECOVER_WITHIN_MS = 300_000

export async function run() {
  assert.ok(OUTAGE_MS > 0, 'OUTAGE_SECONDS must be a number above 0.')
  console.log(`${BATCH_SIZE} executions started while their provider answers 503 for ${OUTAGE_MS / 1000} s`)
  let healthyAt
  let refused = 0
  await runBatch('Outage', {
    withinMs: OUTAGE_MS + RECOVER_WITHIN_MS,
    behave(response, product) {
      // The outage is counted from the first call, so that the service's start takes nothing off it.
      healthyAt ??= Date.now() + OUTAGE_MS
      if (Date.now() >= healthyAt) return goodAnswer(response, product)
      refused++
      refuse(response, 503)
    },
    report({ completedAt }) {
      show('Calls sent during the outage', refused)
      if (completedAt) show('Seconds from its end to the last completion', short((completedAt - healthyAt) / 1000))
    },
  })
}
