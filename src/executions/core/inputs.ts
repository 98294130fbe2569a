// What can happen to an execution.
import type { FaultDetails } from '../../kernel/faults.js'
import type { Hold } from '../../kernel/holds.js'
import type { Usage } from '../../kernel/shapes.js'
import type { Node } from '../../workflows/program.js'
import type { Budget } from '../../workflows/schema.js'
import type { Bindings } from './bindings.js'
import type { Idempotency, Path, Recalled, Ref, Ruling, Setback, Signal, Verdict } from './stored.js'

/** What rendering a step's templates gave. Which parts there are depends on the type of the step. */
export interface Prepared {
  value: Ref
  /** A duration, or a number of items. */
  amount?: number
  /** The identities of a loop's items, in a fork. */
  identities?: string[]
  /** A signal's name. */
  name?: string
  response?: Ref
  recalled?: Recalled
}

export interface Answered {
  result: Ref
  answer?: Ref
  response?: Ref
  /** How long a model's tool call took. */
  elapsedMs?: number
  /** A model's tool call was sent and no answer came, which is what `result` says. */
  isCutOff?: boolean
}

export interface Failed extends Setback, Pick<FaultDetails, 'cost' | 'hadNoEffect'> {
  /** What a model said all the same, and with `hints` what to tell it on a retry. */
  answer?: Ref
  hints?: string[]
  elapsedMs?: number
}

/** The model wants tools called before it answers. */
export interface Calling {
  message: Ref
  calls: Ref[]
  /** The tool that each call goes to, if there is one. */
  toolNames?: (string | null)[]
  /** In a suite: each of those as `server/tool`. */
  callees?: (string | null)[]
  /** Which of the step's guards each call has, if any. */
  guards?: (number | null)[]
  elapsedMs: number
}

/** The gates need their judges, with a list of messages for each, or their outside checks, with null for one not made. */
export interface Questioned {
  draft: Ref
  questions: Ref[]
  requests?: Ref[]
}

export interface Judged {
  verdicts: Verdict[]
  /** What each gate judged, where that was not the step's own result. It is stored only if a person may need to see it. */
  contents: Ref[]
  /** A gate step's result. */
  summary?: Ref
}

/** `reasoning` is what a model thought, whatever came of it. */
export type Outcome = { reasoning?: Ref } & (
  | { kind: 'tested'; holds: boolean }
  | ({ kind: 'prepared' } & Prepared)
  | { kind: 'measured'; inputTokens: number }
  | ({ kind: 'answered' } & Answered)
  | ({ kind: 'questioned' } & Questioned)
  | ({ kind: 'calling' } & Calling)
  | ({ kind: 'judged' } & Judged)
  | ({ kind: 'failed' } & Failed)
  /** A mock's answer to a task. Without one, the task has expired. */
  | { kind: 'ruled'; answer?: TaskAnswer }
)

/** An answer to a task, already checked against the task's schema. */
export interface TaskAnswer {
  by: string
  decision?: Ruling
  comment?: string
  rest?: boolean
  /** An approval's result, a corrected result, or the caller's answer. */
  result?: Ref
  answer?: Ref
  /** A tool call's other arguments, the verdicts with which its gates passed them, and what the model is told of them. */
  change?: { arguments: Ref; verdicts: Verdict[]; note?: Ref }
}

/** What a client asks of a running execution. `bytes` is the size of the values that come with it. */
export type Request =
  | { type: 'answer'; taskId: string; answer: TaskAnswer; bytes: number }
  | ({ type: 'signal'; name: string; bytes: number; idempotency?: Idempotency } & Signal)
  /** Only the queue of executions sends this. */
  | { type: 'admit' }
  | { type: 'pause' }
  | { type: 'resume'; budget?: Budget }
  /** With `undo: false`, the execution ends at once. */
  | { type: 'cancel'; undo?: boolean }

/** What the queue of outside calls says of a command: it waits, or without a `reason` it is about to be sent. */
export interface QueueNews {
  type: 'queue'
  path: Path
  epoch: number
  reason?: Hold
}

export type Occurrence =
  | Request
  | QueueNews
  | { type: 'start'; executionId: string; inputs: Ref; bytes: number }
  | { type: 'outcome'; path: Path; epoch: number; outcome: Outcome; bytes: number; usage?: Usage }
  /** Time has passed. */
  | { type: 'tick' }
  /** The commands that the log shows in flight were lost with their process: all, or those at `paths`. */
  | { type: 'recover'; paths?: Path[] }

/** Renders and stores a step's value template on the spot. Gives nothing if that would be slow, or would fail. */
export type RenderNow = (template: unknown, bindings: Bindings, node: Node) => { value: Ref; bytes: number } | undefined

/** The core has no clock, no randomness and no values of its own. `random` is from 0 up to 1. */
export type Input = Occurrence & { now: number; random: number; renderNow?: RenderNow }
