// What passes between the workflow, in Temporal's sandbox, and the instances.
import type { Limits } from '../../kernel/limits.js'
import type { Program } from '../../workflows/program.js'
import type { QueueNews, Request } from '../core/inputs.js'
import type { Command } from '../core/pending.js'
import type { Refusal } from '../core/requests.js'
import type { Event } from '../core/stored.js'
import type { Landing } from '../runner.js'

export const WORKFLOW_TYPE = 'stepgateExecution'
export const MESSAGES_UPDATE = 'messages'

export interface Beginning {
  rootId: string
  /** No command of the log is in flight: the execution is new, or an earlier run saw all of its own to their end. */
  isClean?: boolean
  /** There is nothing to do before this time, unless a request comes. */
  sleepUntil?: number
}

export type Message = Request | QueueNews

/** `id` tells messages that Temporal delivers again from new ones. */
export interface Delivery {
  id: string
  messages: Message[]
}

/** It is stored with the events that a delivery led to. */
export interface Receipt {
  id: string
  /** One for each message. */
  refusals: (Refusal | null)[]
}

/** The sandbox's clock stands still within a workflow task, so each reply brings the time. */
export interface Timed {
  now: number
}

export type Result = Landing & Timed

/** Stands for the first `rowCount` rows of a log. Temporal keeps only this, and the payload store puts the rows back. */
export interface LogReference {
  logOf: string
  rowCount: number
}

export interface Activities {
  /** Undefined for an execution that has been erased. It has no time in it, so that a large one is stored only once. */
  loadProgram(rootId: string): Promise<{ program: Program; limits: Limits } | undefined>
  /** The workflow always gets the `rows`, as they are stored. */
  loadLog(rootId: string): Promise<Timed & ({ rows: string[] } | LogReference)>
  /** False when the log does not end at `sequence`, and so holds what this workflow has not seen. */
  commit(rootId: string, sequence: number, events: Event[], receipts: Receipt[]): Promise<boolean>
  findReceipt(rootId: string, id: string): Promise<Timed & Partial<Pick<Receipt, 'refusals'>>>
  /** Commands with no outside effect. */
  compute(rootId: string, commands: Command[]): Promise<Result[]>
  /** A model, tool or HTTP call. One that `isHeld` in the log is sent only once the workflow has released it. */
  callOutside(rootId: string, command: Command, isHeld: boolean): Promise<Result | 'unsent'>
  /** A wait that is too short for one of Temporal's timers. */
  nap(until: number): Promise<Timed>
}
