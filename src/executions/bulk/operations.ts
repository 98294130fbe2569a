import { type Operation, operation } from '../../kernel/operation.js'
import { BulkOutcome, BulkRequest } from './schema.js'
import type { BulkService } from './service.js'

export function bulkOperations(bulk: BulkService): Operation[] {
  return [
    operation({
      name: 'bulk_executions',
      method: 'POST',
      path: '/executions/bulk',
      tag: 'Executions',
      role: 'runner',
      summary: 'Fork, cancel or erase all executions that match a filter',
      description: '`fork` skips what was ever forked, so it is safe to repeat. `erase` takes an editor.',
      mayDestroy: true,
      isClosedToModels: true,
      // `cancel` must work under overload. The service refuses the other actions then.
      isUrgent: true,
      body: BulkRequest,
      output: BulkOutcome,
      errors: [],
      example: { body: { action: 'fork', filter: { workflowId: 'refund', status: 'failed' }, dryRun: true } },
      workflowsOf: ({ body: { filter } }) => (filter.workflowId === undefined ? [] : [filter.workflowId]),
      needsRole: ({ body }) => (body.action === 'erase' ? { role: 'editor', action: 'erase executions' } : undefined),
      handle: async ({ body }, call) => ({ data: await bulk.run(body, call) }),
    }),
  ]
}
