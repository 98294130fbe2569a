// What the log holds of a step under way: its work, and what came of it. The rules of stored.ts hold here too.
import type { Check } from '../../gates/score.js'
import type { FaultKind } from '../../kernel/faults.js'
import type { JsonObject } from '../../kernel/json.js'
import type { Message, Usage } from '../../kernel/shapes.js'
import type { Path, Ref } from './stored-refs.js'

export interface Failure {
  kind: FaultKind
  message: string
  stepId?: string
  /** The hints of a gate's last verdict. */
  hints?: string[]
  /** What may not excuse it: `onError: continue`, or a loop's `maxFailures` too. */
  overrides?: 'onError' | 'everything'
}

/** An answer that was turned down, and why. It becomes two more turns of the conversation. */
export interface Rejection {
  answer: Ref
  cause: 'gate' | 'schema'
  hints: string[]
  /** For a gate's rejection: the requirement that each hint is from. */
  failed?: string[]
  /** The hints of earlier rounds that this answer met, when it broke a requirement that had passed. */
  kept?: string[]
}

/** A model's message that calls tools, and a message from each. */
export interface ToolRound {
  message: Ref
  results: Ref[]
}

/** What follows a step's first messages. Its `kind` comes from the event that brought it. */
export type Turn = ({ kind: 'rejection' } & Rejection) | ({ kind: 'tools' } & ToolRound)

export interface Verdict {
  gateId: string
  evaluationId: string
  passed: boolean
  overallScore: number
  hints: string[]
  /** The id of the requirement that each hint is from. */
  failed?: string[]
  /** The whole evaluation. */
  report: Ref
}

/** What an `http` step sends. */
export interface RenderedRequest {
  /** The path and query, encoded. */
  target: string
  headers?: [string, string][]
  /** Without it, `body` is sent as JSON. */
  contentType?: string
  body?: unknown
  idempotencyKey?: string
}

/** One call of a model's: where it goes, or why it goes nowhere. */
export type Dispatchable = { id: string } & (
  { server: string; tool: string; arguments: JsonObject } | { refusal: string }
)

/** A call of a model's that has a guard. It is stored field by field, so that the core can name and replace `arguments`. */
export interface GuardedCall {
  id: string
  /** Empty for a lent workflow. */
  server: string
  tool: string
  /** The model's arguments and the fixed ones. */
  arguments: JsonObject
  /** The names of the fixed arguments. */
  fixed: string[]
  /** What the arguments must fit. */
  schema: JsonObject
  /** Tells the model that an approver changed the arguments. */
  note?: string
}

/** What the model is told of a tool call. The `note` is kept apart, so that `content` stays the tool's own result. */
export interface ToolReply extends Message {
  note?: string
}

/** One gate's findings so far. */
export interface Draft {
  checks: Check[]
  passThreshold?: number
  /** What was judged, where a person may be shown it and it is not the step's result. */
  content: Ref
}

/** `checks` are the indexes of the outside checks that are made. One whose content lacks a value is not. */
export interface Consultation {
  draft: Ref
  checks?: number[]
  /** The judges' verdicts, where the cache had them. */
  verdicts?: Ref[]
}

/** Where one attempt has got to in its list of models. */
export interface ModelCall {
  /** How many models have failed in this attempt. */
  tried: number
  spentMs: number
  inputTokens?: number
  /** The earlier failure that is most worth a retry. */
  setback?: Setback
  /** One of the models that have failed was really tried, so the attempt cannot start over for nothing. */
  isSpent?: boolean
}

export interface Setback {
  failure: Failure
  retryAfterMs?: number
}

export type Task = { taskId: string } & (
  | { kind: 'confirmation' }
  /** Only a tool call's approval has a `message`. An approval step keeps its message as `prepared`. */
  | { kind: 'approval'; message?: Ref }
  | { kind: 'prompt' }
  /** `target` is the step whose result may be corrected. */
  | { kind: 'escalation'; content: Ref; report: Ref; hints: string[]; target?: Path }
)

export type Ruling = 'approve' | 'reject'

/** Who approved an escalated result. */
export interface Reviewer {
  by: string
  comment?: string
}

/** Work that a driver must have done. */
export type CommandWork =
  | { kind: 'test'; condition: 'when' | 'until' }
  | { kind: 'prepare' }
  | { kind: 'measure'; call: ModelCall }
  | { kind: 'ask'; call: ModelCall; reserved?: Usage }
  | { kind: 'request' }
  | { kind: 'check' }
  | ({ kind: 'conclude' } & Consultation)
  /**
   * In a suite, in place of a call or a `task`. `serial` counts the uses of `key`. Without a key, the answer is null.
   * With `round`, a mocked model makes that one of its `toolCalls`, which does not count as a use.
   */
  | { kind: 'mock'; key?: string; serial: number; task?: Task; round?: number }

/** The one thing that an unsettled step is waiting for. */
export type Work =
  | CommandWork
  | { kind: 'timer'; until: number; next: 'attempt' | 'repair' | 'continue' }
  | { kind: 'task'; task: Task; since: number; until?: number }
  | { kind: 'signal'; name: string; until?: number }
  | { kind: 'budget'; call: ModelCall; needs: Usage }
  | { kind: 'resume' }
  | { kind: 'children' }
  | ({ kind: 'judges' } & Consultation)
  /** `longestMs` is the time of the slowest call that has been answered. With a guarded call, `parts` names each call's part. */
  | { kind: 'tools'; message: Ref; count: number; call: ModelCall; longestMs?: number; parts?: string[] }
  | { kind: 'repairs' }
  /** The run has been cancelled, or has met its `failure`, and waits for a call or a child beneath it that must finish. */
  | { kind: 'draining'; failure?: Failure }

/** How an execution ends. */
export interface Ending {
  status: 'completed' | 'failed' | 'cancelled'
  result?: Ref
  response?: Ref
  failure?: Failure
}

export interface Pause {
  reason: 'request' | 'budget'
  message?: string
}

export interface ItemError {
  index: number
  kind: FaultKind
  message: string
}

/** Both are digests: of the caller, the target and the key, and of the request's body. */
export interface Idempotency {
  key: string
  request: string
}

export interface Signal {
  value: Ref
  /** The child execution that it was sent to, by value if a fork took it over. Without it, the root. */
  to?: Path
}
