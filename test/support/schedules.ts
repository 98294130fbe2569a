// A service whose schedules a test moves through time.
import type { Test } from 'tap'
import type { ExecutionSummary } from '#src/executions/schema.js'
import type { TriggerState } from '#src/triggers/schema.js'
import type { Api, Json } from './api.js'
import { ManualClock } from './clock.js'
import { Disk } from './rig.js'
import { type Files, type Service, startService } from './service.js'

export const [MINUTE, HOUR] = [60_000, 3_600_000]

export async function triggerOf(api: Api, workflowId: string): Promise<TriggerState> {
  return (await api.list<TriggerState>(`/triggers?workflowId=${workflowId}`))[0] as TriggerState
}

/** The due times of a workflow's executions, the oldest first. */
export async function startedTimes(api: Api, workflowId: string): Promise<string[]> {
  const rows: ExecutionSummary[] = []
  for (let page = 1; rows.length === (page - 1) * 200; page++)
    rows.push(...(await api.list<ExecutionSummary>(`/executions?workflowId=${workflowId}&per_page=200&page=${page}`)))
  return rows.flatMap(({ trigger }) => trigger?.time ?? []).toReversed()
}

export interface Timetable {
  api: Service
  clock: ManualClock
  /** Gives the workflow's first trigger, once it is as `holds` wants it. */
  when: (workflowId: string, holds: (trigger: TriggerState) => boolean) => Promise<TriggerState>
  /** Waits until the schedule has dealt with all that is due, and its last execution rests. */
  caughtUp: (workflowId: string) => Promise<TriggerState>
  /** Moves the clock to the schedule's next time, and waits as `caughtUp` does. */
  tick: (workflowId: string) => Promise<TriggerState>
}

export async function startTimetable(t: Test, settings: Json = {}, files?: Files): Promise<Timetable> {
  const [clock, disk] = [new ManualClock(), new Disk()]
  const api = await startService(t, { definitions: [], ...settings }, { clock, faultPoint: disk.faultPoint, files })
  const when: Timetable['when'] = async (workflowId, holds) => {
    for (;;) {
      const { nextCommit } = disk
      const trigger = await triggerOf(api, workflowId)
      if (holds(trigger)) return trigger
      await nextCommit
    }
  }
  const caughtUp: Timetable['caughtUp'] = (workflowId) =>
    when(workflowId, ({ nextTime, lastStatus }) => Date.parse(nextTime ?? '') > clock.now() && lastStatus !== 'running')
  async function tick(workflowId: string): Promise<TriggerState> {
    clock.advance(Date.parse((await triggerOf(api, workflowId)).nextTime ?? '') - clock.now())
    return caughtUp(workflowId)
  }
  return { api, clock, when, caughtUp, tick }
}
