// Keeps count of what is to be undone, and of what came of each undo. It applies events, and decides nothing.
import {
  isClosingStep,
  type Ledger,
  lineageOf,
  nodeOf,
  placeOf,
  type Run,
  runAt,
  type Scope,
  scopeAt,
  scopesAround,
  type State,
  type UndoTally,
} from './state.js'
import type { Event, Failure, Path, Ref } from './stored.js'

export type ScopeWithLedger = Scope & { ledger: Ledger }

/** The execution at `path` and each above it whose ending would undo its steps, the outermost last. */
export function scopesThatUndo(state: State, path: Path): ScopeWithLedger[] {
  const scopes: ScopeWithLedger[] = []
  for (let scope = scopeAt(state, path); scope.ledger; scope = scopeAt(state, scope.ledger.outer)) {
    scopes.push(scope as ScopeWithLedger)
    if (scope.ledger.outer === undefined) break
  }
  return scopes
}

/** `caller` is the step that starts the execution, unless that is the root. */
export function newLedger(state: State, caller: Run | undefined): Ledger {
  const isApart = !caller || caller.part === 'undo' || placeOf(state, caller).isFinal
  return { outer: isApart ? undefined : caller.scope, debts: [], busy: 0, finalsBegun: 0 }
}

export function countBusy(state: State, run: Run, sign: 1 | -1): void {
  for (const { ledger } of scopesThatUndo(state, run.scope)) ledger.busy += sign
}

function talliesOf(state: State, run: Run): UndoTally[] {
  const paths = scopesThatUndo(state, run.scope).map(({ path }) => path)
  return lineageOf(state, run)
    .filter(({ scope }) => paths.includes(scope))
    .map((each) => (each.undos ??= { owed: 0, running: 0, ended: 0 }))
}

function owe(state: State, run: Run, result?: Ref): void {
  if (!run.debt) {
    for (const { ledger } of scopesThatUndo(state, run.scope)) ledger.debts.push(run.path)
    for (const tally of talliesOf(state, run)) tally.owed++
  }
  run.debt = { result }
}

function beginUndo(state: State, run: Run): void {
  for (const { ledger } of scopesThatUndo(state, run.scope)) ledger.debts.splice(ledger.debts.lastIndexOf(run.path), 1)
  for (const tally of talliesOf(state, run)) Object.assign(tally, { owed: tally.owed - 1, running: tally.running + 1 })
  run.debt = { ...run.debt, undo: 'begun' }
}

function endUndo(state: State, run: Run, setback?: UndoTally['setback']): void {
  for (const tally of talliesOf(state, run))
    Object.assign(tally, { running: tally.running - 1, ended: tally.ended + 1, setback: tally.setback ?? setback })
  run.debt = { ...run.debt, undo: setback ? 'failed' : 'completed' }
  if (setback) for (const { ledger } of scopesAround(state, run)) if (ledger) ledger.undoFailed = true
}

/** What came of the undos in a tally, once none is under way. Nothing if some are still owed and none has failed. */
export function undoStatusOf({ owed, setback }: UndoTally): 'completed' | 'failed' | 'unknown' | undefined {
  if (setback) return setback.isUnknown ? 'unknown' : 'failed'
  return owed === 0 ? 'completed' : undefined
}

export function whyUnknown({ failure, lastFailure }: Run): Failure {
  const message = 'The call may have arrived, and gave no result to undo it by.'
  return { kind: (failure ?? lastFailure)?.kind ?? 'crashed', message }
}

const CUT_OFF: Failure = { kind: 'aborted', message: 'The execution was ended while this undo was under way.' }

function noteDebt(state: State, run: Run, event: Event): void {
  const isCalling = run.work?.kind === 'request'
  switch (event.type) {
    case 'work.finished':
      run.mayHaveActed ||= isCalling && !event.hadNoEffect
      return
    case 'work.interrupted':
      run.mayHaveActed ||= isCalling
      return
    case 'step.answered':
      return owe(state, run, event.result)
    case 'step.completed':
      return run.debt ? undefined : owe(state, run, event.result)
    case 'step.copied':
      return event.copy.isOwed ? owe(state, run, event.copy.result) : undefined
    case 'step.failed':
    case 'step.cancelled':
      return !run.debt && (run.mayHaveActed || (isCalling && !run.heldFor)) ? owe(state, run) : undefined
    case 'undo.unknown':
      beginUndo(state, run)
      return endUndo(state, run, { failure: whyUnknown(run), isUnknown: true })
    default:
  }
}

/** Takes each event of a run, before the event is applied. */
export function noteInLedger(state: State, run: Run, event: Event): void {
  if (nodeOf(state, run).undo !== undefined) noteDebt(state, run, event)
}

export function closingStepOpened(state: State, run: Run): void {
  const { ledger } = scopeAt(state, run.scope)
  if (!ledger || !isClosingStep(state, run)) return
  countBusy(state, run, 1)
  if (run.part === 'undo') beginUndo(state, runAt(state, run.parent))
  else ledger.finalsBegun++
}

export function closingStepSettled(state: State, run: Run): void {
  if (!isClosingStep(state, run)) return
  countBusy(state, run, -1)
  if (run.part !== 'undo') return
  const setback = { failure: run.failure ?? CUT_OFF, isUnknown: !run.failure }
  endUndo(state, runAt(state, run.parent), run.status === 'completed' ? undefined : setback)
}
