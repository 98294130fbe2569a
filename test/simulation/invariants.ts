// What must hold of every execution, checked as its events are made. None of it uses the rules that it checks.
import assert from 'node:assert/strict'
import {
  isDone,
  isOpen,
  isPlaced,
  nodeOf,
  placeOf,
  ROOT,
  type Run,
  scopeAt,
  type State,
  stepAt,
} from '#src/executions/core/state.js'
import type { Event } from '#src/executions/core/stored.js'
import type { AttemptIndex } from '#src/executions/reading/attempts.js'
import { describeCalls } from '#src/executions/reading/calls.js'
import { hasBit, listBits } from '#src/workflows/graph.js'
import { isInternal } from '#src/workflows/program.js'

const AFTER_SETTLING = ['step.reset', 'step.corrected', 'step.opened', 'undo.unknown']

function ancestorsOf(state: State, run: Run): (Run | undefined)[] {
  return listBits(placeOf(state, run).ancestors).map((position) => stepAt(state, scopeAt(state, run.scope), position))
}

/** `state` is as it was before `event`. */
export function checkEvent(state: State, event: Event): void {
  assert.ok(!state.scopes[ROOT]?.end, 'an event follows the end')
  assert.ok(!state.isQueued || event.path === ROOT, 'a step of a queued execution has its turn')
  assert.ok(!state.isQueued || event.type !== 'execution.failed', 'the time in the queue counts')
  const run = event.type.startsWith('execution.') ? undefined : state.runs[event.path]
  if (event.type.startsWith('execution.')) assert.ok(!state.scopes[event.path]?.end, 'an ended child changed')
  if (!run) return
  assert.ok(isOpen(run) || AFTER_SETTLING.includes(event.type), `${event.type} for a step that is ${run.status}`)

  const node = nodeOf(state, run)
  if (event.type === 'step.started' || event.type === 'attempt.started') {
    assert.ok(!state.pause || isInternal(node) || run.closing, 'a step started during a pause')
    if (isPlaced(run) && !placeOf(state, run).isFinal)
      assert.ok(ancestorsOf(state, run).every(isDone), 'a step started before its dependencies had settled')
  }
  if (run.heldFor) {
    const isBlamed = event.type === 'work.interrupted' || (event.type === 'step.cancelled' && event.usage)
    assert.ok(!isBlamed, 'a call that was never sent is charged, or counted as a crash')
  }
  if (state.setup.fork?.edits?.[run.path]) {
    assert.ok(!['step.started', 'step.copied', 'step.skipped'].includes(event.type), 'an edit is passed over')
    assert.ok(event.type !== 'step.reset' || !event.rejection, 'an edit is repaired')
  }
  if (event.type === 'step.edited')
    assert.ok(ancestorsOf(state, run).every(isDone), 'an edited step completed before its dependencies had settled')
  if (event.type === 'step.remade')
    assert.ok(node.traits.isFree || !event.standsFor.result, 'a call is repeated for an id')
  if (event.type === 'step.reset')
    assert.ok(!['http', 'tool', 'workflow'].includes(node.type), 'a repair repeats an outside effect')
  if (event.type === 'step.completed' && node.gates.length > 0)
    assert.equal(run.verdicts.length, node.gates.length, 'a result passed unjudged')
  if (event.type === 'step.reset' || event.type === 'step.corrected') checkNothingBuiltOn(state, run)
}

/** Only a gate step that is replacing the result, and that step's own ancestors, may have read it. */
function checkNothingBuiltOn(state: State, replaced: Run): void {
  const steps = Object.values(state.runs).filter((run) => run.scope === replaced.scope && isPlaced(run))
  const isAncestor = (one: Run, other: Run): boolean =>
    hasBit(placeOf(state, other).ancestors, nodeOf(state, one).position)
  const gateSteps = steps.filter((run) => nodeOf(state, run).type === 'gate' && run.status === 'running')
  for (const reader of isPlaced(replaced) ? steps : []) {
    if (reader.status === 'dormant' || !isAncestor(replaced, reader)) continue
    assert.ok(
      gateSteps.some((gate) => gate === reader || isAncestor(reader, gate)),
      `${reader.path} built on ${replaced.path}, which was then replaced`,
    )
  }
}

/** Between inputs. The simulation charges only the calls that a budget has admitted, which an undo's are not. */
export function checkState(state: State): void {
  for (const { budget, usage, reserved } of Object.values(state.scopes)) {
    const tokens = usage.inputTokens + usage.outputTokens + reserved.inputTokens + reserved.outputTokens
    assert.ok(
      tokens <= (budget?.maxTokens ?? Infinity) && usage.cost + reserved.cost <= (budget?.maxCost ?? Infinity) + 1e-9,
      'a budget is overspent',
    )
  }
  const open = Object.values(state.runs).filter(isOpen)
  assert.ok(
    open.every(({ work }) => work),
    'an open step waits for nothing',
  )
  for (const { loop, node } of open) {
    const config = state.program.nodes[node]
    if (config?.type === 'for_each') assert.ok((loop?.active ?? 0) <= config.concurrency, 'a loop runs too many items')
  }
  if (!scopeAt(state, ROOT).end) return
  assert.deepEqual(
    [open, state.timers, state.tasks, state.budgetQueue],
    [[], [], new Map(), []],
    'an ended execution left something open',
  )
  assert.ok(
    Object.values(state.scopes).every(({ end }) => end),
    'a child outlived its root',
  )
}

/** At the end. */
export function checkCalls(state: State, attempts: AttemptIndex): void {
  const calls = [...new Set([...attempts.lists.values()].flat())].flatMap((attempt) => describeCalls(attempt.calls))
  for (const part of ['inputTokens', 'outputTokens'] as const) {
    const sum = calls.reduce((all, { usage }) => all + usage[part], 0)
    assert.equal(sum, scopeAt(state, ROOT).usage[part], "the attempts' calls do not add up to the execution's usage")
  }
}
