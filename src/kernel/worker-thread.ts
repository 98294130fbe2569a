// What runs in each thread of the pool in workers.ts.
import type { MessagePort } from 'node:worker_threads'
import { Fault, type FaultDetails, type FaultKind } from './faults.js'
import type { Job } from './job.js'
import type { Limits } from './limits.js'

export interface Assignment {
  module: string
  name: string
  input: unknown
  limits: Limits
  /** Told when the work itself begins, which is when its time starts to count. */
  began: MessagePort
}

export type JobResult = { output: unknown } | { fault: [FaultKind, string, FaultDetails] }

export default async function work({ module, name, input, limits, began }: Assignment): Promise<JobResult> {
  const exported = (await import(module)) as Record<string, Job<unknown, unknown>>
  const job = Object.values(exported).find((each) => each.module === module && each.name === name)
  if (!job) throw new Error(`${module} exports no job named "${name}"`)
  await job.load?.(input)
  began.postMessage(null)
  try {
    return { output: await job.run(input, limits) }
  } catch (error) {
    // An error's own fields do not cross threads.
    if (error instanceof Fault) return { fault: [error.kind, error.message, error.details] }
    throw error
  }
}
