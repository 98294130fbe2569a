// A service whose clock and disk a test controls, for calls and answers that are held.
import type { Test } from 'tap'
import type { Execution } from '#src/executions/schema.js'
import type { Json } from './api.js'
import { ManualClock } from './clock.js'
import { type Service, startService } from './service.js'
import { gateway, type Line, type World } from './world.js'

export const DISK_FULL = Object.assign(new Error('database or disk is full'), { code: 'SQLITE_FULL' })

export const tooMany = (seconds: number): Line => ({ status: 429, headers: { 'retry-after': String(seconds) } })

/** The world's settings, with a provider that takes `slots` calls at once. */
export function withSlots({ settings }: World, slots: number): Json {
  return { ...settings, providers: { local: { ...settings.providers.local, maxConcurrency: slots } } }
}

export class Disk {
  isFull = false
  #committed = gateway()
  #failed = gateway()

  get nextCommit(): Promise<void> {
    return this.#committed.opened
  }

  get nextFailure(): Promise<void> {
    return this.#failed.opened
  }

  readonly faultPoint = (name: string): void => {
    if (name === 'after commit') {
      this.#committed.open()
      this.#committed = gateway()
    } else if (this.isFull) {
      this.#failed.open()
      this.#failed = gateway()
      throw DISK_FULL
    }
  }
}

export interface Rig {
  api: Service
  clock: ManualClock
  disk: Disk
  /** Adds the workflow, and gives the id of an execution of it. */
  begin: (steps: object[], more?: object) => Promise<string>
  /** No event tells of a hold, so these look again after each commit. */
  when: (executionId: string, holds: (execution: Execution) => boolean) => Promise<Execution>
  held: (executionId: string, reason: string, stepId?: string) => Promise<Execution>
}

export async function startRig(t: Test, settings: Json): Promise<Rig> {
  const [clock, disk] = [new ManualClock(), new Disk()]
  const api = await startService(t, settings, { clock, faultPoint: disk.faultPoint })
  const when: Rig['when'] = async (executionId, holds) => {
    for (;;) {
      const { nextCommit } = disk
      const execution = await api.peek(executionId)
      if (holds(execution)) return execution
      if (execution.endTime) throw new Error(`It ended first: ${JSON.stringify(execution.stepResults)}`)
      await nextCommit
    }
  }
  return {
    api,
    clock,
    disk,
    when,
    begin: async (steps, more) => api.start(await api.addWorkflow(steps, more)),
    held: (executionId, reason, stepId = 'a') =>
      when(executionId, ({ stepResults }) => stepResults[stepId]?.waitingFor === reason),
  }
}
