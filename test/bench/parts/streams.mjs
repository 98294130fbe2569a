// Many event streams on one large execution must each get all of it, within a small heap.
import assert from 'node:assert/strict'
import { setTimeout as sleep } from 'node:timers/promises'
import { createParser } from 'eventsource-parser'
import { request } from 'undici'
import { judge, short, show } from '../figures.mjs'
import { freshItems, LOOP_STEP, loopResultOf } from '../graphs.mjs'
import { BenchService, MIB } from '../service.mjs'

const ITEMS = 10_000
const STREAMS = 100
const HEAP_MB = 512
const SAMPLE_MS = 100
const WITHIN_MS = 300_000
/** The signal holds the loop back until the early streams are open. */
const definition = { id: 'flow', steps: [{ id: 'go', type: 'signal' }, LOOP_STEP] }

/** Gives the count of a stream's events, and throws unless they are in order and end with the final one. */
async function countEvents({ statusCode, body }) {
  let count = 0
  let last
  const parser = createParser({
    onEvent({ id, data }) {
      assert.ok(Number(id) === ++count, 'an event was out of order')
      last = data
    },
  })
  const decoder = new TextDecoder()
  for await (const bytes of body) parser.feed(decoder.decode(bytes, { stream: true }))
  assert.ok(last, `status ${statusCode} and no events`)
  // Only the last event is parsed, since the client shares its cores with the service.
  const { data, stream } = JSON.parse(last)
  assert.ok(stream.is_final && data.type === 'execution.completed', 'no final event')
  return count
}

/** Gives a promise of each stream's count of events, or of what went wrong with it. */
function readAll(openings) {
  return Promise.all(openings.map((opening) => opening.then(countEvents).catch(({ message }) => message)))
}

async function followExecution(service) {
  const { executionId } = await service.post('/workflows/flow/execute', { inputs: { items: freshItems(ITEMS) } })
  const path = `/executions/${executionId}`
  const openHalf = () =>
    Array.from({ length: STREAMS / 2 }, () =>
      request(`${service.url}${path}/events`, { headers: { accept: 'text/event-stream' } }),
    )
  const openings = openHalf()
  const early = readAll(openings)
  await Promise.all(openings)
  await service.post(`${path}/signals/go`, {})
  assert.equal(loopResultOf(await service.settled(executionId)).length, ITEMS)
  const outcomes = (await Promise.all([early, readAll(openHalf())])).flat()
  // This request also fails the part if the process has died.
  const { total } = (await service.get(`${path}/events`)).pagination
  const whole = outcomes.filter((outcome) => outcome === total)
  judge(`Streams with all ${total} events in order`, whole.length, { atLeast: STREAMS })
  for (const outcome of new Set(outcomes)) if (outcome !== total) show('A stream ended with', outcome)
}

async function peakHeapUntil(service, ended) {
  let peak = 0
  do {
    // A process that has died gives no sample, and its peak so far is still worth showing.
    const reply = await service.get('/status').catch(() => undefined)
    peak = Math.max(peak, reply?.data.components.memory.used_bytes ?? 0)
  } while (!(await Promise.race([ended, sleep(SAMPLE_MS)])))
  return peak
}

export async function run() {
  console.log(`${STREAMS} event streams on a loop of 10,000, half opened after its end, with a heap of ${HEAP_MB} MB`)
  const service = await new BenchService().launch({}, [`--max-old-space-size=${HEAP_MB}`])
  await service.runAndStop('Event streams', WITHIN_MS, async () => {
    await service.post('/workflows', { definition })
    const began = performance.now()
    const following = followExecution(service)
    const peak = await peakHeapUntil(service, Promise.allSettled([following]))
    show('Peak heap, MiB', short(peak / MIB))
    show('Seconds', short((performance.now() - began) / 1000))
    await following
  })
}
