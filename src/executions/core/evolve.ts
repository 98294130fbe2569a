// Applies an event to the state. It decides nothing, so a log always replays to what it once meant.
import { at } from '../../workflows/graph.js'
import { isInternal, isLoop, type Node } from '../../workflows/program.js'
import type { Event, Path } from './events.js'
import { JUDGE_MARK, TOOL_CALL_MARK } from './ids.js'
import {
  elapsedMs,
  flowOf,
  isDone,
  isPlaced,
  NO_USAGE,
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
import { charge, setWork } from './work.js'

function startScope(
  state: State,
  { path, executionId, inputs, at: startedAt, bytes = 0 }: Event<'execution.started'>,
): void {
  const caller = state.runs[path]
  const node = caller && nodeOf(state, caller)
  const flow = node?.type === 'workflow' ? node.child : 0
  const depth = caller ? scopeAt(state, caller.scope).depth + 1 : 0
  const budget = caller ? at(state.program.flows, flow).budget : state.setup.budget
  state.scopes[path] = {
    path,
    executionId,
    flow,
    depth,
    inputs,
    startedAt,
    end: undefined,
    met: {},
    doneSteps: 0,
    firstUnsettled: 0,
    budget,
    usage: NO_USAGE,
    reserved: NO_USAGE,
  }
  state.counts.bytes += bytes
  if (!caller) return
  caller.childId = executionId
  state.counts.children++
}

/** The node and the index of a part of a run: a judge, a model's tool call, or a loop's item or round. */
function partNamed(node: Node, name: string): { inner?: number; index: number } {
  if (name.startsWith(TOOL_CALL_MARK)) return { inner: node.toolCall, index: Number(name.slice(TOOL_CALL_MARK.length)) }
  if (!name.startsWith(JUDGE_MARK)) return { inner: isLoop(node) ? node.body : undefined, index: Number(name) }
  const index = Number(name.slice(JUDGE_MARK.length))
  return { inner: node.judges[index], index }
}

function locate(state: State, path: Path): Pick<Run, 'parent' | 'scope' | 'node' | 'index'> {
  const parent = path.slice(0, path.lastIndexOf('/'))
  const name = path.slice(parent.length + 1)
  const scope = state.scopes[parent]
  const flow = scope && flowOf(state, scope)
  // A workflow step's judges are beside its child's steps, so a name under a scope need not be a step's.
  const position = flow?.positions[name]
  if (flow && position !== undefined) return { parent, scope: parent, node: at(flow.places, position).node }

  const owner = runAt(state, parent)
  const { inner, index } = partNamed(nodeOf(state, owner), name)
  if (inner === undefined) throw new Error(`Nothing can be at ${path}`)
  return { parent, scope: owner.scope, node: inner, index }
}

/** A run starts afresh each time it is opened, but for what it has used and what a repair told it. */
function renew(state: State, path: Path, status: 'opened' | 'dormant'): Run {
  const { parent, scope, node, index } = locate(state, path)
  const { attempts = 0, usage, turns = [], isConfirmed = false } = state.runs[path] ?? {}
  return (state.runs[path] = {
    path,
    parent,
    scope,
    node,
    index,
    status,
    work: undefined,
    turn: 0,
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
    result: null,
    answer: undefined,
    verdicts: [],
    usage,
  })
}

function loopAround(state: State, run: Run): Run['loop'] {
  return isPlaced(run) || isInternal(nodeOf(state, run)) ? undefined : runAt(state, run.parent).loop
}

function open(state: State, { path, prepared }: Event<'step.opened'>): void {
  const run = renew(state, path, 'opened')
  run.prepared = prepared
  ;(state.open[run.parent] ??= {})[path] = true
  if (!isInternal(nodeOf(state, run))) state.counts.stepRuns++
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
  if (sign < 0) scope.firstUnsettled = Math.min(scope.firstUnsettled, node.position)
  else while (isDone(stepAt(state, scope, scope.firstUnsettled))) scope.firstUnsettled++
}

function settle(state: State, run: Run, status: Run['status'], endedAt: number): void {
  setWork(state, run, undefined)
  run.status = status
  run.endedAt = endedAt
  delete state.open[run.parent]?.[run.path]
  delete state.open[run.path]
  // Used or not, a copy has had its chance.
  if (status !== 'cancelled') delete state.copies[run.path]
  if (isPlaced(run) && isDone(run)) countDone(state, run, 1)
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
}

function evolveRun(state: State, run: Run, event: Event): void {
  switch (event.type) {
    case 'step.started':
      beginAttempt(state, run)
      run.status = 'running'
      run.startedAt = event.at
      return
    case 'attempt.started':
      state.counts.stepRuns++
      return beginAttempt(state, run)
    case 'step.prepared':
      run.prepared = event.prepared
      if (event.count !== undefined) run.loop = { count: event.count, opened: 0, active: 0, errors: [], unexcused: [] }
      return
    case 'step.answered':
      Object.assign(run, { result: event.result, answer: event.answer, response: event.response })
      return
    case 'step.retrying':
      if (event.gates) for (const gate of event.gates) run.repairsUsed[gate] = (run.repairsUsed[gate] ?? 0) + 1
      else run.retriesUsed++
      if (event.rejection) run.turns = [...run.turns, event.rejection]
      run.firstModel = event.firstModel ?? 0
      return
    case 'step.completed':
      run.result = event.result
      return settle(state, run, 'completed', event.at)
    case 'step.copied': {
      const { itemErrors: errors, basis: _basis, isApproved: _isApproved, ...copy } = event.copy
      Object.assign(run, copy, { isCopy: true, verdicts: [...(copy.verdicts ?? [])] })
      if (errors) run.loop = { count: 0, opened: 0, active: 0, errors, unexcused: [] }
      return settle(state, run, 'completed', event.at)
    }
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
      renew(state, run.path, 'dormant').turns = event.rejection ? [...run.turns, event.rejection] : []
      return
    }
    case 'step.corrected':
      Object.assign(run, { result: event.result, answer: undefined, isCopy: undefined })
      return
    case 'work.ordered':
      return setWork(state, run, event.work)
    case 'work.finished':
      setWork(state, run, undefined)
      run.interruptions = 0
      state.counts.bytes += event.bytes
      return charge(state, run, event.usage)
    case 'work.interrupted':
      setWork(state, run, undefined)
      run.interruptions++
      return charge(state, run, event.usage)
    case 'tools.answered':
      run.turns = [...run.turns, event.round]
      return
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
    case 'attempt.failed':
      // It is for those who read the log.
      return
    default:
      // To pass over it would be to go on from a state that the execution was never in.
      throw new Error(`The log holds the event "${event.type}", which this release does not know`)
  }
}

function apply(state: State, event: Event): void {
  switch (event.type) {
    case 'execution.started':
      return startScope(state, event)
    case 'execution.paused':
    case 'execution.resumed':
      state.pause = event.type === 'execution.paused' ? { reason: event.reason, message: event.message } : undefined
      return
    case 'execution.completed':
      scopeAt(state, event.path).end = {
        status: 'completed',
        at: event.at,
        result: event.result,
        response: event.response,
      }
      return
    case 'execution.failed':
      scopeAt(state, event.path).end = { status: 'failed', at: event.at, failure: event.failure }
      return
    case 'execution.cancelled':
      scopeAt(state, event.path).end = { status: 'cancelled', at: event.at }
      return
    case 'budget.changed':
      scopeAt(state, event.path).budget = event.budget
      return
    case 'signal.received':
      state.counts.bytes += event.bytes
      ;(state.signals[`/${event.name}`] ??= []).push({ value: event.value, to: event.to })
      return
    case 'signal.taken':
      state.signals[`/${event.name}`]?.splice(event.index ?? 0, 1)
      return
    case 'step.opened':
      return open(state, event)
    default:
      return evolveRun(state, runAt(state, event.path), event)
  }
}

/** Changes `state` in place. */
export function evolve(state: State, event: Event): void {
  state.counts.events++
  apply(state, event)

  const { clock } = state
  const isRunning = statusOf(state, scopeAt(state, ROOT)) === 'running'
  if (isRunning) clock.since ??= event.at
  else if (clock.since !== undefined) state.clock = { spentMs: clock.spentMs + elapsedMs(clock.since, event.at) }
}
