// A steady load on a flaky model: `npm run bench:soak -- [seconds] [executions a second]`.
// It fails unless every execution is accepted and settles rightly, and memory is level.
import { setTimeout as sleep } from 'node:timers/promises'
import { startFlakyModel } from './flaky-model.mjs'
import { BenchService, MACHINE, MIB } from './service.mjs'

const [seconds = 600, perSecond = 50] = process.argv.slice(2).map(Number)
const SETTLE_WITHIN_MS = 60_000
const PERIODS = 10
/** Caches fill and the heap finds its size in the first periods. */
const FIRST_WARM_PERIOD = 2
const LEVEL_WITHIN = 0.1

const WORKFLOW = {
  id: 'soak',
  steps: [
    { id: 'name', type: 'transform', config: { value: 'kettle-{{ number }}' } },
    { id: 'write', type: 'prompt', config: { prompt: 'Write a blurb for {{ previous }}.' }, gates: ['soak'] },
    { id: 'shout', type: 'transform', config: { value: '{{ previous | upcase }}' } },
  ],
  result: '{{ previous }}',
}
const GATE = {
  id: 'soak',
  requirements: [
    { type: 'keyword_presence', criteria: { keywords: ['warranty'] } },
    { type: 'forbidden_terms', criteria: { terms: ['best ever'] } },
  ],
  failureAction: 'retry',
}

const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor(share * (values.length - 1))]

/** By the clock, not by the replies, so that a slow service gets no less work. */
async function offerLoad(service) {
  const began = performance.now()
  const starts = []
  for (let number = 0; number < seconds * perSecond; number++) {
    const due = began + (number * 1000) / perSecond
    if (due > performance.now()) await sleep(due - performance.now())
    const reply = service.post('/workflows/soak/execute', { inputs: { number } })
    starts.push(
      reply.then(
        ({ executionId }) => ({ number, executionId, replyMs: performance.now() - due }),
        (error) => ({ number, refusal: error.message }),
      ),
    )
  }
  return Promise.all(starts)
}

/** The heap is a sawtooth, so its least in a period is what the collector could not free. */
async function watchMemory(service) {
  const periods = []
  while (periods.length < PERIODS) {
    const samples = []
    for (const end = performance.now() + (seconds * 1000) / PERIODS; performance.now() < end; await sleep(500))
      samples.push(await service.metrics())
    const series = (name) => samples.map((sample) => sample[name])
    const resident = quantile(series('process_resident_memory_bytes'), 0.5) / MIB
    const heap = Math.min(...series('nodejs_heap_size_used_bytes')) / MIB
    const running = Math.max(...series('stepgate_executions_running'))
    periods.push({ resident, heap })
    console.log(
      `${periods.length}/${PERIODS}: median resident ${resident.toFixed(0)} MiB, least heap ${heap.toFixed(0)} MiB, at most ${running} running`,
    )
  }
  return periods
}

async function outcomeOf(service, { number, executionId, refusal }, deadline) {
  if (refusal) return `WRONG: not accepted: ${refusal}`
  const wait = Math.max(Math.min(Math.round(deadline - performance.now()), 30_000), 0)
  const { status, error, finalResult } = (await service.send('GET', `/executions/${executionId}?wait=${wait}`)).data
  if (status === 'failed') {
    const isModelsFault = ['rate_limit', 'unavailable', 'network', 'gate_failed'].includes(error.kind)
    return `${isModelsFault ? '' : 'WRONG: '}failed as ${error.kind}`
  }
  if (status !== 'completed') return `WRONG: still ${status}`
  const isOwnAndWhole = finalResult === `OUR KETTLE-${number} BOILS FAST AND HAS A LONG WARRANTY.`
  return isOwnAndWhole ? 'completed' : 'WRONG: completed with another answer'
}

async function checkOutcomes(service, starts) {
  const deadline = performance.now() + SETTLE_WITHIN_MS
  const outcomes = {}
  for (const start of starts.toReversed()) {
    const outcome = await outcomeOf(service, start, deadline)
    outcomes[outcome] = (outcomes[outcome] ?? 0) + 1
  }
  console.log('Executions:', outcomes)
  return !Object.keys(outcomes).some((outcome) => outcome.startsWith('WRONG'))
}

function checkLevel(periods, name) {
  const [warm, last] = [periods[FIRST_WARM_PERIOD][name], periods.at(-1)[name]]
  const isLevel = last <= warm * (1 + LEVEL_WITHIN)
  console.log(`Memory, ${name}: ${warm.toFixed(0)} to ${last.toFixed(0)} MiB, ${isLevel ? 'level' : 'GROWING'}`)
  return isLevel
}

const model = await startFlakyModel()
const service = await new BenchService().launch({
  providers: { flaky: { type: 'openai-compatible', baseUrl: model.url } },
  defaultModel: 'flaky/writer',
})
try {
  console.log(`${MACHINE}; ${perSecond} executions a second for ${seconds} s`)
  await service.post('/gates', { definition: GATE })
  await service.post('/workflows', { definition: WORKFLOW })
  const [starts, periods] = await Promise.all([offerLoad(service), watchMemory(service)])
  const verdicts = [await checkOutcomes(service, starts), checkLevel(periods, 'resident'), checkLevel(periods, 'heap')]
  const replyTimes = starts.flatMap(({ replyMs }) => replyMs ?? [])
  const [median, p99] = [0.5, 0.99].map((share) => quantile(replyTimes, share)?.toFixed(0))
  console.log(`A start is answered in ${median} ms (median), ${p99} ms (p99)`)
  console.log('Model calls:', model.calls)
  if (verdicts.includes(false)) process.exitCode = 1
} finally {
  await service.stop()
  model.stop()
}
