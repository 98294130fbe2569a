// The format of the log. Every later release must read these as they are: add to them, and change none. That covers the
// types that they import, and the values that they refer to: messages, rendered requests, drafts and evaluations.
// Where a release is to run new executions by other rules, it adds a field to `Setup`, and keeps the old rules without it.
import type { FaultKind } from '../../kernel/faults.js'
import type { Runtime, Usage } from '../../kernel/shapes.js'
import type { Budget } from '../../workflows/schema.js'
import type { Blueprint } from '../../workflows/service.js'
import type { Ref } from './refs.js'

/**
 * Where work is: '' is the root execution, `/a` its step `a`, `/a/3` item or round 3 of that step, and `/a/b` the step
 * `b` of the child that `a` started. A child execution has the path of its step. A part that starts with `~` is the
 * engine's own: `/a/~0` is a judge, `/a/~t0` a model's tool call, and `/~result` makes the final result.
 */
export type Path = string

export interface Failure {
  kind: FaultKind
  message: string
  stepId?: string
  /** What may not excuse it: `onError: continue`, or a loop's `maxFailures` too. */
  overrides?: 'onError' | 'everything'
}

/** An answer that was turned down, and why. It becomes two more turns of the conversation. */
export interface Rejection {
  answer: Ref
  cause: 'gate' | 'schema'
  hints: string[]
}

/** A model's message that calls tools, and a message from each. */
interface ToolRound {
  message: Ref
  results: Ref[]
}

/** What follows a step's first messages. */
export type Turn = Rejection | ToolRound

export interface Verdict {
  gateId: string
  evaluationId: string
  passed: boolean
  overallScore: number
  hints: string[]
  /** The whole evaluation. */
  report: Ref
}

/** Where one attempt has got to in its list of models. */
export interface ModelCall {
  /** How many models have failed in this attempt. */
  tried: number
  spentMs: number
  inputTokens?: number
  /** The earlier failure that is most worth a retry. */
  setback?: Setback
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

/** Work that a driver must have done. */
export type Errand =
  | { kind: 'test'; condition: 'when' | 'until' }
  | { kind: 'prepare' }
  | { kind: 'measure'; call: ModelCall }
  | { kind: 'ask'; call: ModelCall; reserved?: Usage }
  | { kind: 'request' }
  | { kind: 'check' }
  | { kind: 'conclude'; draft: Ref }

/** The one thing that an unsettled step is waiting for. */
export type Work =
  | Errand
  | { kind: 'timer'; until: number; next: 'attempt' | 'repair' | 'continue' }
  | { kind: 'task'; task: Task; since: number; until?: number }
  | { kind: 'signal'; name: string; until?: number }
  | { kind: 'budget'; call: ModelCall; needs: Usage }
  | { kind: 'resume' }
  | { kind: 'children' }
  | { kind: 'judges'; draft: Ref }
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

export interface Signal {
  value: Ref
  /** The child execution that it was sent to. Without it, the root. */
  to?: Path
}

/** What a fork keeps of a step that had completed. */
export interface Copy {
  /** A fingerprint of what its templates read. The copy is used only if that is the same again. */
  basis: string
  /** It is, or holds, an approval. */
  isApproved?: boolean
  result: Ref
  prepared?: Ref
  response?: Ref
  verdicts?: Verdict[]
  itemErrors?: ItemError[]
  childId?: string
}

export interface Setup extends Blueprint {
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
  copies: Record<Path, Copy>
  /** The `http` calls that may have arrived: whose idempotency key each had, and if it completed the reference to its request, as JSON. */
  calls: Record<Path, { owner: string; request?: string }>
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
  /** The step's turn has come. It may yet be skipped. */
  'step.opened': { prepared?: Ref }
  /** Begins the first attempt. */
  'step.started': object
  /** `count` is a loop's number of items. */
  'step.prepared': { prepared: Ref; count?: number }
  /** A result that the step's gates have yet to judge. `answer` is a model's text, where that differs from it. */
  'step.answered': { result: Ref; answer?: Ref; response?: Ref }
  /** With `gates`, the gates whose repairs this uses up; without, it uses up a retry. */
  'step.retrying': { failure: Failure; delayMs: number; gates?: number[]; rejection?: Rejection; firstModel?: number }
  'step.completed': { result: Ref }
  'step.copied': { copy: Copy }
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
  'work.finished': { bytes: number; usage?: Usage }
  'work.interrupted': { usage?: Usage }
  'tools.answered': { round: ToolRound }
  'gate.evaluated': { index: number; verdict: Verdict }
  'task.created': { task: Task; until?: number }
  'task.completed': { task: Task; by: string; bytes: number; decision?: Ruling; comment?: string; rest?: boolean }
  'task.closed': { task: Task }
  'signal.received': Signal & { name: string; bytes: number }
  /** `index` is its place among those of that name that are kept, when it is not the first. */
  'signal.taken': { name: string; index?: number }
}

type EventType = keyof Events
/** An event before it is given its time. */
export type Change<Type extends EventType = EventType> = {
  [Each in Type]: { type: Each; path: Path } & Events[Each]
}[Type]
export type Event<Type extends EventType = EventType> = Change<Type> & { at: number }
