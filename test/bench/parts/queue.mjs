// What is queued or scheduled must cost neither memory nor time at a start, and a queue must drain in linear time.
import assert from 'node:assert/strict'
import { judge, short, show, time } from '../figures.mjs'
import { judgeRestarts } from '../restarts.mjs'
import { BenchService } from '../service.mjs'

const QUEUED = 100_000
const SCHEDULES = 1000
const MINIMAL = { prefer: 'return=minimal' }
const steps = [{ id: 'ok', type: 'approval', when: 'isFirst' }]

/** Queues `count` executions behind one that waits for a person. Gives that one, and the last. */
async function fill(service, count) {
  await service.post('/workflows', { definition: { id: 'turns', concurrency: { limit: 1 }, steps } })
  const start = (isFirst) => service.post('/workflows/turns/execute', { inputs: { isFirst } }, MINIMAL)
  const first = await start(true)
  await time(Math.max(count - 1, 0), 64, () => start(false))
  return { first, last: count > 0 ? await start(false) : first }
}

async function schedule(service) {
  const scheduled = (index) => ({ id: `yearly-${index}`, triggers: [{ id: 'new-year', cron: '0 0 1 7 *' }], steps })
  await time(SCHEDULES, 16, (index) => service.post('/workflows', { definition: scheduled(index) }))
}

async function drainMs(count) {
  const service = await new BenchService().launch()
  const { first, last } = await fill(service, count)
  await service.post(`/executions/${first.executionId}/cancel`)
  const { elapsedMs } = await time(1, 1, () => service.settled(last.executionId))
  assert.equal((await service.get('/executions?status=completed')).pagination.total, count)
  await service.stop()
  return elapsedMs
}

export async function run() {
  console.log('100,000 queued executions and 1,000 schedules, against none')
  const sides = []
  for (const count of [0, QUEUED]) {
    const service = await new BenchService().launch()
    await fill(service, count)
    if (count > 0) await schedule(service)
    sides.push({ count, service })
  }
  await judgeRestarts(sides, '/queue', 'queued')

  const [few, many] = [await drainMs(1000), await drainMs(10_000)]
  show('Draining 10,000 one at a time, against 1,000', `${short(many)} ms, against ${short(few)}`)
  judge('Times as long', many / few, { atMost: 13 })
}
