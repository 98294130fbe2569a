import Type from 'typebox'
import { type Operation, operation } from '../../kernel/operation.js'
import { PAGE_QUERY } from '../../kernel/paging.js'
import { Choice, Strict } from '../../kernel/shapes.js'
import type { ExecutionReader } from '../reader.js'
import { Overview } from '../metrics-schema.js'
import { ExecutionGraph, LoopItem, StepStatus } from '../schema.js'
import { byExecution, READING } from './shared.js'

/** What it takes to draw executions. */
export function inspectingOperations(reader: ExecutionReader): Operation[] {
  return [
    operation({
      ...READING,
      ...byExecution(reader),
      name: 'get_execution_graph',
      path: '/executions/{executionId}/graph',
      summary: "Read an execution's steps, with their types and dependencies",
      output: ExecutionGraph,
      handle: async ({ params }) => ({ data: await reader.graph(params.executionId) }),
    }),
    operation({
      ...READING,
      ...byExecution(reader),
      name: 'list_loop_items',
      path: '/executions/{executionId}/items',
      summary: "List the items or rounds of an execution's loops that have begun",
      query: Strict({
        path: Type.Optional(
          Type.String({ description: 'Only those of this loop: its id, or as `each/3` for an item that is a loop.' }),
        ),
        status: Type.Optional(StepStatus),
        item: Type.Optional(Type.String({ description: 'Only this item, as `each/3`, and with its `result`.' })),
        ...PAGE_QUERY,
      }),
      replies: 'page',
      output: LoopItem,
      handle: async ({ params, query }) => ({ page: await reader.items(params.executionId, query) }),
    }),
    operation({
      ...READING,
      name: 'get_overview',
      path: '/overview',
      tag: 'Executions',
      summary: 'See runs, failures, duration and cost over time, and the requirements that fail most',
      query: Strict({
        period: Type.Optional(
          Choice(['hour', 'day'], { description: 'The last 24 hours (the default), or the last 30 days of UTC.' }),
        ),
      }),
      output: Overview,
      errors: [],
      example: {},
      handle: async ({ query }) => ({ data: await reader.overview(query.period ?? 'hour') }),
    }),
  ]
}
