import { taskIdOf } from './ids.js'
import type { Judged, Prepared, RenderNow, TaskAnswer } from './inputs.js'
import { isClosingStep, nodeOf, ROOT, type Run, scopeAt, type State } from './state.js'
import type { Change, Failure, Task, Work } from './stored.js'

/** What one input is decided with. */
export interface Decision {
  state: State
  now: number
  random: number
  renderNow?: RenderNow
}

/** Each change is applied before the next is asked for, so a rule always reads the state that it has just made. */
export type Changes = Generator<Change, void, void>

/** What is particular to one type of step. Ordering, skipping, retries and gates are the same for all. */
export interface StepRules<Own> {
  attempt(decision: Decision, run: Run, node: Own): Changes
  prepared?(decision: Decision, run: Run, node: Own, prepared: Prepared): Changes
  /** The step's own condition, such as `until`, was tested. */
  tested?(decision: Decision, run: Run, node: Own, holds: boolean): Changes
  /** The step's gates judged something other than its result. */
  judged?(decision: Decision, run: Run, node: Own, judged: Judged): Changes
  /** The step's own task was answered, or rejected. */
  answered?(decision: Decision, run: Run, node: Own, answer: TaskAnswer): Changes
  /** The step's own timer ended, or its task or signal expired. */
  timeUp?(decision: Decision, run: Run, node: Own): Changes
  /** One of the step's items or rounds, or its child execution, has settled. */
  childSettled?(decision: Decision, run: Run, node: Own): Changes
}

export function order({ path }: Run, work: Work): Change {
  return { type: 'work.ordered', path, work }
}

type WithoutId<Each> = Each extends Task ? Omit<Each, 'taskId'> : never

/** Opens a task. Inside an undo or a `finally` step, which wait for nobody, it fails the step instead. */
export function createTask(state: State, run: Run, task: WithoutId<Task>, until?: number): Change {
  const { path, closing } = run
  if (closing) {
    const hints = task.kind === 'escalation' ? task.hints : undefined
    const message = `It would open a task of kind "${task.kind}", and nothing in \`${closing}\` may wait for one.`
    const failure: Failure = { kind: hints ? 'gate_failed' : 'aborted', message, hints }
    return { type: 'step.failed', path, failure, isExcused: nodeOf(state, run).continues || isClosingStep(state, run) }
  }
  const taskId = taskIdOf(scopeAt(state, ROOT).executionId, state.counts.tasks + 1)
  return { type: 'task.created', path, task: { taskId, ...task }, until }
}

/** The attempt of most steps: render the templates, and go on in `prepared`. */
export function* prepareFirst(_decision: Decision, run: Run): Changes {
  yield order(run, { kind: 'prepare' })
}
