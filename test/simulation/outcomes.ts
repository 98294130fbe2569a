// What the simulated world answers to a command.
import assert from 'node:assert/strict'
import type { Outcome } from '#src/executions/core/inputs.js'
import type { Command } from '#src/executions/core/pending.js'
import type { FaultKind } from '#src/kernel/faults.js'
import { at } from '#src/workflows/graph.js'
import type { Program } from '#src/workflows/program.js'
import type { Dice } from '../support/random.js'
import { randomCalls, verdictsOf } from './guards.js'
import { randomRecall } from './memory.js'

export const SOMETHING = { value: 'something' }
export const identitiesOf = (length: number, first = 0): string[] =>
  Array.from({ length }, (_, index) => `v${first + index}`)

export function randomOutcome(dice: Dice, program: Program, command: Command): Outcome {
  const node = at(program.nodes, command.node)
  const failure = (...kinds: FaultKind[]): Outcome & { kind: 'failed' } => ({
    kind: 'failed',
    failure: { kind: dice.pick(kinds), message: '' },
    hadNoEffect: dice.chance(0.7),
  })
  if (dice.chance(0.01)) return failure('template_error')
  if (command.kind === 'prepare' && node.type === 'fail') return failure('aborted')
  if (command.standing && dice.chance(0.1))
    return { ...failure('rate_limit', 'unavailable'), cost: dice.chance(0.9) ? 'free' : 'final' }
  if (command.kind === 'ask' && node.toolCall !== undefined && dice.chance(0.4)) return randomCalls(dice, node)
  if (command.kind === 'mock' && command.task && command.task.kind !== 'prompt')
    return {
      kind: 'ruled',
      answer: { by: 'mock', decision: dice.chance(0.9) ? 'approve' : 'reject', result: SOMETHING },
    }
  switch (command.kind) {
    case 'test':
      return { kind: 'tested', holds: dice.chance(0.6) }
    case 'prepare': {
      const [amount, first] = [dice.below(4), dice.below(2)]
      // A fork's list may be shifted against its source's.
      const identities = command.isInFork ? identitiesOf(amount, first) : undefined
      return {
        kind: 'prepared',
        value: SOMETHING,
        amount,
        name: 'ping',
        identities,
        recalled: randomRecall(dice, command, node),
      }
    }
    case 'measure':
      return { kind: 'measured', inputTokens: 5 }
    case 'check':
    case 'conclude': {
      const questions = node.judges.map(() => SOMETHING)
      const requests = node.checks?.map(() => (dice.chance(0.8) ? SOMETHING : null))
      if (command.kind === 'check' && (questions.length > 0 || requests?.some(Boolean)))
        return { kind: 'questioned', draft: SOMETHING, questions, requests }
      if (command.kind === 'conclude')
        assert.ok([...command.verdicts, ...command.findings].every(Boolean), 'a gate concludes without a verdict')
      const verdicts = verdictsOf(node, () => dice.chance(0.55))
      return { kind: 'judged', verdicts, contents: [], summary: node.type === 'gate' ? SOMETHING : undefined }
    }
    default:
      return dice.chance(0.2)
        ? failure('unavailable', 'timeout', 'validation_error', 'rate_limit', 'auth')
        : { kind: 'answered', result: SOMETHING, elapsedMs: dice.pick([1, 70_000]), isCutOff: dice.chance(0.2) }
  }
}
