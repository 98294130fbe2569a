import type { GateService } from '../gates/service.js'
import type { Actor } from '../kernel/actor.js'
import { invalid, type Problem, refuseIfAny, ServiceError, under } from '../kernel/errors.js'
import type { RunJob } from '../kernel/job.js'
import type { JsonObject } from '../kernel/json.js'
import type { Call, Privilege } from '../kernel/operation.js'
import { describeValue, quote, quoteAll } from '../kernel/wording.js'
import { findJsonJob, schemaCheckJob } from '../text/jobs.js'
import type { Service } from '../tools/schema.js'
import type { Node } from '../workflows/program.js'
import { checkChange } from './changed-arguments.js'
import { checkOne } from './commands/check.js'
import { loadOwnVariables } from './commands/variables.js'
import { type Bindings, bindingsOf } from './core/bindings.js'
import type { TaskAnswer as CheckedAnswer } from './core/inputs.js'
import { nodeOf, openTask, type Run, type State } from './core/state.js'
import type { Driver } from './driver.js'
import type { TaskRecord } from './reading/tasks.js'
import type { Task, TaskAnswer } from './schema.js'
import { PRIVILEGES, whyNotAnswerable } from './task-access.js'
import type { TaskReader } from './task-reader.js'
import type { Trial } from './task-schema.js'
import { Stash, type Values } from './values.js'

interface Dependencies {
  driver: Driver
  reader: TaskReader
  gates: GateService
  values: Values
  run: RunJob
  services: Record<string, Service>
}

/** For each kind of task, the key that an answer must have, then those that it may. */
const ANSWER_KEYS: Record<Task['kind'], [keyof TaskAnswer, ...(keyof TaskAnswer)[]]> = {
  approval: ['decision', 'comment', 'data'],
  confirmation: ['decision', 'comment', 'data', 'rest'],
  escalation: ['decision', 'comment', 'data', 'result'],
  prompt: ['result'],
}
const TOOL_CALL_KEYS: (typeof ANSWER_KEYS)['approval'] = ['decision', 'comment', 'arguments']

function* misfitsOf({ task: { kind, correctableStepId }, call }: TaskRecord, answer: TaskAnswer): Generator<Problem> {
  const keys = call ? TOOL_CALL_KEYS : ANSWER_KEYS[kind]
  if (answer[keys[0]] === undefined)
    yield { path: `/${keys[0]}`, message: `The answer to a task of kind "${kind}" needs ${quote(keys[0])}.` }
  for (const key of Object.keys(answer).filter((each) => !keys.some((allowed) => allowed === each))) {
    yield { path: `/${key}`, message: `A task of kind "${kind}" takes ${quoteAll(keys)}, and not ${quote(key)}.` }
  }
  if (call && answer.arguments && answer.decision === 'reject')
    yield { path: '/arguments', message: 'Other arguments go with the decision "approve".' }
  if (kind !== 'escalation' || answer.result === undefined) return
  if (answer.decision === 'reject')
    yield { path: '/result', message: 'A corrected result goes with the decision "approve".' }
  else if (correctableStepId === undefined)
    yield {
      path: '/result',
      message: 'The content did not come from one step, so there is no result to replace. Approve or reject it.',
    }
}

/** The escalated step, and what its templates would read if the correction had been the result. */
function withCorrection(state: State, taskId: string, value: unknown): { node: Node; bindings: Bindings } | undefined {
  const { run, work } = openTask(state, taskId) ?? {}
  if (!run || work?.task.kind !== 'escalation') return undefined
  const { target } = work.task
  const see = (each: Run): Run => (each.path === target ? { ...each, result: { value } } : each)
  return { node: nodeOf(state, run), bindings: bindingsOf(state, run, { see }) }
}

/** Takes the answers to tasks. */
export class TaskService {
  readonly #deps: Dependencies

  constructor(dependencies: Dependencies) {
    this.#deps = dependencies
  }

  async privilegeToAnswer(taskId: string): Promise<Privilege> {
    return PRIVILEGES[(await this.#deps.reader.findOpen(taskId)).task.kind]
  }

  /** Judges a correction as the step's gates judged its result, and leaves the task as it is. */
  async tryCorrection(taskId: string, result: unknown, call: Call): Promise<Trial> {
    const { reader, values, gates, run, services } = this.#deps
    const { task } = await reader.findOpen(taskId)
    if (task.kind !== 'escalation')
      throw new ServiceError(
        'INVALID_OPERATION',
        `Only an escalation has a correction to try, and this task is of kind "${task.kind}".`,
      )
    refuseIfAny([...misfitsOf({ task }, { decision: 'approve', result })])
    const corrected = task.jsonSchema ? await this.#check(task.jsonSchema, result, '/result') : result
    const { node, bindings } = await reader.whileOpen(taskId, (state) => withCorrection(state, taskId, corrected))
    const context = { node, run, services, read: values.readerFor(task.executionId), stash: new Stash() }
    const variables = await loadOwnVariables(bindings, context)
    if (node.type !== 'gate') variables.result = corrected
    const evaluations = await Promise.all(
      node.gates.map(async (use) => gates.conclude(use.gate, await checkOne(use, variables, context), call)),
    )
    return { passed: evaluations.every(({ passed }) => passed), evaluations }
  }

  /** Gives the root execution's id. An answer that does not fit leaves the task open. */
  async complete(taskId: string, answer: TaskAnswer, call: Call): Promise<string> {
    const record = await this.#deps.reader.findOpen(taskId)
    const [{ task }, { actor }] = [record, call]
    const refusal = whyNotAnswerable(task, actor)
    if (refusal) throw new ServiceError('FORBIDDEN', refusal)
    refuseIfAny([...misfitsOf(record, answer)])
    const stash = new Stash()
    const { decision, comment, rest } = answer
    const given = record.call
      ? { change: answer.arguments && (await checkChange(record, answer.arguments, { ...this.#deps, stash, call })) }
      : await this.#resultOf(task, answer, actor, stash)
    const checked = { by: actor.name, decision, comment, rest, ...given }
    const bytes = stash.bytes + Buffer.byteLength(comment ?? '')
    await this.#deps.driver.send(task.executionId, { type: 'answer', taskId, answer: checked, bytes }, stash)
    return task.executionId
  }

  async #resultOf(
    task: TaskRecord['task'],
    answer: TaskAnswer,
    actor: Actor,
    stash: Stash,
  ): Promise<Pick<CheckedAnswer, 'result' | 'answer'>> {
    const { decision, comment = null, data, result } = answer
    const { kind, schema, jsonSchema } = task
    if (kind === 'approval') {
      const isChecked = schema && (decision === 'approve' || data !== undefined)
      const filled = isChecked ? await this.#check(schema, data === undefined ? {} : data, '/data', true) : data
      return { result: stash.put({ decision, comment, data: filled ?? null, by: actor.name }) }
    }
    if (result === undefined) return {}
    if (kind === 'prompt' && typeof result === 'string') {
      if (!jsonSchema) return { result: stash.put(result.trim()) }
      const found = await this.#deps.run(findJsonJob, { answer: result, schema: jsonSchema })
      if ('value' in found) return { result: stash.put(found.value), answer: stash.put(result) }
      // Where the schema asks for text, the text may be the value itself.
      if (jsonSchema.type !== 'string') throw invalid(found.complaints.map((message) => ({ path: '/result', message })))
    }
    if (kind === 'prompt' && !jsonSchema)
      throw invalid([{ path: '/result', message: `Must be text, not ${describeValue(result)}.` }])
    return { result: stash.put(jsonSchema ? await this.#check(jsonSchema, result, '/result') : result) }
  }

  async #check(schema: JsonObject, value: unknown, path: string, fillDefaults = false): Promise<unknown> {
    const checked = await this.#deps.run(schemaCheckJob, { schema, value, fillDefaults })
    refuseIfAny(under(path, checked.problems))
    return checked.value
  }
}
