// Applies an event to the state. It decides nothing, so a log always replays to what it once meant.
import { at } from '../../workflows/graph.js'
import { isInternal } from '../../workflows/program.js'
import { forgetCopy } from './by-value.js'
import { evolveExecution, isOfExecution } from './evolve-execution.js'
import { countGuardedCall, evolveGuardedCall } from './guarded-calls.js'
import { closingStepOpened, closingStepSettled, noteInLedger } from './ledger.js'
import { partNamed } from './parts.js'
import { noteRecalled } from './recalling.js'
import { noteAnnotations } from './annotations.js'
import {
  countsFor,
  elapsedMs,
  flowOf,
  isDone,
  isPlaced,
  nodeOf,
  placeOf,
  ROOT,
  type Run,
  runAt,
  scopeAt,
  type State,
  statusOf,
  stepAt,
} from './state.js'
import type { Event, Path } from './stored.js'
import { charge, evolveWork, forgetWaits, setWork } from './work.js'

function locate(state: State, path: Path): Pick<Run, 'parent' | 'scope' | 'node' | 'part' | 'index'> {
  const parent = path.slice(0, path.lastIndexOf('/'))
  const name = path.slice(parent.length + 1)
  const scope = state.scopes[parent]
  const flow = scope && flowOf(state, scope)
  // A workflow step's judges are beside its child's steps, so a name under a scope need not be a step's.
  const position = flow?.positions[name]
  if (flow && position !== undefined) return { parent, scope: parent, node: at(flow.places, position).node }

  const owner = runAt(state, parent)
  return { parent, scope: owner.scope, ...partNamed(nodeOf(state, owner), name) }
}

/** A run starts afresh each time it is opened, but for what it has used and what a repair told it. */
function renew(state: State, path: Path, status: 'opened' | 'dormant'): Run {
  const { parent, scope, node, part, index } = locate(state, path)
  const { attempts = 0, usage, undos, guardedCalls, kept, turns = [], isConfirmed = false } = state.runs[path] ?? {}
  return (state.runs[path] = {
    path,
    parent,
    scope,
    node,
    part,
    index,
    closing: undefined,
    status,
    work: undefined,
    epoch: 0,
    heldFor: undefined,
    attempts,
    retriesUsed: 0,
    repairsUsed: {},
    interruptions: 0,
    firstModel: 0,
    isConfirmed,
    startedAt: undefined,
    endedAt: undefined,
    prepared: undefined,
    turns: index === undefined ? turns : [],
    kept: index === undefined && kept?.turn ? { turn: kept.turn } : undefined,
    result: null,
    answer: undefined,
    verdicts: [],
    usage,
    undos,
    guardedCalls,
  })
}

function closingOf(state: State, run: Run): Run['closing'] {
  const around = state.runs[run.parent]?.closing
  if (run.part === 'undo' || around === 'undo') return 'undo'
  return placeOf(state, run).isFinal ? 'finally' : around
}

function loopAround(state: State, run: Run): Run['loop'] {
  return run.part === 'item' ? runAt(state, run.parent).loop : undefined
}

/** Undos are not counted, since the steps that they undo were, and those bound their number. */
function countStepRun(state: State, run: Run): void {
  if (run.part !== 'undo') countsFor(state, run).stepRuns++
}

function open(state: State, { path, prepared, callee }: Event<'step.opened'>): void {
  const run = renew(state, path, 'opened')
  run.prepared = prepared
  if (callee) run.callee = callee
  state.open.set(run.parent, (state.open.get(run.parent) ?? new Set()).add(path))
  if (state.program.closes) {
    run.closing = closingOf(state, run)
    closingStepOpened(state, run)
  }
  if (!isInternal(nodeOf(state, run))) countStepRun(state, run)
  if (run.part === 'guardedCall') countGuardedCall(state, run)
  const loop = loopAround(state, run)
  if (!loop) return
  loop.opened++
  loop.active++
}

/** Counts a step that is done toward its dependents and its execution's progress, or takes that back. */
function countDone(state: State, run: Run, sign: 1 | -1): void {
  const scope = scopeAt(state, run.scope)
  const node = nodeOf(state, run)
  for (const position of placeOf(state, run).unblocks) scope.met[position] = (scope.met[position] ?? 0) + sign
  if (isInternal(node)) return
  scope.doneSteps += sign
  if (placeOf(state, run).isFinal) return
  if (sign < 0) scope.firstUnsettled = Math.min(scope.firstUnsettled, node.position)
  else while (isDone(stepAt(state, scope, scope.firstUnsettled))) scope.firstUnsettled++
}

function settle(state: State, run: Run, status: Run['status'], endedAt: number): void {
  setWork(state, run, undefined)
  run.status = status
  run.endedAt = endedAt
  state.open.get(run.parent)?.delete(run.path)
  state.open.delete(run.path)
  // A fork's copy is dropped once its run has settled, so that a repair really runs the step.
  if (status !== 'cancelled') forgetCopy(state, run)
  if (isPlaced(run) && isDone(run)) countDone(state, run, 1)
  closingStepSettled(state, run)
  const loop = loopAround(state, run)
  if (!loop) return
  loop.active--
  const { failure, index = 0 } = run
  if (!failure) return
  loop.errors.push({ index, kind: failure.kind, message: failure.message })
  if (!run.isExcused) loop.unexcused.push({ index, failure })
  if (failure.overrides === 'everything') loop.fatal ??= { index, failure }
}

function beginAttempt(state: State, run: Run): void {
  setWork(state, run, undefined)
  run.attempts++
  run.answer = undefined
  forgetWaits(run)
}

function evolveRun(state: State, run: Run, event: Event): void {
  noteAnnotations(state, run, event)
  noteInLedger(state, run, event)
  noteRecalled(run, event)
  switch (event.type) {
    case 'step.started':
      beginAttempt(state, run)
      run.status = 'running'
      run.startedAt = event.at
      return
    case 'attempt.started':
      countStepRun(state, run)
      return beginAttempt(state, run)
    case 'step.prepared':
      run.prepared = event.prepared
      if (event.count !== undefined)
        run.loop = { identities: event.identities, count: event.count, opened: 0, active: 0, errors: [], unexcused: [] }
      return
    case 'step.answered':
      Object.assign(run, { result: event.result, answer: event.answer, response: event.response })
      return
    case 'step.retrying':
      if (event.gates) for (const gate of event.gates) run.repairsUsed[gate] = (run.repairsUsed[gate] ?? 0) + 1
      else run.retriesUsed++
      if (event.rejection) run.turns = [...run.turns, { kind: 'rejection', ...event.rejection }]
      run.firstModel = event.firstModel ?? 0
      return
    case 'step.completed':
      run.result = event.result
      return settle(state, run, 'completed', event.at)
    case 'step.copied': {
      const { result, prepared, response, childId, verdicts = [], itemErrors: errors } = event.copy
      Object.assign(run, { result, prepared, response, childId, verdicts: [...verdicts], isCopy: true })
      if (errors) run.loop = { count: 0, opened: 0, active: 0, errors, unexcused: [] }
      return settle(state, run, 'completed', event.at)
    }
    case 'step.edited': {
      const { by: editedBy, result, prepared, response } = event.edit
      Object.assign(run, { editedBy, result, prepared, response })
      return settle(state, run, 'completed', event.at)
    }
    case 'step.remade':
      run.standsFor = event.standsFor
      return
    case 'step.failed':
      Object.assign(run, { failure: event.failure, isExcused: event.isExcused })
      return settle(state, run, 'failed', event.at)
    case 'step.skipped':
      return settle(state, run, 'skipped', event.at)
    case 'step.cancelled':
      charge(state, run, event.usage)
      return settle(state, run, 'cancelled', event.at)
    case 'step.reset': {
      if (isDone(run)) countDone(state, run, -1)
      // A step that is run again only because its input changed starts a new conversation.
      renew(state, run.path, 'dormant').turns = event.rejection
        ? [...run.turns, { kind: 'rejection', ...event.rejection }]
        : []
      return
    }
    case 'step.corrected':
      run.editedBy = undefined
      Object.assign(run, { result: event.result, answer: undefined, isCopy: undefined, standsFor: undefined })
      return
    case 'tools.answered':
      run.turns = [...run.turns, { kind: 'tools', ...event.round }]
      return forgetWaits(run)
    case 'call.refused':
    case 'call.approved':
      return evolveGuardedCall(state, run, event)
    case 'gate.evaluated':
      run.verdicts[event.index] = event.verdict
      return
    case 'task.created':
      state.counts.tasks++
      return setWork(state, run, { kind: 'task', task: event.task, since: event.at, until: event.until })
    case 'task.completed':
      state.counts.bytes += event.bytes
      if (event.task.kind === 'confirmation') run.isConfirmed = true
      if (event.rest) state.confirmsSteps = false
      return setWork(state, run, undefined)
    case 'task.closed':
      return setWork(state, run, undefined)
    case 'step.recalled':
    case 'undo.unknown':
      return
    case 'attempt.failed':
      run.lastFailure = { at: event.at, kind: event.failure.kind }
      return
    default:
      return evolveWork(state, run, event)
  }
}

/** Changes `state` in place. */
export function evolve(state: State, event: Event): void {
  state.counts.events++
  if (event.type === 'step.opened') open(state, event)
  else if (isOfExecution(event)) evolveExecution(state, event)
  else evolveRun(state, runAt(state, event.path), event)

  const { clock } = state
  const isRunning = !state.isQueued && statusOf(state, scopeAt(state, ROOT)) === 'running'
  if (isRunning) clock.since ??= event.at
  else if (clock.since !== undefined) state.clock = { spentMs: clock.spentMs + elapsedMs(clock.since, event.at) }
}
