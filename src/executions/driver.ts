import type { Logger } from 'pino'
import type { Clock } from '../kernel/clock.js'
import type { Duties } from '../kernel/duties.js'
import { ServiceError } from '../kernel/errors.js'
import { type Limits, nameLimit } from '../kernel/limits.js'
import type { Program } from '../workflows/program.js'
import type { Perform } from './commands/perform.js'
import type { Request } from './core/inputs.js'
import type { State } from './core/state.js'
import type { Event, Idempotency, Path, Ref, Setup } from './core/stored.js'
import type { LogStore } from './log-store.js'
import type { Replayer } from './replay.js'
import type { CommitReport } from './reporter.js'
import type { ExecutionSummary } from './schema.js'
import type { ExecutionStore } from './store.js'
import type { ReadValues, Stash, Values } from './values.js'

export interface Launch {
  executionId: string
  setup: Setup
  program: Program
  inputs: Ref
  /** Holds the inputs, and what a fork copies. */
  stash: Stash
  idempotency?: Idempotency
}

/** A driver's own state of an execution. It is what the log holds for as long as it has only the committed events. */
export interface Snapshot {
  state: State
  committedEvents: number
  read: ReadValues
}

export interface Started {
  executionId: string
  /**
   * Resolves at the first commit that leaves it no longer `running`, which saves its starter reading the log back.
   * Resolves with nothing if it leaves the driver's memory before that.
   */
  stopped?: Promise<Snapshot | undefined>
  warnings?: string[]
}

export type Notice =
  /** These events are on disk, after the first `sequence`. */
  | { type: 'committed'; sequence: number; events: Event[] }
  /** The log may have grown. */
  | { type: 'unsure' }
  /** A model's text, as it arrives. It is not stored. */
  | { type: 'delta'; path: Path; text: string }

/** What makes executions move. Reading one goes to the stores instead. */
export interface Driver {
  /** Resolves once the execution is on disk, or with nothing when its idempotency key was taken. */
  start(launch: Launch): Promise<Started | undefined>
  /** Resolves once what the request led to is on disk. Rejects with a `ServiceError` when it is refused. */
  send(rootId: string, request: Request, stash?: Stash): Promise<void>
  /** Returns a function that ends the watch. */
  watch(rootId: string, listener: (notice: Notice) => void): () => void
}

/** A driver, as the process that runs it sees it. */
export interface RunningDriver extends Driver {
  /** How many executions have work under way. */
  readonly running: number
  /** Reaches what it depends on, before any request comes. */
  connect?(): Promise<void>
  /** Begins to advance executions, also those that an earlier process left: all of them, or just `only`. */
  resume(only?: string[]): void
  /** Sends no more calls, and gives those in flight `graceMs`. What is cut off then is taken up later. */
  stop(graceMs: number): Promise<void>
}

export interface DriverDependencies {
  log: LogStore
  store: ExecutionStore
  values: Values
  replayer: Replayer
  perform: Perform
  limits: Limits
  clock: Clock
  duties: Duties
  logger: Logger
  isTraced: boolean
  /** Told of each commit, once it is on disk. */
  report: (report: CommitReport) => void
}

export function tooManyRunning(limits: Limits): ServiceError {
  return new ServiceError(
    'UNAVAILABLE',
    `As many executions are running as ${nameLimit(limits, 'runningExecutions')} allows. Try again shortly.`,
  )
}

export function logEnd({ executionId, workflowId, status, error, endTime }: ExecutionSummary, logger: Logger): void {
  if (endTime)
    logger[error ? 'warn' : 'debug'](
      { executionId, workflowId, kind: error?.kind, stepId: error?.stepId },
      `An execution ended as ${status}`,
    )
}
