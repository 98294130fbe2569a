import type { Catalog } from '../definitions/catalog.js'
import { workflowsToList } from '../kernel/actor.js'
import { ServiceError } from '../kernel/errors.js'
import type { Call } from '../kernel/operation.js'
import { type Page, paginate } from '../kernel/paging.js'
import { quote } from '../kernel/wording.js'
import type { WorkflowDefinition } from '../workflows/schema.js'
import { parseTaskId, rootIdOf } from './core/ids.js'
import { whyClosed } from './core/requests.js'
import type { State } from './core/state.js'
import { describeDetails, type DetailsRecord, recordDetails, TaskTracker } from './reading/task-details.js'
import { describeTask, recordTask, type TaskRecord } from './reading/tasks.js'
import type { Readings } from './readings.js'
import type { Replayer } from './replay.js'
import type { Task } from './schema.js'
import { kindsAnsweredBy, whyNotAnswerable } from './task-access.js'
import type { TaskDetails, TaskQuery } from './task-schema.js'
import type { ListedTask, TaskStore } from './task-store.js'
import type { Values } from './values.js'

interface Dependencies {
  tasks: TaskStore
  readings: Readings
  replayer: Replayer
  values: Values
  catalog: Catalog
}

const noSuchTask = (taskId: string): ServiceError => new ServiceError('NOT_FOUND', `There is no task ${quote(taskId)}.`)
const isNotFound = (error: unknown): boolean => error instanceof ServiceError && error.code === 'NOT_FOUND'

/** Release 1.0.0 stored an escalation without its result and verdicts, which the log has. */
const isIncomplete = ({ task, reports }: TaskRecord): boolean => task.kind === 'escalation' && !reports

/** Everything that shows a task. */
export class TaskReader {
  readonly #deps: Dependencies

  constructor(dependencies: Dependencies) {
    this.#deps = dependencies
  }

  async list(
    { kind, executionId, workflowId, label: labels = [], mine, ...query }: TaskQuery,
    call: Call,
  ): Promise<Page<Task>> {
    const { actor } = call
    const allowedKinds = mine ? kindsAnsweredBy(actor) : undefined
    const filter = {
      kinds: kind ? [kind].filter((each) => allowedKinds?.includes(each) ?? true) : allowedKinds,
      workflowIds: workflowsToList(actor, workflowId),
      rootId: executionId && rootIdOf(executionId),
      labels,
      approver: mine ? actor.name : undefined,
    }
    const { rows, pagination } = await paginate<ListedTask, string>(query, {
      keyType: 'string',
      keyOf: (row) => row.position,
      read: (window) => this.#deps.tasks.list(filter, window),
    })
    return { rows: await Promise.all(rows.map((record) => this.#describe(record, call))), pagination }
  }

  async get(taskId: string, call: Call): Promise<Task> {
    return this.#describe(await this.findOpen(taskId), call)
  }

  /** The task may be open or closed. */
  async details(taskId: string, { actor, baseUrl }: Call): Promise<TaskDetails> {
    const found = (await this.#read(taskId, (state) => recordDetails(state, taskId))) ?? (await this.#replay(taskId))
    const details = await describeDetails(found, this.#deps.values.readerFor(found.record.task.executionId), baseUrl)
    return { ...details, stepName: await this.#stepNameOf(found), refusal: whyNotAnswerable(details.task, actor) }
  }

  async findOpen(taskId: string): Promise<TaskRecord> {
    return (await this.#deps.tasks.find(taskId)) ?? this.whileOpen(taskId, (state) => recordTask(state, taskId))
  }

  /** Gives what `take` makes of the execution. When that is nothing, the task is refused as closed. */
  whileOpen<Result>(taskId: string, take: (state: State) => Result | undefined): Promise<Result> {
    return this.#read(taskId, (state) => {
      const taken = take(state)
      if (taken !== undefined) return taken
      const { code, message } = whyClosed(state, taskId)
      throw new ServiceError(code, message)
    })
  }

  #read<Result>(taskId: string, take: (state: State) => Result): Promise<Result> {
    return this.#deps.readings
      .read(parseTaskId(taskId).rootId, ({ state }) => take(state))
      .catch((error: unknown) => {
        throw isNotFound(error) ? noSuchTask(taskId) : error
      })
  }

  async #replay(taskId: string): Promise<DetailsRecord> {
    const tracker = new TaskTracker(taskId)
    await this.#deps.replayer.replay(parseTaskId(taskId).rootId, tracker.see)
    if (!tracker.details) throw noSuchTask(taskId)
    return tracker.details
  }

  async #stepNameOf({ workflow, record }: DetailsRecord): Promise<string | undefined> {
    const { definition } = workflow.definition
      ? workflow
      : await this.#deps.catalog.revision('workflow', workflow.id, workflow.revision)
    const { steps } = definition as WorkflowDefinition
    return steps.find(({ id }) => id === record.task.stepId)?.name
  }

  async #describe(stored: TaskRecord, { baseUrl }: Call): Promise<Task> {
    const { taskId, executionId } = stored.task
    const current = isIncomplete(stored) ? await this.#read(taskId, (state) => recordTask(state, taskId)) : undefined
    return describeTask(current ?? stored, this.#deps.values.readerFor(executionId), baseUrl)
  }
}
