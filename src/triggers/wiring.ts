// Puts the parts of triggers together. Only ../wiring.ts uses it.
import type { Database } from '../db/database.js'
import type { FollowLive } from '../definitions/store.js'
import type { Announcement } from '../kernel/announcement.js'
import type { Duties, Wake } from '../kernel/duties.js'
import type { Operation } from '../kernel/operation.js'
import type { Monitor } from '../monitoring/monitor.js'
import { TriggerFailures } from './failures.js'
import { triggerOperations } from './operations.js'
import type { HoldQueued } from './projection-store.js'
import { Scheduler, type SchedulerDependencies } from './scheduler.js'
import type { Trigger } from './schema.js'
import { TriggerStore } from './store.js'

/** Polling finds what another instance has changed, and retries a start that failed. */
const LOOK_EVERY_MS = 2000
/** How long other instances leave a due time to the one in charge, which may be hung, or be `stepgate mcp`. */
const STAND_IN_AFTER_MS = 3000

interface Dependencies extends Omit<SchedulerDependencies, 'store'> {
  db: Database
  duties: Duties
  monitor: Monitor
  hold: HoldQueued
  /** Told when `hold` may have let executions go. */
  wakeQueue: () => void
}

export interface Triggers {
  operations: Operation[]
  failures: TriggerFailures
  followLive: FollowLive
  /** Wakes the scheduler and the queue, after a workflow has been stored or deleted. */
  changed: () => void
  /** From now on this process fires schedules. */
  serve: () => void
}

export function wireTriggers({ db, duties, hold, wakeQueue, ...dependencies }: Dependencies): Triggers {
  const { clock, monitor } = dependencies
  const store = new TriggerStore(db, clock, hold)
  const failures = new TriggerFailures(store, monitor.alerts, duties.isInCharge)
  /** Undefined in a process that fires no schedules. */
  let fireBy: Wake | undefined

  function changed(): void {
    wakeQueue()
    fireBy?.(clock.now())
  }

  function serve(): void {
    const alertBy = duties.add({
      name: 'look for failing triggers',
      everyMs: LOOK_EVERY_MS,
      isOnEveryInstance: true,
      run: () => failures.refresh(),
    })
    monitor.news.on('announced', (announcements: Announcement[]) => {
      if (failures.hasAny && announcements.some(({ type }) => type === 'execution.started')) alertBy(clock.now())
    })
    const startedAt = clock.now()
    // If another instance is in charge, the service has not been down.
    const scheduler = new Scheduler({ ...dependencies, store }, duties.isInCharge() ? startedAt : 0)
    fireBy = duties.add({
      name: 'fire schedules',
      everyMs: LOOK_EVERY_MS,
      isOnEveryInstance: true,
      async run(stopping) {
        const now = clock.now()
        if (duties.isInCharge()) {
          await scheduler.fireDue(now, stopping)
          fireBy?.((await store.soonestAfter(now)) ?? Infinity)
        } else if (now - startedAt >= STAND_IN_AFTER_MS) await scheduler.fireDue(now - STAND_IN_AFTER_MS, stopping)
        alertBy(clock.now())
      },
    })
  }

  return {
    operations: triggerOperations(store, changed),
    failures,
    async followLive(tx, { kind, id, definition }) {
      if (kind === 'workflow')
        await store.follow(tx, id, (definition as { triggers?: Trigger[] } | undefined)?.triggers ?? [])
    },
    changed,
    serve,
  }
}
