import Type from 'typebox'
import type { ErrorCode } from '../../kernel/errors.js'
import { type Operation, operation } from '../../kernel/operation.js'
import { Strict } from '../../kernel/shapes.js'
import { parseTaskId } from '../core/ids.js'
import type { ExecutionReader } from '../reader.js'
import { Task, TaskAnswer } from '../schema.js'
import type { TaskReader } from '../task-reader.js'
import { TaskDetails, TaskQuery, Trial } from '../task-schema.js'
import type { TaskService } from '../task-service.js'
import { RETURNING_EXECUTION } from './shared.js'

const tag = 'Tasks'
const params = { taskId: 'the-taskId-of-an-earlier-call' }
const BY_TASK = {
  tag,
  params: Strict({ taskId: Type.String({ description: "From an execution's `tasks`." }) }),
  errors: ['NOT_FOUND', 'CONFLICT'] as ErrorCode[],
}

export function taskOperations(tasks: TaskService, taskReader: TaskReader, reader: ExecutionReader): Operation[] {
  const workflowsOf = (input: { params: { taskId: string } }): Promise<string[]> =>
    reader.workflowsOf({ params: { executionId: parseTaskId(input.params.taskId).rootId } })

  return [
    operation({
      name: 'list_tasks',
      method: 'GET',
      path: '/tasks',
      tag,
      summary: 'List the open tasks, oldest first',
      role: 'viewer',
      query: TaskQuery,
      replies: 'page',
      output: Task,
      errors: [],
      example: {},
      workflowsOf: () => [],
      handle: async (input, call) => ({ page: await taskReader.list(input.query, call) }),
    }),
    operation({
      ...BY_TASK,
      workflowsOf,
      name: 'get_task',
      method: 'GET',
      path: '/tasks/{taskId}',
      summary: 'Read an open task',
      role: 'viewer',
      output: Task,
      example: { params },
      handle: async (input, call) => ({ data: await taskReader.get(input.params.taskId, call) }),
    }),
    operation({
      ...BY_TASK,
      workflowsOf,
      name: 'get_task_details',
      method: 'GET',
      path: '/tasks/{taskId}/details',
      summary: 'Read what a task decides, and how it was closed',
      description: 'The task may be open or closed.',
      role: 'viewer',
      errors: ['NOT_FOUND'],
      output: TaskDetails,
      example: { params },
      handle: async (input, call) => ({ data: await taskReader.details(input.params.taskId, call) }),
    }),
    operation({
      ...BY_TASK,
      workflowsOf,
      name: 'try_correction',
      method: 'POST',
      path: '/tasks/{taskId}/try',
      summary: "Judge a correction with an escalation's gates, recording nothing",
      description: 'A correction that fails is still a 200. The task stays open.',
      role: 'approver',
      isReadOnly: true,
      callsOutside: true,
      errors: [...BY_TASK.errors, 'INVALID_OPERATION', 'PROCESSING_FAILED', 'EXTERNAL_SERVICE_ERROR', 'TIMEOUT'],
      body: Strict({ result: Type.Unknown({ description: "In place of the task's `result`." }) }),
      output: Trial,
      example: { params, body: { result: 'The text is about innovation.' } },
      handle: async ({ params: { taskId }, body }, call) => ({
        data: await tasks.tryCorrection(taskId, body.result, call),
      }),
    }),
    operation({
      ...BY_TASK,
      workflowsOf,
      name: 'complete_task',
      method: 'POST',
      path: '/tasks/{taskId}/complete',
      summary: 'Answer a task',
      description:
        'A `prompt` task takes `result`; the other kinds take `decision`. The first valid answer wins, and the reply is the root execution.',
      role: ['approver', 'runner'],
      ...RETURNING_EXECUTION,
      mayDestroy: true,
      errors: ['NOT_FOUND', 'CONFLICT', 'PROCESSING_FAILED', 'EXTERNAL_SERVICE_ERROR', 'TIMEOUT'],
      body: TaskAnswer,
      example: { params, body: { result: 'The text is about innovation.' } },
      needsRole: (input) => tasks.privilegeToAnswer(input.params.taskId),
      async needsTrust(input) {
        const { role, action } = await tasks.privilegeToAnswer(input.params.taskId)
        return role === 'approver' ? `${action}, which is for a person` : undefined
      },
      async handle(input, call) {
        if (call.audit) call.audit.detail = input.body.decision
        const executionId = await tasks.complete(input.params.taskId, input.body, call)
        return { data: await reader.get(executionId, call, input.query.wait) }
      },
    }),
  ]
}
