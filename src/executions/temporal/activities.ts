import { setMaxListeners } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { Context } from '@temporalio/activity'
import { LRUCache } from 'lru-cache'
import { ServiceError } from '../../kernel/errors.js'
import { keepTrying } from '../../kernel/keep-trying.js'
import type { Program } from '../../workflows/program.js'
import { DEFECT } from '../commands/context.js'
import type { Command } from '../core/pending.js'
import type { DriverDependencies, Notice } from '../driver.js'
import { Stash } from '../values.js'
import type { Activities, Result } from './contract.js'
import type { Scribe } from './scribe.js'

const HEARTBEAT_MS = 500

/** The key of a row that is stored with the events of a request, and says that it has been applied. */
const markOf = (requestId: string): string => `applied ${requestId}`
const hasCode = (error: unknown, code: string): boolean => error instanceof ServiceError && error.code === code

function unlessErased<Value>(instead: Value): (error: unknown) => Value {
  return (error) => {
    if (hasCode(error, 'NOT_FOUND')) return instead
    throw error
  }
}

interface Surroundings {
  scribe: Scribe
  notify: (rootId: string, notice: Notice) => void
  /** Aborts when a stopping instance has waited long enough for its calls. */
  graceOver: AbortSignal
}

export function createActivities(
  dependencies: DriverDependencies,
  { scribe, notify, graceOver }: Surroundings,
): Activities {
  setMaxListeners(0, graceOver)
  const { log, replayer, values, perform, clock, logger } = dependencies
  /** By root. A call may be handed to an instance that has never seen its execution. */
  const programs = new LRUCache<string, Program>({
    max: 2000,
    ignoreFetchAbort: true,
    fetchMethod: async (rootId) => (await replayer.open(rootId)).state.program,
  })

  async function run(rootId: string, command: Command, signal: AbortSignal): Promise<Result> {
    const { path } = command
    const stash = new Stash()
    const performing = programs.forceFetch(rootId).then((program) =>
      perform(command, {
        program,
        read: values.readerFor(rootId),
        stash,
        signal: () => signal,
        onText: (text) => notify(rootId, { type: 'delta', path, text }),
      }),
    )
    const { outcome, usage } = await performing.catch((err: unknown) => {
      if (hasCode(err, 'DATABASE_ERROR') || signal.aborted) throw err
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
    async load(rootId) {
      const opened = await replayer.open(rootId).catch(unlessErased(undefined))
      if (!opened) return undefined
      const { program, limits, setup } = opened.state
      programs.set(rootId, program)
      return { program, limits, setup, rows: opened.rows, now: clock.now() }
    },
    commit: (rootId, sequence, events, requestIds) =>
      scribe
        .append(rootId, sequence, events, new Map(requestIds.map((id) => [markOf(id), 'null'])))
        .catch(unlessErased(false)),
    wasApplied: async (rootId, requestId) => ({
      isApplied: await log.hasBody(rootId, markOf(requestId)),
      now: clock.now(),
    }),
    compute: (rootId, commands) =>
      Promise.all(commands.map((command) => run(rootId, command, Context.current().cancellationSignal))),
    async callOutside(rootId, command) {
      const context = Context.current()
      const timer = setInterval(() => context.heartbeat(), HEARTBEAT_MS)
      const cut = new AbortController()
      for (const signal of [context.cancellationSignal, graceOver])
        signal.addEventListener('abort', () => cut.abort(), { signal: cut.signal })
      return run(rootId, command, cut.signal).finally(() => {
        clearInterval(timer)
        cut.abort()
      })
    },
    async nap(until) {
      while (clock.now() < until) await sleep(until - clock.now())
      return { now: clock.now() }
    },
  }
}
