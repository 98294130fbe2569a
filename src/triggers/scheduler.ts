// Starts the executions that schedules are due for. The cursors are rows, so one duty serves them all.
import type { Logger } from 'pino'
import type { Announcement } from '../kernel/announcement.js'
import { type Clock, isoTime } from '../kernel/clock.js'
import { isOutage, ServiceError } from '../kernel/errors.js'
import { Fault } from '../kernel/faults.js'
import type { RunJob } from '../kernel/job.js'
import type { Monitor } from '../monitoring/monitor.js'
import { reasonOf } from './failures.js'
import { renderRequest, type TriggeredRequest } from './request.js'
import type { Triggering } from './schema.js'
import type { DueSchedule, TriggerStore } from './store.js'
import { dueTime, timeAfter } from './times.js'

const FIRED_AT_ONCE = 50

export interface SchedulerDependencies {
  store: TriggerStore
  /** Resolves once the execution is on disk. Rejects with a `CONFLICT` when its time is no longer there to be started. */
  execute: (workflowId: string, request: TriggeredRequest, trigger: Triggering) => Promise<unknown>
  monitor: Pick<Monitor, 'announce' | 'webhooks'>
  clock: Clock
  logger: Logger
  run: RunJob
}

/** The service is full or busy, and the same start may succeed in a moment. */
function isTransient(error: unknown): boolean {
  return error instanceof Fault ? error.details.tooSlow === true : error instanceof ServiceError && error.retryable
}

export class Scheduler {
  readonly #deps: SchedulerDependencies
  readonly #upSince: number

  /** Times before `upSince` came while the service was down. */
  constructor(dependencies: SchedulerDependencies, upSince: number) {
    this.#deps = dependencies
    this.#upSince = upSince
  }

  /** Deals with every time up to `until`. A schedule that fails holds up no other. */
  async fireDue(until: number, stopping: AbortSignal): Promise<void> {
    const { store } = this.#deps
    const failures: unknown[] = []
    // A schedule that has further times due comes up again later in this order, and one that stays put does not.
    let due = await store.due(until, FIRED_AT_ONCE)
    while (due.length > 0 && !stopping.aborted) {
      await Promise.all(due.map((each) => this.#fire(each, stopping).catch((error: unknown) => failures.push(error))))
      due = await store.due(until, FIRED_AT_ONCE, due.at(-1))
    }
    if (failures.length > 0) throw failures[0]
  }

  async #fire(schedule: DueSchedule, stopping: AbortSignal): Promise<void> {
    const { store, execute, run, clock, logger } = this.#deps
    const { workflowId, triggerId, trigger, cursor, lastCompletedTime } = schedule
    const { time, isMissed } = dueTime(trigger, { cursor, now: clock.now(), upSince: this.#upSince })
    if (isMissed && trigger.catchUp === false) return this.#passOver(schedule, time)
    if (schedule.blockedBy) return this.#skip(schedule, time)
    try {
      const request = await renderRequest(trigger, { time: isoTime(time), lastCompletedTime }, run)
      await execute(workflowId, request, { id: triggerId, kind: 'schedule', time: isoTime(time) })
    } catch (error) {
      if (stopping.aborted || (error instanceof ServiceError && error.code === 'CONFLICT')) return
      if (isOutage(error)) throw error
      const isRefusal = error instanceof ServiceError || error instanceof Fault
      if (isRefusal && !isTransient(error)) return this.#passOver(schedule, time, reasonOf(error))
      // The cursor stays, so the time is tried again.
      if (!isRefusal) logger.error({ err: error, workflowId, triggerId }, 'A schedule could not start its workflow')
      await store.setError(schedule, reasonOf(error))
    }
  }

  async #passOver(schedule: DueSchedule, time: number, error?: string): Promise<void> {
    await this.#deps.store.passOver(schedule, timeAfter(schedule.trigger, time), { error })
  }

  async #skip(schedule: DueSchedule, time: number): Promise<void> {
    const { store, monitor, clock } = this.#deps
    const { workflowId, triggerId, trigger, blockedBy } = schedule
    const skipped: Announcement = {
      type: 'trigger.skipped',
      time: isoTime(clock.now()),
      workflowId,
      triggerId,
      dueTime: isoTime(time),
      lastExecutionId: blockedBy,
    }
    const deliveries = monitor.webhooks.address([skipped])
    if (await store.passOver(schedule, timeAfter(trigger, time), { deliveries })) monitor.announce([skipped])
  }
}
