// An execution that waits must cost neither memory nor time at a start.
import assert from 'node:assert/strict'
import { randomBytes } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { judge, median, short, show, spread, time } from '../figures.mjs'
import { BenchService, MIB } from '../service.mjs'

const WAITING = 10_000
const TURNS = 5
const SETTLE_MS = 1000
const definition = { id: 'ask', steps: [{ id: 'ok', type: 'approval', config: { expiresIn: 86_400_000 } }] }

const residentMib = async (service) => (await service.metrics()).process_resident_memory_bytes / MIB

export async function run() {
  console.log('10,000 executions waiting on an approval, against none')
  const sides = []
  for (const count of [0, WAITING]) {
    const service = await new BenchService().launch()
    await service.post('/workflows', { definition })
    await time(count, 32, () =>
      service.post('/workflows/ask/execute', { inputs: { text: randomBytes(4000).toString('hex') } }),
    )
    if (count > 0) show('Resident MiB, right after starting them all', short(await residentMib(service)))
    sides.push({ count, service, startMs: [], mib: [] })
  }
  for (let turn = 0; turn < TURNS; turn++) {
    for (const { count, service, startMs, mib } of sides) {
      await service.end()
      startMs.push((await time(1, 1, () => service.launch())).elapsedMs)
      assert.equal((await service.send('GET', '/executions?status=waiting')).pagination.total, count)
      await sleep(SETTLE_MS)
      mib.push(await residentMib(service))
    }
  }
  for (const { count, service, startMs, mib } of sides) {
    show(`${count} waiting, after a restart`, `${spread(mib)} MiB, started in ${spread(startMs)} ms`)
    await service.stop()
  }
  const [none, many] = sides
  judge('Times the resident memory', median(many.mib) / median(none.mib), { atMost: 1.3 })
  judge('Times the time to start', median(many.startMs) / median(none.startMs), { atMost: 1.3 })
}
