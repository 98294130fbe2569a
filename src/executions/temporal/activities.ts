import { setMaxListeners } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { Context } from '@temporalio/activity'
import { ByteCache, heapBytesOfConstant, MIB } from '../../kernel/cache.js'
import { isOutage, ServiceError } from '../../kernel/errors.js'
import { keepTrying } from '../../kernel/keep-trying.js'
import type { Program } from '../../workflows/program.js'
import { callerOf, DEFECT, type QueueListener, Withdrawn } from '../commands/context.js'
import type { Command } from '../core/pending.js'
import type { DriverDependencies, Notice } from '../driver.js'
import { Stash } from '../values.js'
import type { Activities, Receipt, Result } from './contract.js'
import type { LogWriter } from './log-writer.js'
import type { Mailbox } from './mailbox.js'
import { LARGEST_INLINE_BYTES } from './payload-store.js'
import { QueueReporter } from './queue-reporter.js'

const HEARTBEAT_MS = 500

/** The key of a delivery's receipt among the execution's values. */
const receiptKey = (id: string): string => `applied ${id}`

function unlessErased<Value>(instead: Value): (error: unknown) => Value {
  return (error) => {
    if (error instanceof ServiceError && error.code === 'NOT_FOUND') return instead
    throw error
  }
}

interface Surroundings {
  logWriter: LogWriter
  notify: (rootId: string, notice: Notice) => void
  post: Mailbox['post']
  stopping: AbortSignal
  /** Aborts when a stopping instance has waited long enough for its calls. */
  graceOver: AbortSignal
}

export function createActivities(
  dependencies: DriverDependencies,
  { logWriter, notify, post, stopping, graceOver }: Surroundings,
): Activities {
  setMaxListeners(0, stopping, graceOver)
  const { log, replayer, values, perform, limits, clock, logger } = dependencies
  /** By root. A call may be handed to an instance that has never seen its execution. */
  const programs = new ByteCache<Program>(64 * MIB, 2000)

  async function programOf(rootId: string): Promise<Program> {
    const program = programs.get(rootId) ?? (await replayer.programOf(rootId))
    programs.set(rootId, program, heapBytesOfConstant(program))
    return program
  }

  async function run(rootId: string, command: Command, signal: AbortSignal, queue?: QueueListener): Promise<Result> {
    const { path } = command
    const stash = new Stash()
    const performing = programOf(rootId).then((program) =>
      perform(command, {
        program,
        read: values.readerFor(rootId),
        stash,
        signal: () => signal,
        onText: (text) => notify(rootId, { type: 'delta', path, text }),
        caller: queue && callerOf(command, rootId, program, queue),
      }),
    )
    const { outcome, usage } = await performing.catch((err: unknown) => {
      if (isOutage(err) || err instanceof Withdrawn || signal.aborted) throw err
      logger.error({ err, executionId: rootId, path }, 'A command failed unexpectedly')
      return DEFECT
    })
    // A call that was cut off by a stop has not failed, and is made again elsewhere.
    signal.throwIfAborted()
    // An answer has been paid for, so it waits for the database to come back.
    if (stash.bodies.size > 0) await keepTrying(() => log.saveBodies({ rootId, bodies: stash.bodies }), signal)
    return { outcome, usage, bytes: stash.bytes, now: clock.now() }
  }

  return {
    loadProgram: (rootId) => programOf(rootId).then((program) => ({ program, limits }), unlessErased(undefined)),
    async loadLog(rootId) {
      const rows = await log.read(rootId)
      // Quoting a row as JSON may double it.
      const isShort = rows.reduce((length, row) => length + 2 * Buffer.byteLength(row), 0) < LARGEST_INLINE_BYTES / 2
      return isShort ? { rows, now: clock.now() } : { logOf: rootId, rowCount: rows.length, now: clock.now() }
    },
    commit(rootId, sequence, events, receipts) {
      const bodies = new Map(receipts.map(({ id, refusals }) => [receiptKey(id), JSON.stringify(refusals)]))
      return logWriter.append(rootId, sequence, events, bodies).catch(unlessErased(false))
    },
    async findReceipt(rootId, id) {
      const body = await log.findBody(rootId, receiptKey(id))
      return { refusals: body === undefined ? undefined : (JSON.parse(body) as Receipt['refusals']), now: clock.now() }
    },
    compute: (rootId, commands) =>
      Promise.all(commands.map((command) => run(rootId, command, Context.current().cancellationSignal))),
    async callOutside(rootId, command, isHeld) {
      const { path, epoch } = command
      const context = Context.current()
      const timer = setInterval(() => context.heartbeat(), HEARTBEAT_MS)
      const cut = new AbortController()
      const queue = new QueueReporter(isHeld, (reason) => post(rootId, { type: 'queue', path, epoch, reason }), cut)
      for (const signal of [context.cancellationSignal, graceOver])
        signal.addEventListener('abort', () => cut.abort(), { signal: cut.signal })
      // A stopping instance leaves the calls in its queues to the others.
      stopping.addEventListener('abort', () => queue.withdraw(), { signal: cut.signal })
      if (stopping.aborted) queue.withdraw()
      try {
        return await run(rootId, command, cut.signal, queue)
      } catch (error) {
        if (queue.isSent || context.cancellationSignal.aborted) throw error
        // The workflow hands the call out again at once, and the database may still be away.
        await sleep(stopping.aborted ? 0 : HEARTBEAT_MS)
        return 'unsent'
      } finally {
        clearInterval(timer)
        queue.end()
        cut.abort()
      }
    },
    async nap(until) {
      while (clock.now() < until) await sleep(until - clock.now())
      return { now: clock.now() }
    },
  }
}
