import type { Actor } from '../kernel/actor.js'
import { invalid, type Problem, refuseIfAny, ServiceError, under } from '../kernel/errors.js'
import type { RunJob } from '../kernel/job.js'
import type { JsonObject } from '../kernel/json.js'
import type { Call, Privilege } from '../kernel/operation.js'
import { type Page, type PageQuery, paginate } from '../kernel/paging.js'
import { describeValue, quote, quoteAll } from '../kernel/wording.js'
import { findJsonJob, schemaCheckJob } from '../text/jobs.js'
import { parseTaskId, rootIdOf } from './core/ids.js'
import type { TaskAnswer as CheckedAnswer } from './core/inputs.js'
import { whyClosed } from './core/requests.js'
import type { Driver } from './driver.js'
import { describeTask, type TaskRecord } from './reading/tasks.js'
import type { Readings } from './readings.js'
import type { Task, TaskAnswer } from './schema.js'
import type { ExecutionStore, ListedTask } from './store.js'
import { Stash, type Values } from './values.js'

interface Dependencies {
  driver: Driver
  readings: Readings
  store: ExecutionStore
  values: Values
  run: RunJob
}

/** For each kind of task, the key that an answer must have, then those that it may. */
const ANSWER_KEYS: Record<Task['kind'], [keyof TaskAnswer, ...(keyof TaskAnswer)[]]> = {
  approval: ['decision', 'comment', 'data'],
  confirmation: ['decision', 'comment', 'data', 'rest'],
  escalation: ['decision', 'comment', 'data', 'result'],
  prompt: ['result'],
}

function* misfitsOf({ kind, correctableStepId }: TaskRecord['task'], answer: TaskAnswer): Generator<Problem> {
  const keys = ANSWER_KEYS[kind]
  if (answer[keys[0]] === undefined)
    yield { path: `/${keys[0]}`, message: `The answer to a task of kind "${kind}" needs ${quote(keys[0])}.` }
  for (const key of Object.keys(answer).filter((each) => !keys.some((allowed) => allowed === each))) {
    yield { path: `/${key}`, message: `A task of kind "${kind}" takes ${quoteAll(keys)}, and not ${quote(key)}.` }
  }
  if (kind !== 'escalation' || answer.result === undefined) return
  if (answer.decision === 'reject')
    yield { path: '/result', message: 'A corrected result goes with the decision "approve".' }
  else if (correctableStepId === undefined)
    yield {
      path: '/result',
      message: 'The content did not come from one step, so there is no result to replace. Approve or reject it.',
    }
}

export class TaskService {
  readonly #deps: Dependencies

  constructor(dependencies: Dependencies) {
    this.#deps = dependencies
  }

  async list(
    { kind, executionId }: { kind?: string; executionId?: string },
    query: PageQuery,
    { actor, baseUrl }: Call,
  ): Promise<Page<Task>> {
    const { rows, pagination } = await paginate<ListedTask, string>(query, {
      keyType: 'string',
      keyOf: (row) => row.position,
      read: (window) =>
        this.#deps.store.listTasks(
          { kind, rootId: executionId && rootIdOf(executionId), workflowIds: actor.workflows },
          window,
        ),
    })
    return { rows: await Promise.all(rows.map((record) => this.#describe(record, baseUrl))), pagination }
  }

  async get(taskId: string, baseUrl: string): Promise<Task> {
    return this.#describe(await this.#findOpen(taskId), baseUrl)
  }

  /** A verdict is for an approver, and the rest for whoever runs the workflow. */
  async privilegeToAnswer(taskId: string): Promise<Privilege> {
    const { kind } = (await this.#findOpen(taskId)).task
    return kind === 'approval' || kind === 'escalation'
      ? { role: 'approver', action: `answer an ${kind}` }
      : { role: 'runner', action: `answer a ${kind} task` }
  }

  /** Gives the root execution's id. An answer that does not fit leaves the task open. */
  async complete(taskId: string, answer: TaskAnswer, actor: Actor): Promise<string> {
    const { task } = await this.#findOpen(taskId)
    if (task.approvers && !task.approvers.includes(actor.name)) {
      throw new ServiceError(
        'FORBIDDEN',
        `Only ${quoteAll(task.approvers)} may answer this task, and you are ${quote(actor.name)}.`,
      )
    }
    refuseIfAny([...misfitsOf(task, answer)])
    const stash = new Stash()
    const { decision, comment, rest } = answer
    const checked = { by: actor.name, decision, comment, rest, ...(await this.#resultOf(task, answer, actor, stash)) }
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

  async #findOpen(taskId: string): Promise<TaskRecord> {
    const record = await this.#deps.store.findOpenTask(taskId)
    if (record) return record
    const refusal = this.#deps.readings.read(parseTaskId(taskId).rootId, ({ state }) => whyClosed(state, taskId))
    const { code, message } = await refusal.catch((error: unknown) => {
      throw error instanceof ServiceError && error.code === 'NOT_FOUND'
        ? new ServiceError('NOT_FOUND', `There is no task ${quote(taskId)}.`)
        : error
    })
    throw new ServiceError(code, message)
  }

  #describe(record: TaskRecord, baseUrl: string): Promise<Task> {
    return describeTask(record, this.#deps.values.readerFor(record.task.executionId), baseUrl)
  }
}
