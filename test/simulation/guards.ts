// Guarded tool calls in the simulation: what a model asks for, and a ledger of what each call was allowed.
import assert from 'node:assert/strict'
import type { Occurrence, Outcome, TaskAnswer } from '#src/executions/core/inputs.js'
import { nodeOf, type State } from '#src/executions/core/state.js'
import type { Event, Path, Verdict } from '#src/executions/core/stored.js'
import type { Node, NodeOf } from '#src/workflows/program.js'
import type { Json } from '../support/api.js'
import type { Dice } from '../support/random.js'

const SOMETHING = { value: 'something' }

/** The entries of a prompt step's `tools`. Only a workflow below `depth` is lent. */
export function randomTools(dice: Dice, gateIds: string[], depth: number): unknown[] {
  const guard = (): Json => ({
    gates: Array.from({ length: dice.below(3) }, () => dice.pick(gateIds)),
    approval: dice.pick([undefined, true, { when: 'arguments.n > 1' }, { expiresIn: 100 }]),
  })
  const lent = depth < 2 && dice.chance(0.5) ? [{ workflowId: `flow-${depth + 1}`, ...guard() }] : []
  return dice.chance(0.3) ? ['kit'] : ['kit', { tool: 'kit/note', ...guard() }, ...lent]
}

export function randomCalls(dice: Dice, { guards: nodes = [] }: Node): Outcome {
  const guards = Array.from({ length: 1 + dice.below(3) }, () =>
    nodes.length > 0 && dice.chance(0.7) ? dice.below(nodes.length) : null,
  )
  return {
    kind: 'calling',
    message: SOMETHING,
    calls: guards.map((guard) => (guard === null ? SOMETHING : { fields: [['arguments', SOMETHING]] })),
    guards: guards.some((guard) => guard !== null) ? guards : undefined,
    callees: guards.map(() => 'kit/note'),
    elapsedMs: 1,
  }
}

export function verdictsOf({ gates }: Node, passes: () => boolean): Verdict[] {
  const blank = { evaluationId: '', overallScore: 0, hints: [], report: null }
  return gates.map(({ gate }) => ({ ...blank, gateId: gate.id, passed: passes() }))
}

/** Sometimes, other arguments for a call. The service has had its gates pass them. */
export function randomChange(dice: Dice, node: Node): TaskAnswer['change'] {
  if (node.type !== 'guarded_call' || dice.chance(0.7)) return undefined
  return { arguments: { value: 'changed' }, verdicts: verdictsOf(node, () => true) }
}

interface Entry {
  passed: boolean[]
  /** What its approval's `when` came to. */
  condition?: boolean
  approvals: number
  /** The times that it may have reached the tool. */
  sendings: number
}

function checkAllowed({ gates, approval, when }: NodeOf<'guarded_call'>, entry: Entry): void {
  const { passed, condition, approvals, sendings } = entry
  let needsApproval = approvals > 0 || (approval !== undefined && (!when || condition !== false))
  for (const [index, { gate }] of gates.entries()) {
    const { failureAction, onExhausted } = gate.definition
    assert.ok(passed[index] !== undefined, 'a guarded call is sent unjudged')
    if (passed[index] || failureAction === 'warn') continue
    assert.ok([failureAction, onExhausted].includes('escalate'), 'a call that a gate turned down is sent')
    needsApproval = true
  }
  if (!needsApproval) return
  assert.ok(approvals > 0, 'a guarded call is sent without its approval')
  assert.ok(sendings < approvals, 'an approved call is sent twice')
}

/** Keeps its own account from the inputs and the events, and reads nothing that the rules of guards keep. */
export class GuardLedger {
  readonly #entries = new Map<Path, Entry>()

  hear(occurrence: Occurrence): void {
    if (occurrence.type !== 'outcome') return
    const [entry, { outcome }] = [this.#entries.get(occurrence.path), occurrence]
    if (entry && outcome.kind === 'tested') entry.condition = outcome.holds
    if (entry && outcome.kind === 'ruled' && outcome.answer?.decision === 'approve') entry.approvals++
  }

  /** `state` is as it was before `event`. */
  check(state: State, event: Event): void {
    if (event.type === 'step.opened' && /\/~g[^/]*$/.test(event.path)) {
      assert.ok(!this.#entries.has(event.path), 'a guarded call takes the path of an earlier one')
      return void this.#entries.set(event.path, { passed: [], approvals: 0, sendings: 0 })
    }
    const [entry, run] = [this.#entries.get(event.path), state.runs[event.path]]
    const node = run && nodeOf(state, run)
    if (!entry || node?.type !== 'guarded_call') return
    if (event.type === 'gate.evaluated') entry.passed[event.index] = event.verdict.passed
    if (event.type === 'task.completed' && event.decision === 'approve') entry.approvals++
    if (event.type === 'execution.started' || (event.type === 'work.ordered' && event.work.kind === 'request'))
      checkAllowed(node, entry)
    const hasEnded =
      event.type === 'work.interrupted' || (event.type === 'work.finished' && event.callFailure?.kind !== 'rate_limit')
    if (event.type === 'execution.started' || (hasEnded && run?.work?.kind === 'request')) entry.sendings++
  }
}
