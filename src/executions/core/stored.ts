// Every type that is stored with an execution: the events of its log, and the values that they refer to.
//
// Each later release must read these as they are, so add to them and change none. That also holds for the shapes that
// are imported here, which the API shares, and for `Message` and `Evaluation`, which are stored as values.
// To run new executions by other rules, raise `RULES` in workflows/program.ts.
import type { Pins } from '../../definitions/catalog.js'
import type { Check } from '../../gates/score.js'
import type { FaultKind } from '../../kernel/faults.js'
import type { Hold } from '../../kernel/holds.js'
import type { JsonObject } from '../../kernel/json.js'
import type { Runtime, Usage } from '../../kernel/shapes.js'
import type { ExecutionMode } from '../../prompts/schema.js'
import type { Budget, WorkflowDefinition } from '../../workflows/schema.js'

/** A value that is stored once. Equal values have the same key. */
export interface Stored {
  key: string
  bytes: number
}

/** How state and events refer to a value: a stored one, a short one in place, or one assembled from others. */
export type Ref = null | Stored | { value: unknown } | { list: Ref[] } | { fields: [string, Ref][] }

/**
 * Where work is: '' is the root execution, `/a` its step `a`, `/a/3` item or round 3 of that step, and `/a/b` the step
 * `b` of the child that `a` started. A child execution has the path of its step. A part that starts with `~` is the
 * engine's own: `/a/~0` is a judge, `/a/~c0` an outside check, `/a/~t0` a model's tool call, and `/~result` makes the final result.
 */
export type Path = string

/** A loop's item or round, a gate's judge or outside check, or a model's tool call. */
export type PartKind = 'item' | 'judge' | 'check' | 'toolCall'

export interface Failure {
  kind: FaultKind
  message: string
  stepId?: string
  /** Of a gate's last verdict. */
  hints?: string[]
  /** What may not excuse it: `onError: continue`, or a loop's `maxFailures` too. */
  overrides?: 'onError' | 'everything'
}

/** An answer that was turned down, and why. It becomes two more turns of the conversation. */
export interface Rejection {
  answer: Ref
  cause: 'gate' | 'schema'
  hints: string[]
  /** Of a gate's: the requirement that each hint is from. */
  failed?: string[]
  /** The hints of earlier rounds that this answer met, when it broke a requirement that had passed. */
  kept?: string[]
}

/** A model's message that calls tools, and a message from each. */
interface ToolRound {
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
}

/** An outside check's call, and the `expression` that reads its reply, with what that is evaluated over. */
export interface CheckRequest {
  call:
    | ({ service: string; method: string; acceptStatus: number[] } & RenderedRequest)
    | { server: string; tool: string; arguments: JsonObject }
  decidedBy?: { expression: string; context: { content: string; metadata?: JsonObject } }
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
  | { kind: 'approval' }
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
  /** `longestMs` is the time of the slowest call that has been answered. */
  | { kind: 'tools'; message: Ref; count: number; call: ModelCall; longestMs?: number }
  | { kind: 'repairs' }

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

/** What a step gave in a fork's source, where the fork has made it anew with its own `execution.id`. */
export interface StandIn {
  result?: Ref
  verdicts?: Verdict[]
  childId?: string
  /** Those of its child. */
  inputs?: Ref
  /** Those of its items. */
  identities?: string[]
}

/** What a fork keeps of a step that had completed. */
export interface Copy {
  /** A fingerprint of what its templates read. The copy is used only if that is the same again. */
  basis: string
  /** The version of the rules that made `basis`. */
  rules?: number
  /** It read the source's `execution.id`, and is copied all the same, since it was paid for or waited for. */
  holdsId?: boolean
  /** It read `execution.id`, and runs again. */
  remake?: StandIn
  /** It is, or holds, an approval. */
  isApproved?: boolean
  result: Ref
  prepared?: Ref
  response?: Ref
  verdicts?: Verdict[]
  itemErrors?: ItemError[]
  outcome?: 'rejected' | 'expired'
  corrected?: Reviewer
  childId?: string
}

/** A result that a person gave a step when forking. The step completes with it, whatever it would have read. */
export interface Edit {
  by: string
  result: Ref
  /** A prompt step's messages, for a later step's `history`. */
  prepared?: Ref
  response?: Ref
}

/** A workflow that is not registered, but made to execute a prompt. Its `revision` is the prompt's. */
export interface PromptWorkflow {
  revision: number
  definition: WorkflowDefinition
  /** What to make it anew from. */
  prompt: { id: string; mode: ExecutionMode }
}

/**
 * All that is needed to link the same program again. Of the configuration, linking
 * may use nothing that is not here, but for the prices: the log holds what each call cost.
 */
export interface Blueprint {
  workflow: { id: string; revision: number } & Partial<PromptWorkflow>
  pins: Pins
  /** For prompt steps that name none. */
  model: string
  /** For judges that name none: the default model when the execution started. */
  judgeModel: string
  isGated: boolean
  /** The version of the rules, as `RULES` was at the start. None means 1. */
  rules?: number
}

/** The places in the inputs that the `inputSchema` filled in, each as its keys. */
export type Defaulted = string[][]

export interface Setup extends Blueprint {
  /** Refers to a `Defaulted`. */
  defaulted?: Ref
  runtime?: Runtime
  stepConfirmation: boolean
  timeoutMs?: number
  budget?: Budget
  labels: Record<string, string>
  fork?: Fork
  traceparent?: string
}

export interface Fork {
  from: string
  /** The version of the rules that planned it. From 2, its paths name a `for_each` item as `#` and its identity. */
  rules?: number
  copies: Record<Path, Copy>
  /** Its own, and those that it keeps of its source's. */
  edits?: Record<Path, Edit>
  /** The source's edited steps that run again. */
  undone?: Path[]
  /**
   * The `http` calls that may have arrived. `owner` and `path` make the idempotency key, and without a `path` it is
   * the call's own. One that completed has the reference to its request, as JSON.
   */
  calls: Record<Path, { owner: string; path?: Path; request?: string }>
  /** By name, those that came early and that no step took. */
  signals: Record<string, Signal[]>
}

/** `bytes` is the size of the values that were stored with the event. */
type Events = {
  'execution.started': { executionId: string; inputs: Ref; bytes?: number; setup?: Setup }
  'execution.paused': Pause
  'execution.resumed': object
  'execution.completed': { result: Ref; response?: Ref }
  'execution.failed': { failure: Failure }
  'execution.cancelled': object
  'budget.changed': { budget: Budget }
  /** The step's turn has come. It may yet be skipped. `tool` names what a model has called, for its span. */
  'step.opened': { prepared?: Ref; tool?: string }
  /** Begins the first attempt. */
  'step.started': object
  /** `count` is a loop's number of items. A fork's `for_each` also has their `identities`. */
  'step.prepared': { prepared: Ref; count?: number; identities?: string[] }
  /** A result that the step's gates have yet to judge. `answer` is a model's text, where that differs from it. */
  'step.answered': { result: Ref; answer?: Ref; response?: Ref }
  /** With `gates`, the gates whose repairs this uses up; without, it uses up a retry. */
  'step.retrying': { failure: Failure; delayMs: number; gates?: number[]; rejection?: Rejection; firstModel?: number }
  'step.completed': { result: Ref }
  'step.copied': { copy: Copy }
  'step.edited': { edit: Edit }
  /** It runs, though what it reads is as in the fork's source but for `execution.id`. */
  'step.remade': { standsFor: StandIn }
  'step.failed': { failure: Failure; isExcused: boolean }
  'step.skipped': object
  /** `usage` is what a model call that was cut short is charged. */
  'step.cancelled': { usage?: Usage }
  /** A gate step wants it run again: with a `rejection` as a repair, without as a step in between. */
  'step.reset': { rejection?: Rejection }
  'step.corrected': { result: Ref }
  /** Begins a later attempt. */
  'attempt.started': object
  'attempt.failed': { failure: Failure; answer?: Ref }
  'work.ordered': { work: Work }
  /** `callFailure` is an outside call's own, where its attempt may fail with another model's. Release 1.0.0 kept none. */
  'work.finished': { bytes: number; usage?: Usage; reasoning?: Ref; callFailure?: Failure }
  'work.interrupted': { usage?: Usage }
  /** The command has not been sent, and will not be until it is released. */
  'work.held': { reason: Hold }
  'work.released': object
  /** A call failed in a way that uses up no retry, and is made again within the same attempt. */
  'work.deferred': { failure: Failure }
  'tools.answered': { round: ToolRound }
  'gate.evaluated': { index: number; verdict: Verdict }
  'task.created': { task: Task; until?: number }
  'task.completed': { task: Task; by: string; bytes: number; decision?: Ruling; comment?: string; rest?: boolean }
  'task.closed': { task: Task }
  'signal.received': Signal & { name: string; bytes: number; idempotency?: Idempotency }
  /** `index` is its place among those of that name that are kept, when it is not the first. */
  'signal.taken': { name: string; index?: number }
}

type EventType = keyof Events
/** An event before it is given its time. */
export type Change<Type extends EventType = EventType> = {
  [Each in Type]: { type: Each; path: Path } & Events[Each]
}[Type]
export type Event<Type extends EventType = EventType> = Change<Type> & { at: number }
