// What a full service costs at a start, against an empty one.
import assert from 'node:assert/strict'
import { setTimeout as sleep } from 'node:timers/promises'
import { judge, median, show, spread, time } from './figures.mjs'
import { MIB } from './service.mjs'

const TURNS = 5
const SETTLE_MS = 1000

export const residentMib = async (service) => (await service.metrics()).process_resident_memory_bytes / MIB

/** `filled` are the empty service and the full one, each with the `count` that `listPath` must give. It stops both. */
export async function judgeRestarts(filled, listPath, word) {
  const sides = filled.map((side) => ({ ...side, startMs: [], mib: [] }))
  for (let turn = 0; turn < TURNS; turn++) {
    for (const { count, service, startMs, mib } of sides) {
      await service.end()
      startMs.push((await time(1, 1, () => service.launch())).elapsedMs)
      assert.equal((await service.get(listPath)).pagination.total, count)
      await sleep(SETTLE_MS)
      mib.push(await residentMib(service))
    }
  }
  for (const { count, service, startMs, mib } of sides) {
    show(`${count} ${word}, after a restart`, `${spread(mib)} MiB, started in ${spread(startMs)} ms`)
    await service.stop()
  }
  const [none, many] = sides
  judge('Times the resident memory', median(many.mib) / median(none.mib), { atMost: 1.3 })
  judge('Times the time to start', median(many.startMs) / median(none.startMs), { atMost: 1.3 })
}
