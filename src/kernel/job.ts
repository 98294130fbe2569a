import type { Limits } from './limits.js'

/** Pure work that can be slow on large or unlucky input. It must be exported from `module`, where a worker finds it. */
export interface Job<Input, Output> {
  /** The `import.meta.url` of the file that exports it. */
  module: string
  /** What it does, as the subject of "… took longer than the limit". Unique within the module. */
  name: string
  timeLimit: 'renderMs' | 'checkMs'
  /** Whether the input is sure to take no more than a few milliseconds, so that it need not go to a worker. */
  isSmall: (input: Input) => boolean
  /** Loads heavy libraries first, so that their loading does not count as the job's time. */
  load?: (input: Input) => Promise<unknown> | undefined
  /** Only a job that is never small may give a promise. */
  run: (input: Input, limits: Limits) => Output
}

/** Rejects with a `Fault`: the job's own, or `limit_exceeded` when it was stopped. */
export type RunJob = <Input, Output>(job: Job<Input, Output>, input: Input) => Promise<Output>

/** Runs a small job at once. Gives nothing where `RunJob` would wait or use a thread, and throws what the job throws. */
export type RunJobNow = <Input, Output>(job: Job<Input, Output>, input: Input) => { output: Output } | undefined
