// Every type that is stored with an execution: the events of its log, and the values that they refer to.
//
// Each later release must read these as they are, so add to them and change none. That also holds for the shapes that
// are imported here, which the API shares, and for `Message`, `Evaluation` and `CheckRequest`, which are stored as values.
// To run new executions by other rules, raise `RULES` in workflows/program.ts.
import type { Hold } from '../../kernel/holds.js'
import type { Usage } from '../../kernel/shapes.js'
import type { Budget } from '../../workflows/schema.js'
import type { Recalled } from './stored-memory.js'
import type { Path, Ref } from './stored-refs.js'
import type { Copy, Edit, Setup, StandIn } from './stored-setup.js'
import type {
  Ending,
  Failure,
  Idempotency,
  Pause,
  Rejection,
  Ruling,
  Signal,
  Task,
  ToolRound,
  Verdict,
  Work,
} from './stored-work.js'

export type * from './stored-memory.js'
export type * from './stored-refs.js'
export type * from './stored-setup.js'
export type * from './stored-work.js'

/** `bytes` is the size of the values that were stored with the event. */
type Events = {
  'execution.started': { executionId: string; inputs: Ref; bytes?: number; setup?: Setup }
  /** A root that was queued has been given its place. */
  'execution.admitted': object
  'execution.paused': Pause
  'execution.resumed': object
  /** The execution's ending is settled. Its undos and its `finally` steps come first. */
  'execution.closing': { ending: Ending }
  'execution.completed': { result: Ref; response?: Ref }
  'execution.failed': { failure: Failure }
  'execution.cancelled': object
  'budget.changed': { budget: Budget }
  /** The step's turn has come. It may yet be skipped. `tool` names what a model has called, for its span,
   * and in a suite `callee` names it as `server/tool`, for its mock. */
  'step.opened': { prepared?: Ref; tool?: string; callee?: string }
  /** Begins the first attempt. */
  'step.started': object
  /** `count` is a loop's number of items. A fork's `for_each` also has their `identities`. */
  'step.prepared': { prepared: Ref; count?: number; identities?: string[] }
  /** A prompt step has looked up its conversation, or the cache. */
  'step.recalled': Recalled
  /** A result that the step's gates have yet to judge. `answer` is a model's text, where that differs from it. */
  'step.answered': { result: Ref; answer?: Ref; response?: Ref }
  /** With `gates`, the gates whose repairs this uses up; without, it uses up a retry. */
  'step.retrying': { failure: Failure; delayMs: number; gates?: number[]; rejection?: Rejection; firstModel?: number }
  'step.completed': { result: Ref }
  'step.copied': { copy: Copy }
  'step.edited': { edit: Edit }
  /** The step runs again, though what it reads is as in the fork's source but for `execution.id`. */
  'step.remade': { standsFor: StandIn }
  'step.failed': { failure: Failure; isExcused: boolean }
  'step.skipped': object
  /** `usage` is what a model call that was cut short is charged. */
  'step.cancelled': { usage?: Usage }
  /** A gate step wants this step run again: with a `rejection` as a repair, without as a step in between. */
  'step.reset': { rejection?: Rejection }
  'step.corrected': { result: Ref }
  /** Begins a later attempt. */
  'attempt.started': object
  'attempt.failed': { failure: Failure; answer?: Ref }
  'work.ordered': { work: Work }
  /**
   * `callFailure` is an outside call's own, where its attempt may fail with another model's. Release 1.0.0 kept none.
   * `hadNoEffect` is kept for a call with an `undo` that was refused, or never sent.
   */
  'work.finished': { bytes: number; usage?: Usage; reasoning?: Ref; callFailure?: Failure; hadNoEffect?: boolean }
  'work.interrupted': { usage?: Usage }
  /** The command has not been sent, and will not be until it is released. */
  'work.held': { reason: Hold }
  'work.released': object
  /** A call failed in a way that uses up no retry, and is made again within the same attempt. */
  'work.deferred': { failure: Failure }
  'tools.answered': { round: ToolRound }
  /** Gates have turned a guarded call down, which uses up one of the step's retries with each of them. */
  'call.refused': { gateIds: string[] }
  /** A guarded call may be sent, once. `arguments` are the approver's, if they changed any, and `note` tells the model so. */
  'call.approved': { arguments?: Ref; note?: Ref }
  'gate.evaluated': { index: number; verdict: Verdict }
  /** The step is next to be undone, and its call, which may have arrived, gave no result. */
  'undo.unknown': object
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
