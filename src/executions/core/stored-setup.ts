// What the log holds from the start of an execution, a fork included. The rules of stored.ts hold here too.
import type { Pins } from '../../definitions/catalog.js'
import type { Drawn } from '../../definitions/live.js'
import type { Runtime } from '../../kernel/shapes.js'
import type { ExecutionMode } from '../../prompts/schema.js'
import type { Triggering } from '../../triggers/schema.js'
import type { Budget, WorkflowDefinition } from '../../workflows/schema.js'
import type { ForkMemory } from './stored-memory.js'
import type { Path, Ref } from './stored-refs.js'
import type { ItemError, Reviewer, Signal, Verdict } from './stored-work.js'

/** What a step gave in a fork's source, where the fork has made it anew with its own `execution.id`. */
export interface StandIn {
  result?: Ref
  verdicts?: Verdict[]
  childId?: string
  /** The inputs of the step's child. */
  inputs?: Ref
  /** The identities of the step's items. */
  identities?: string[]
}

/** What a fork keeps of a step that had completed. */
export interface Copy extends ForkMemory {
  /** A fingerprint of what its templates read. The copy is used only if that is the same again. */
  basis: string
  /** The version of the rules that made `basis`. */
  rules?: number
  /** The step read the source's `execution.id`, and is copied all the same, since it was paid for or waited for. */
  holdsId?: boolean
  /** The step read `execution.id` and costs nothing, so it runs again. */
  remake?: StandIn
  /** The step is, or holds, an approval. */
  isApproved?: boolean
  /** The step has an `undo` that its source was cancelled without, so the fork undoes it if it does not complete either. */
  isOwed?: boolean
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
export interface Edit extends Pick<ForkMemory, 'turn'> {
  by: string
  result: Ref
  /** A prompt step's messages, for a later step's `history`. */
  prepared?: Ref
  response?: Ref
}

/** A workflow that is not registered, but made to execute a prompt or a drop-in call. Its `revision` is the prompt's or the gate's. */
export interface PromptWorkflow {
  revision: number
  definition: WorkflowDefinition
  /** The prompt that a fork with `useLatest` makes the workflow from again. */
  prompt?: { id: string; mode: ExecutionMode }
}

/** One way of running a suite's cases. */
export interface Variant {
  name: string
  /** Replaces the model of every prompt step. */
  model?: string
  /** The revisions of what the suite tests, and of all that this refers to. */
  pins: Pins
  /** What a case runs. A gate's suite has none. */
  workflow?: Blueprint['workflow']
}

/** The suite's own revision, and those of its gates, are among the blueprint's pins. */
export interface SuiteRun {
  id: string
  revision: number
  repeat: number
  variants: Variant[]
}

/**
 * All that is needed to link the same program again. Of the configuration, linking
 * may use nothing that is not here, but for the prices: the log holds what each call cost.
 */
export interface Blueprint {
  workflow: { id: string; revision: number } & Partial<PromptWorkflow>
  pins: Pins
  /** The model of prompt steps that name none. */
  model: string
  /** The model of judges that name none: the default model when the execution started. */
  judgeModel: string
  isGated: boolean
  /** The version of the rules, as `RULES` was at the start. None means 1. */
  rules?: number
  /** The suite's run that the workflow was generated for. */
  suite?: SuiteRun
}

/** The places in the inputs that the `inputSchema` filled in, each as its keys. */
export type Defaulted = string[][]

/** Where a root execution waits for its turn. */
export interface Queueing {
  /** A digest of the workflow's id and the key. */
  lane: string
  /** The start of the key, to show. */
  key?: string
  /** Without a limit, the execution waits only while its trigger is paused. */
  limit?: number
}

export interface Setup extends Blueprint {
  /** Refers to a `Defaulted`. */
  defaulted?: Ref
  runtime?: Runtime
  stepConfirmation: boolean
  timeoutMs?: number
  budget?: Budget
  labels: Record<string, string>
  /** No step takes its answer from the cache. What they get anew is still kept. */
  skipsCache?: boolean
  /** The execution neither reads nor writes any conversation, or the cache. */
  isIsolated?: boolean
  fork?: Fork
  traceparent?: string
  queue?: Queueing
  trigger?: Triggering
  /** A caller is holding the line, so an open breaker fails a step and does not hold it. */
  failsFast?: boolean
  /** A digest of what decided between released revisions and their canaries, by which a fork decides too. */
  releaseKey?: string
  /** The releases among whose figures it counts. */
  releases?: Drawn
}

export interface Fork {
  from: string
  /** The version of the rules that planned it. From 2, its paths name a `for_each` item as `#` and its identity. */
  rules?: number
  /** The fork is stored only if its source never had one. */
  mustBeFirst?: boolean
  copies: Record<Path, Copy>
  /** The fork's own edits, and those of its source that it keeps. */
  edits?: Record<Path, Edit>
  /** The source's edited steps that run again. */
  undone?: Path[]
  /** The root's steps that `fromStep` runs again, where the program has a cache that they must pass over. */
  anew?: Path[]
  /**
   * The `http` calls that may have arrived. `owner` and `path` make the idempotency key, and without a `path` it is
   * the call's own. One that completed has the reference to its request, as JSON.
   */
  calls: Record<Path, { owner: string; path?: Path; request?: string }>
  /** By name, the signals that came early and that no step took. */
  signals: Record<string, Signal[]>
}
