import Type from 'typebox'
import { type Operation, operation } from '../../kernel/operation.js'
import { Id, Strict } from '../../kernel/shapes.js'
import { CONTENT_ANALYSIS_FLOW } from '../../workflows/examples.js'
import { NOT_FOUND, workflowInPath } from '../operations/shared.js'
import type { CacheStore } from './store.js'

export function cacheOperations(
  cache: CacheStore,
  refuseUnknown: (workflowId: string) => Promise<unknown>,
): Operation[] {
  return [
    operation({
      name: 'empty_cache',
      method: 'DELETE',
      path: '/workflows/{workflowId}/cache',
      tag: 'Workflows',
      role: 'editor',
      summary: "Empty a workflow's cache, so that its steps ask their models again",
      params: Strict({ workflowId: Id }),
      output: Strict({ removed: Type.Integer({ description: 'How many answers it held.' }) }),
      errors: NOT_FOUND,
      example: { params: { workflowId: CONTENT_ANALYSIS_FLOW.id } },
      workflowsOf: workflowInPath,
      async handle({ params: { workflowId } }) {
        const removed = await cache.empty(workflowId)
        if (removed === 0) await refuseUnknown(workflowId)
        return { data: { removed } }
      },
    }),
  ]
}
