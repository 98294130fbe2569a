// What passes between the workflow, in Temporal's sandbox, and the instances.
import type { QueueNews, Request } from '../core/inputs.js'
import type { Command } from '../core/pending.js'
import type { Refusal } from '../core/requests.js'
import type { Path } from '../core/stored.js'
import type { Landing } from '../runner.js'

export const WORKFLOW_TYPE = 'stepgateExecution'
export const MESSAGES_UPDATE = 'messages'
/** The most calls that one execution makes at once. Temporal allows a workflow 2,000 pending activities. */
export const MOST_CALLS = 500

export interface Beginning {
  rootId: string
  /** No call of the log is in flight: the execution is new, or an earlier run saw all of its own to their end. */
  isClean?: boolean
  /** How many events the log held, if that is known. */
  sequence?: number
  /** There is nothing to do before this time, unless a request comes. */
  sleepUntil?: number
  /** What the calls of a run that failed came to. The log may lack some of it. */
  answers?: CallEnd[]
}

export type Message = Request | QueueNews

/** `id` tells messages that Temporal delivers again from new ones. */
export interface MessageBatch {
  id: string
  messages: Message[]
}

/** For each message of a batch, why it was refused. */
export type Refusals = (Refusal | null)[]

/** A model, tool or HTTP call that the log orders. One that `isHeld` is sent only once the log has released it. */
export interface Call {
  command: Command
  isHeld: boolean
  /** The activity that made the call before it has gone straight on to this one, and may have sent it. */
  isCarried?: boolean
}

export interface CallEnd {
  path: Path
  epoch: number
  /** A `lost` call may have been sent, and an `unsent` one has not. A `recalled` one ends only if it is still held. */
  result: Landing | 'lost' | 'unsent' | 'recalled'
}

/** What has happened to an execution. A task of Temporal's may be run again, so the same news may come twice. */
export interface News {
  /** How many events the log held when the workflow last heard of it. */
  sequence?: number
  /** The workflow knows of no call yet. */
  isFirst?: boolean
  /** The id of a run that takes over from an unknown one, whose calls are lost unless they are in `ends`. */
  takeover?: string
  ends: CallEnd[]
  batches: MessageBatch[]
}

/** The sandbox's clock stands still within a workflow task, so each reply brings the time. */
export interface Timed {
  now: number
}

/** What the log asks of the workflow, as of its first `sequence` events. */
export interface Progress extends Timed {
  sequence: number
  /** The calls that are new, or whose hold has changed. Without `ended`, they are all that the log orders. */
  calls: Call[]
  /** The paths whose calls are over, or no longer wanted. */
  ended?: Path[]
  /** Renders or checks are left, which the next `advance` goes on with. */
  isComputing: boolean
  wakeAt?: number
  /** One entry for each of the news's `batches`. */
  refusals: Refusals[]
}

export interface Activities {
  /** Commits what the news and the time lead to. It gives nothing for an execution that has been erased. */
  advance(rootId: string, news: News): Promise<Progress | undefined>
  /**
   * With a `sequence` the call is the execution's only work. The activity then commits the answer itself, and carries on
   * while each answer leads to just one call.
   */
  makeCall(rootId: string, call: Call, sequence?: number): Promise<Progress | CallEnd>
  /** A wait that is too short for one of Temporal's timers. */
  nap(until: number): Promise<Timed>
}
