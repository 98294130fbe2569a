// What the state holds of one execution, and of one run.
import type { Hold, Standing } from '../../kernel/holds.js'
import type { Usage } from '../../kernel/shapes.js'
import type { Budget } from '../../workflows/schema.js'
import type {
  Copy,
  Ending,
  Failure,
  ItemError,
  ForkMemory,
  PartKind,
  Path,
  Recalled,
  Ref,
  Reviewer,
  StandIn,
  Turn,
  Verdict,
  Work,
} from './stored.js'

/** One execution: the root, or a child. */
export interface Scope {
  path: Path
  executionId: string
  flow: number
  depth: number
  inputs: Ref
  startedAt: number
  end?: Ending & { at: number }
  /** How the execution will end, once its undos and its `finally` steps are over. */
  closing?: Ending
  /** A gate has sent back an answer or a tool call of one of its steps, or of its children's. */
  wasRepaired?: boolean
  /** Only in a program with an `undo` or a `finally`. */
  ledger?: Ledger
  /** By position: how many of the step's blockers have settled. */
  met: Record<number, number>
  doneSteps: number
  firstUnsettled: number
  budget?: Budget
  usage: Usage
  /** Set aside for model calls in flight. */
  reserved: Usage
}

/** What an execution has to see to before it ends. It covers the children whose steps it would undo. */
export interface Ledger {
  /** The parent execution, unless this one runs as its undo or in its `finally`. */
  outer?: Path
  /** The runs whose undo has not begun, the latest last. */
  debts: Path[]
  /** How many undos, `finally` steps and calls with an `undo` are under way. */
  busy: number
  finalsBegun: number
  undoFailed?: boolean
}

/** The undos of a run and of all beneath it. */
export interface UndoTally {
  owed: number
  running: number
  ended: number
  /** The first undo that did not succeed. `isUnknown` says that nobody knows whether anything is left to undo. */
  setback?: { failure: Failure; isUnknown: boolean }
}

/** One run of a step, or of a loop's item or round. */
export interface Run extends Omit<Standing, 'patience'> {
  path: Path
  /** The path of the run that this one is a part of, or else of its execution. */
  parent: Path
  scope: Path
  node: number
  part?: PartKind
  /** Every part but an undo has an index. */
  index?: number
  /** The run is, or is inside, an undo or a `finally` step. No pause, confirmation or timeout holds it back. */
  closing?: 'undo' | 'finally'
  /** `dormant` is a step that a repair has reset, until its turn comes again. */
  status: 'dormant' | 'opened' | 'running' | 'completed' | 'failed' | 'skipped' | 'cancelled'
  work?: Work
  /** Changes with each new `work`, which is how a late outcome is told from the current one. */
  epoch: number
  /** Why its command has not been sent. */
  heldFor?: Hold
  attempts: number
  retriesUsed: number
  /** By the gate's index. */
  repairsUsed: Record<number, number>
  /** How many times running the work was cut off by a crash. */
  interruptions: number
  firstModel: number
  isConfirmed: boolean
  startedAt?: number
  endedAt?: number
  /** What was rendered for it: messages, a request, items, a message to approve. */
  prepared?: Ref
  turns: Turn[]
  conversation?: Recalled['conversation']
  /** `hit` is there for as long as the cached answer is the run's answer. */
  cache?: Recalled['cache'] & { isByCaller?: boolean }
  /** What came with the run's copy or edit. Only the `turn` outlasts a repair. */
  kept?: ForkMemory
  /** How many guarded calls its model has ever made, and by gate id how many have been turned down. */
  guardedCalls?: number
  refusals?: Record<string, number>
  /** A person has approved this guarded call, so it may have been made. */
  wasApproved?: boolean
  /** Unjudged until the status is `completed`. */
  result: Ref
  answer?: Ref
  response?: Ref
  verdicts: Verdict[]
  failure?: Failure
  isExcused?: boolean
  isCopy?: boolean
  /** Who gave its result, in a fork. */
  editedBy?: string
  standsFor?: StandIn
  usage?: Usage
  childId?: string
  loop?: Loop
  /** A person said no, or nobody answered. An escalated result is `rejected` until someone approves it. */
  outcome?: Copy['outcome']
  reviewer?: Reviewer
  /** The reviewer, if they replaced its result. */
  corrected?: Reviewer
  /** Its latest retry or repair. */
  retry?: { attempt: number; isRepair: boolean; failure: Failure; dueAt: number }
  /** In a suite: what a model's tool call goes to, and for a case how often each of its mocks has been used. */
  callee?: string
  mockUses?: Record<string, number>
  /** For a step with an `undo`: one of its calls was sent, and not refused. */
  mayHaveActed?: boolean
  /** What its undo goes by, which no correction replaces. A call that gave no answer has no `result`. */
  debt?: { result?: Ref; undo?: 'begun' | 'completed' | 'failed' }
  undos?: UndoTally
}

export interface ItemFailure {
  index: number
  failure: Failure
}

interface Loop {
  /** In a fork: what tells each item from the others, wherever it is in the list. */
  identities?: string[]
  count: number
  opened: number
  active: number
  errors: ItemError[]
  /** The failures that the items' own `onError` did not excuse, and the first that nothing may. */
  unexcused: ItemFailure[]
  fatal?: ItemFailure
}
