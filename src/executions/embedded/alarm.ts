import type { Clock } from '../../kernel/clock.js'
import type { Duties, Wake } from '../../kernel/duties.js'

const WOKEN_AT_ONCE = 100

interface Sleepers {
  /** The soonest first. */
  list: (offset: number, limit: number) => Promise<{ id: string; wakeAt: number }[]>
  wake: (rootId: string) => Promise<void>
}

/** Wakes executions when their timers are due. The timers are rows, so one duty serves them all. */
export function addAlarm(duties: Duties, clock: Clock, sleepers: Sleepers): Wake {
  async function ring(stopping: AbortSignal): Promise<void> {
    // One that could not be woken stays due, and is stepped over so that it holds up no other.
    const failures: unknown[] = []
    while (!stopping.aborted) {
      const soonest = await sleepers.list(failures.length, WOKEN_AT_ONCE)
      const due = soonest.filter(({ wakeAt }) => wakeAt <= clock.now())
      if (due.length === 0) {
        if (soonest[0]) ringBy(soonest[0].wakeAt)
        break
      }
      await Promise.all(due.map(({ id }) => sleepers.wake(id).catch((error: unknown) => failures.push(error))))
    }
    if (failures.length > 0) throw failures[0]
  }
  const ringBy = duties.add({ name: 'wake executions', run: ring })
  return ringBy
}
