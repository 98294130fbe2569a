// What follows from the answer to a task, whether a person gave it or a mock.
import { nodeTypeOf } from '../steps/index.js'
import type { Changes, Decision } from './decision.js'
import { fail, rejection } from './failing.js'
import { escalationApproved } from './gating.js'
import type { TaskAnswer } from './inputs.js'
import { begin } from './ordering.js'
import { nodeOf, type Run } from './state.js'
import type { Task } from './stored.js'

export function* actOnAnswer(decision: Decision, run: Run, task: Task, answer: TaskAnswer): Changes {
  const { state } = decision
  const node = nodeOf(state, run)
  if (task.kind === 'approval' || task.kind === 'prompt')
    yield* nodeTypeOf(node).rules.answered?.(decision, run, node, answer) ?? []
  else if (answer.decision === 'reject') yield* fail(state, run, rejection(answer))
  else yield* task.kind === 'confirmation' ? begin(state, run) : escalationApproved(run, task, answer)
}
