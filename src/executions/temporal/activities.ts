import { setMaxListeners } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { Context } from '@temporalio/activity'
import { ByteCache, heapBytesOfConstant, MIB } from '../../kernel/cache.js'
import { ServiceError } from '../../kernel/errors.js'
import { keepTrying } from '../../kernel/keep-trying.js'
import type { Program } from '../../workflows/program.js'
import { callerOf } from '../commands/context.js'
import { Stash } from '../values.js'
import type { Activities, Call, CallEnd, Progress } from './contract.js'
import type { LogWriter } from './log-writer.js'
import type { Mailbox } from './mailbox.js'
import { landingOf } from './performing.js'
import { QueueReporter } from './queue-reporter.js'
import type { ReplicaDependencies } from './replica.js'

const HEARTBEAT_MS = 500
/** After this an activity carries on to no further call, so that long work spreads over the instances. */
const CARRY_FOR_MS = 10_000

function unlessErased(error: unknown): undefined {
  if (!(error instanceof ServiceError && error.code === 'NOT_FOUND')) throw error
}

interface DriverParts {
  logWriter: LogWriter
  post: Mailbox['post']
  stopping: AbortSignal
}

export function createActivities(
  dependencies: ReplicaDependencies,
  { logWriter, post, stopping }: DriverParts,
): Activities {
  const { log, replayer, values, clock, notify, graceOver } = dependencies
  setMaxListeners(0, stopping, graceOver)
  /** Caches programs by root, since a call may go to an instance that has no replica of its execution. */
  const programs = new ByteCache<Program>(64 * MIB, 2000)

  async function programOf(rootId: string): Promise<Program> {
    const program = programs.get(rootId) ?? (await replayer.programOf(rootId))
    programs.set(rootId, program, heapBytesOfConstant(program))
    return program
  }

  /** Rejects if the call was cut off after it was sent, or is no longer wanted. */
  async function send(rootId: string, { command, isHeld }: Call, stash: Stash, cutOff: AbortSignal): Promise<CallEnd> {
    const { path, epoch } = command
    const cut = new AbortController()
    const queue = new QueueReporter(isHeld, (reason) => post(rootId, { type: 'queue', path, epoch, reason }), cut)
    cutOff.addEventListener('abort', () => cut.abort(), { signal: cut.signal })
    // A stopping instance leaves the calls in its queues to the others.
    stopping.addEventListener('abort', () => queue.withdraw(), { signal: cut.signal })
    if (stopping.aborted || cutOff.aborted) queue.withdraw()
    try {
      const program = await programOf(rootId)
      const occasion = {
        program,
        read: values.readerFor(rootId),
        stash,
        signal: () => cut.signal,
        onText: (text: string) => notify(rootId, { type: 'delta', path, text }),
        caller: callerOf(command, rootId, program, queue),
      }
      return { path, epoch, result: await landingOf(rootId, command, occasion, dependencies) }
    } catch (error) {
      if (queue.isSent || Context.current().cancellationSignal.aborted) throw error
      // The pause prevents a busy loop: the workflow schedules the call again at once, and the database may be down.
      await sleep(stopping.aborted ? 0 : HEARTBEAT_MS)
      return { path, epoch, result: 'unsent' }
    } finally {
      queue.end()
      cut.abort()
    }
  }

  async function makeCalls(
    rootId: string,
    first: Call,
    firstSequence: number | undefined,
    cutOff: AbortSignal,
  ): Promise<Progress | CallEnd> {
    const carryUntil = performance.now() + CARRY_FOR_MS
    for (let [call, sequence] = [first, firstSequence]; ;) {
      const stash = new Stash()
      const end = await send(rootId, call, stash, cutOff)
      if (end.result === 'unsent') return end
      const mayCarry = !stopping.aborted && !cutOff.aborted && performance.now() < carryUntil
      const answer = { bodies: stash.bodies, mayCarry }
      const news = { sequence, ends: [end], batches: [] }
      // If this commit fails, the answer is returned to the workflow, which has it committed like any other.
      const progress =
        sequence === undefined ? undefined : await logWriter.advance(rootId, news, answer).catch(() => {})
      if (!progress) {
        // An answer has been paid for, so it waits for the database to come back.
        if (stash.bodies.size > 0) await keepTrying(() => log.saveBodies({ rootId, bodies: stash.bodies }), cutOff)
        return end
      }
      const next = progress.calls.find(({ isCarried }) => isCarried)
      if (!next) return progress
      ;[call, sequence] = [next, progress.sequence]
    }
  }

  return {
    advance: (rootId, news) => logWriter.advance(rootId, news).catch(unlessErased),
    async makeCall(rootId, call, sequence) {
      const context = Context.current()
      const timer = setInterval(() => context.heartbeat(), HEARTBEAT_MS)
      const cutOff = new AbortController()
      for (const signal of [context.cancellationSignal, graceOver])
        signal.addEventListener('abort', () => cutOff.abort(), { signal: cutOff.signal })
      try {
        return await makeCalls(rootId, call, sequence, cutOff.signal)
      } finally {
        clearInterval(timer)
        cutOff.abort()
      }
    },
    async nap(until) {
      while (clock.now() < until) await sleep(until - clock.now())
      return { now: clock.now() }
    },
  }
}
