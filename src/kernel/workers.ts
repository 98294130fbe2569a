import { availableParallelism } from 'node:os'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { MessageChannel } from 'node:worker_threads'
import pLimit from 'p-limit'
import type { Piscina } from 'piscina'
import { Fault } from './faults.js'
import type { Job, RunJob, RunJobNow } from './job.js'
import { type Limits, nameLimit } from './limits.js'
import type { Assignment, JobResult } from './worker-thread.js'

/** How long inline jobs may hold the event loop, one after another, before other requests get a turn. */
const SLICE_MS = 10
/** A small template can still loop for long or build a huge text. Past these it starts again in a worker. */
const INLINE_LIMITS = { renderMs: 20, resultBytes: 32 * 1024 }
/** A thread that has loaded the tokenizer holds about 70 MB, so an idle one is ended. */
const IDLE_THREAD_MS = 30_000
/** At least two, so that one slow job does not hold up every other. */
const THREADS = Math.min(Math.max(availableParallelism(), 2), 8)

interface Slice {
  endsAt: number
  /** Once it has been used up: the next turn of the event loop, which all who wait for it share. */
  over?: Promise<void>
}

const isUsedUp = ({ endsAt }: Slice): boolean => performance.now() > endsAt

/** Runs small jobs inline, and the rest in one pool of threads that can be stopped. */
export class Workers {
  readonly #limits: Limits
  readonly #inlineLimits: Limits
  /** Jobs wait here, since Piscina starts no thread for those in its own queue when a stopped job has ended one. */
  readonly #whenThreadIsFree = pLimit(THREADS)
  #pool?: Promise<Piscina<Assignment, JobResult>>
  #slice?: Slice

  constructor(limits: Limits) {
    this.#limits = limits
    this.#inlineLimits = {
      ...limits,
      renderMs: Math.min(limits.renderMs, INLINE_LIMITS.renderMs),
      resultBytes: Math.min(limits.resultBytes, INLINE_LIMITS.resultBytes),
    }
  }

  readonly run: RunJob = async (job, input) => {
    if (job.isSmall(input)) {
      const loading = job.load?.(input)
      if (loading) await loading
      while (this.#slice && isUsedUp(this.#slice))
        await (this.#slice.over ??= nextTurn().then(() => (this.#slice = undefined)))
      const done = this.#runInline(job, input)
      if (done) return done.output
    }
    return this.#whenThreadIsFree(() => this.#runInThread(job, input))
  }

  readonly runNow: RunJobNow = (job, input) =>
    (this.#slice && isUsedUp(this.#slice)) || !job.isSmall(input) || job.load?.(input)
      ? undefined
      : this.#runInline(job, input)

  async close(): Promise<void> {
    await (await this.#pool)?.destroy()
  }

  /** Gives nothing if the job passed the inline limits, and so must start again in a thread. */
  #runInline<Input, Output>(job: Job<Input, Output>, input: Input): { output: Output } | undefined {
    this.#slice ??= this.#beginSlice()
    try {
      return { output: job.run(input, this.#inlineLimits) }
    } catch (error) {
      if (error instanceof Fault && error.kind === 'limit_exceeded') return undefined
      throw error
    }
  }

  /** A slice ends early at the next tick, since a tick runs only once the work that began the slice has yielded. */
  #beginSlice(): Slice {
    const slice: Slice = { endsAt: performance.now() + SLICE_MS }
    process.nextTick(() => slice.over ?? (this.#slice = undefined))
    return slice
  }

  async #runInThread<Input, Output>(job: Job<Input, Output>, input: Input): Promise<Output> {
    const pool = await (this.#pool ??= startPool())
    const { port1: began, port2: listener } = new MessageChannel()
    const overtime = new AbortController()
    let timer: NodeJS.Timeout | undefined
    listener.once('message', () => (timer = setTimeout(() => overtime.abort(), this.#limits[job.timeLimit])))
    try {
      const assignment = { module: job.module, name: job.name, input, limits: this.#limits, began }
      const result = await pool.run(assignment, { signal: overtime.signal, transferList: [began] })
      if ('fault' in result) throw new Fault(...result.fault)
      return result.output as Output
    } catch (error) {
      if (!overtime.signal.aborted) throw error
      const message = `${job.name} took more milliseconds than ${nameLimit(this.#limits, job.timeLimit)}.`
      throw new Fault('limit_exceeded', message, { tooSlow: true })
    } finally {
      clearTimeout(timer)
      listener.removeAllListeners('message').close()
    }
  }
}

async function startPool(): Promise<Piscina<Assignment, JobResult>> {
  const { Piscina } = await import('piscina')
  const pool = new Piscina<Assignment, JobResult>({
    filename: new URL('worker-thread.js', import.meta.url).href,
    minThreads: 0,
    maxThreads: THREADS,
    idleTimeout: IDLE_THREAD_MS,
  })
  // A thread that dies between jobs is replaced, and one that dies in a job fails that job.
  return pool.on('error', () => {})
}
