// What passes between the workflow, in Temporal's sandbox, and the instances.
import type { Limits } from '../../kernel/limits.js'
import type { Program } from '../../workflows/program.js'
import type { Performed } from '../commands/context.js'
import type { Event, Setup } from '../core/events.js'
import type { Request } from '../core/inputs.js'
import type { Command } from '../core/pending.js'

export const WORKFLOW_TYPE = 'stepgateExecution'
export const REQUEST_UPDATE = 'request'

export interface Beginning {
  rootId: string
  /** No errand of the log is in flight: the execution is new, or an earlier run saw all of its own to their end. */
  isClean?: boolean
  /** There is nothing to do before this time, unless a request comes. */
  sleepUntil?: number
}

/** `id` tells a request that Temporal delivers again from a new one. */
export interface SentRequest {
  id: string
  request: Request
}

/** The sandbox's clock stands still within a workflow task, so each reply brings the time. */
export interface Timed {
  now: number
}

export type Result = Performed & Timed & { bytes: number }

interface Loaded extends Timed {
  program: Program
  limits: Limits
  setup: Setup
  /** The log, as it is stored. */
  rows: string[]
}

export interface Activities {
  /** Undefined for an execution that has been erased. */
  load(rootId: string): Promise<Loaded | undefined>
  /** False when the log does not end at `sequence`, and so holds what this workflow has not seen. */
  commit(rootId: string, sequence: number, events: Event[], requestIds: string[]): Promise<boolean>
  wasApplied(rootId: string, requestId: string): Promise<Timed & { isApplied: boolean }>
  /** Commands with no outside effect. */
  compute(rootId: string, commands: Command[]): Promise<Result[]>
  /** A model, tool or HTTP call. */
  callOutside(rootId: string, command: Command): Promise<Result>
  /** A wait that is too short for one of Temporal's timers. */
  nap(until: number): Promise<Timed>
}
