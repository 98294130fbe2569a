import Type from 'typebox'
import { workflowsToList } from '../../kernel/actor.js'
import { type Operation, operation } from '../../kernel/operation.js'
import { PAGE_QUERY } from '../../kernel/paging.js'
import { Id, Strict } from '../../kernel/shapes.js'
import { READING } from '../operations/shared.js'
import { QueuedExecution } from './schema.js'
import type { Queue } from './service.js'

export function queueOperations(queue: Queue): Operation[] {
  return [
    operation({
      ...READING,
      name: 'list_queue',
      path: '/queue',
      tag: 'Executions',
      summary: 'List the executions that wait for their turn, oldest first',
      query: Strict({ workflowId: Type.Optional(Id), ...PAGE_QUERY }),
      replies: 'page',
      output: QueuedExecution,
      errors: [],
      example: {},
      workflowsOf: () => [],
      async handle({ query: { workflowId, ...page } }, { actor }) {
        return { page: await queue.list(workflowsToList(actor, workflowId), page) }
      },
    }),
  ]
}
