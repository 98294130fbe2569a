import { type Operation, operation } from '../../kernel/operation.js'
import { READING } from '../operations/shared.js'
import { UsageQuery, UsageRow } from './schema.js'
import type { UsageService } from './service.js'

export function usageOperations(usage: UsageService): Operation[] {
  return [
    operation({
      ...READING,
      name: 'list_usage',
      path: '/usage',
      tag: 'Executions',
      summary: 'List the tokens and cost of executions, by model, workflow, day or label',
      description: 'The most costly first, or the earliest day. An execution counts at its start, ended or not.',
      query: UsageQuery,
      replies: 'page',
      output: UsageRow,
      errors: [],
      example: {},
      workflowsOf: () => [],
      handle: ({ query }, call) => usage.list(query, call),
    }),
  ]
}
