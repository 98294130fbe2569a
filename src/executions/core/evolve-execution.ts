// Applies the events that concern a whole execution, and not one of its runs.
import { NO_USAGE } from '../../models/usage.js'
import { at } from '../../workflows/graph.js'
import { childOf } from '../../workflows/program.js'
import { newLedger } from './ledger.js'
import { nodeOf, ROOT, scopeAt, type State } from './state.js'
import type { Event } from './stored.js'

type OfExecution = Extract<Event['type'], `${'execution' | 'budget' | 'signal'}.${string}`>

const OF_EXECUTION = new Set<string>([
  'execution.started',
  'execution.admitted',
  'execution.paused',
  'execution.resumed',
  'execution.closing',
  'execution.completed',
  'execution.failed',
  'execution.cancelled',
  'budget.changed',
  'signal.received',
  'signal.taken',
] satisfies OfExecution[])

export const isOfExecution = (event: Event): event is Event<OfExecution> => OF_EXECUTION.has(event.type)

function startScope(
  state: State,
  { path, executionId, inputs, at: startedAt, bytes = 0 }: Event<'execution.started'>,
): void {
  const caller = state.runs[path]
  const node = caller && nodeOf(state, caller)
  const flow = (node && childOf(node)) ?? 0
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
    closing: undefined,
    ledger: state.program.closes ? newLedger(state, caller) : undefined,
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

export function evolveExecution(state: State, event: Event<OfExecution>): void {
  switch (event.type) {
    case 'execution.started':
      return startScope(state, event)
    case 'execution.admitted':
      state.isQueued = false
      return
    case 'execution.paused':
    case 'execution.resumed':
      state.pause = event.type === 'execution.paused' ? { reason: event.reason, message: event.message } : undefined
      return
    case 'execution.closing':
      scopeAt(state, event.path).closing = event.ending
      if (event.path !== ROOT) return
      state.pause = undefined
      state.wasCancelledInQueue = state.isQueued
      state.isQueued = false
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
      if (event.idempotency) state.signalKeys[event.idempotency.key] = event.idempotency.request
      ;(state.signals[`/${event.name}`] ??= []).push({ value: event.value, to: event.to })
      return
    case 'signal.taken':
      state.signals[`/${event.name}`]?.splice(event.index ?? 0, 1)
  }
}
