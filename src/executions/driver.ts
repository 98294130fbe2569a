import type { Program } from '../workflows/program.js'
import type { Idempotency } from './commit.js'
import type { Event, Path, Setup } from './core/events.js'
import type { Request } from './core/inputs.js'
import type { Ref } from './core/refs.js'
import type { State } from './core/state.js'
import type { Stash } from './values.js'

export interface Launch {
  executionId: string
  setup: Setup
  program: Program
  inputs: Ref
  /** Holds the inputs, and what a fork copies. */
  stash: Stash
  idempotency?: Idempotency
}

export interface Started {
  executionId: string
  /** Its state, if it had ended by its first commit. That can no longer change, and saves reading the log back. */
  ended?: State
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
