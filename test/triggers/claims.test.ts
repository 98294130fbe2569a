// Two instances that have both read a due schedule, and commit one after the other.
import t from 'tap'
import { openDatabase } from '#src/db/database.js'
import { IN_MEMORY } from '#src/db/sqlite.js'
import { isoTime } from '#src/kernel/clock.js'
import { claimDueTimes } from '#src/triggers/projection-store.js'
import { TriggerStore } from '#src/triggers/store.js'
import { ManualClock } from '../support/clock.js'
import { HOUR } from '../support/schedules.js'

t.test('a time goes to one, and to none once the schedule is skipped, paused or gone', async (t) => {
  const [db, clock] = [await openDatabase(IN_MEMORY), new ManualClock()]
  t.teardown(() => db.close())
  const store = new TriggerStore(db, clock, async () => {})
  const key = { workflowId: 'flow', triggerId: 'hourly' }
  async function claims(count: number): Promise<number> {
    const trigger = { id: 'hourly', kind: 'schedule' as const, time: isoTime(clock.now()) }
    const commit = () => ({
      sequence: 0,
      summary: { executionId: 'e', workflowId: 'flow', status: 'running', trigger },
    })
    return (await db.write((tx) => claimDueTimes(tx, Array.from({ length: count }, commit)))).length
  }
  await db.write((tx) => store.follow(tx, 'flow', [{ id: 'hourly', cron: '0 * * * *' }]))
  clock.advance(HOUR)
  t.strictSame([await claims(2), await claims(1)], [1, 0])

  clock.advance(HOUR)
  for (const due of await store.due(clock.now(), 1)) {
    const skip = (): Promise<boolean> => store.passOver(due, clock.now() + HOUR)
    t.strictSame([await skip(), await skip()], [true, false])
  }
  t.equal(await claims(1), 0)

  clock.advance(HOUR)
  await store.setPaused(key, true)
  t.equal(await claims(1), 0)
  await store.setPaused(key, false)
  t.equal(await claims(1), 0)
  clock.advance(HOUR)
  await db.write((tx) => store.follow(tx, 'flow', []))
  t.equal(await claims(1), 0)
})
