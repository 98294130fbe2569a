import Type from 'typebox'
import { parseReference } from '../../definitions/references.js'
import { ServiceError } from '../../kernel/errors.js'
import { type Operation, operation } from '../../kernel/operation.js'
import { PAGE_QUERY, PageQuery } from '../../kernel/paging.js'
import { Id, Reference, Strict } from '../../kernel/shapes.js'
import { quote } from '../../kernel/wording.js'
import { CONTENT_ANALYSIS_FLOW } from '../../workflows/examples.js'
import { StepId } from '../../workflows/step-schemas.js'
import type { ExecutionReader } from '../reader.js'
import { Attempt } from '../attempt-schema.js'
import { WorkflowMetrics } from '../metrics-schema.js'
import { ExecutionEvent, ExecutionSummary } from '../schema.js'
import { criteriaOf } from '../search/criteria.js'
import { FILTERS, Filters } from '../search/schema.js'
import {
  byExecution,
  EXAMPLE_ID,
  ExecutionId,
  NOT_FOUND,
  READING,
  RETURNING_EXECUTION,
  workflowInPath,
} from './shared.js'

const workflowId = CONTENT_ANALYSIS_FLOW.id
const BY_WORKFLOW = {
  tag: 'Workflows',
  params: Strict({ workflowId: Id }),
  workflowsOf: workflowInPath,
  errors: NOT_FOUND,
  example: { params: { workflowId } },
}

const LISTING = { ...READING, replies: 'page' as const, output: ExecutionSummary }
const Result = Strict({ result: Type.Unknown(), templateResponse: Type.Optional(Type.Unknown()) })

export function readingOperations(reader: ExecutionReader): Operation[] {
  return [
    operation({
      ...READING,
      ...BY_WORKFLOW,
      name: 'get_workflow_execution',
      path: '/workflows/{workflowId}/executions/{executionId}',
      summary: 'Read an execution of a workflow',
      params: Strict({ workflowId: Reference('The workflow.'), executionId: ExecutionId }),
      ...RETURNING_EXECUTION,
      example: { params: { workflowId, ...EXAMPLE_ID } },
      workflowsOf: reader.workflowsOf,
      async handle({ params, query }, call) {
        const data = await reader.get(params.executionId, call)
        if (data.workflowId !== parseReference(params.workflowId).id) {
          throw new ServiceError(
            'NOT_FOUND',
            `The workflow ${quote(params.workflowId)} has no execution ${quote(params.executionId)}.`,
          )
        }
        return {
          data: query.wait && data.status === 'running' ? await reader.get(params.executionId, call, query.wait) : data,
        }
      },
    }),
    operation({
      ...LISTING,
      ...BY_WORKFLOW,
      name: 'list_workflow_executions',
      path: '/workflows/{workflowId}/executions',
      summary: "List a workflow's executions, newest first",
      query: Strict({ ...FILTERS, ...PAGE_QUERY }),
      async handle({ params, query }, call) {
        const listed = await reader.list(criteriaOf({ ...query, ...params }, call.actor), query, call)
        // `metrics` refuses an id that no workflow ever had, so that a misspelt one is a 404.
        if (listed.page.pagination.total === 0) await reader.metrics(params.workflowId)
        return listed
      },
    }),
    operation({
      ...READING,
      ...BY_WORKFLOW,
      name: 'get_workflow_metrics',
      path: '/workflows/{workflowId}/metrics',
      summary: "See a workflow's success rate, durations and usage",
      output: WorkflowMetrics,
      handle: async ({ params }) => ({ data: await reader.metrics(params.workflowId) }),
    }),
    operation({
      ...LISTING,
      name: 'list_executions',
      path: '/executions',
      tag: 'Executions',
      summary: 'List or search root executions, newest first',
      errors: [],
      query: Strict({ ...Filters.properties, ...PAGE_QUERY }),
      example: {},
      workflowsOf: () => [],
      handle: async ({ query }, call) => reader.list(criteriaOf(query, call.actor), query, call),
    }),
    operation({
      ...READING,
      ...byExecution(reader),
      name: 'get_execution',
      path: '/executions/{executionId}',
      summary: 'Read an execution, with its results and open tasks',
      ...RETURNING_EXECUTION,
      handle: async ({ params, query }, call) => ({ data: await reader.get(params.executionId, call, query.wait) }),
    }),
    operation({
      ...READING,
      ...byExecution(reader),
      name: 'list_attempts',
      path: '/executions/{executionId}/attempts',
      summary: "List each attempt's messages, answer and verdicts, oldest first",
      query: Strict({
        path: Type.Optional(Type.String({ description: 'Only those of this step, or of this item, as `each/3`.' })),
        ...PAGE_QUERY,
      }),
      replies: 'page',
      output: Attempt,
      handle: async ({ params, query }) => ({ page: await reader.attempts(params.executionId, query) }),
    }),
    operation({
      ...READING,
      ...byExecution(reader),
      name: 'list_events',
      path: '/executions/{executionId}/events',
      summary: "List an execution's events, or follow them live",
      description: 'With `Accept: text/event-stream` the reply is a stream, which ends after the final event.',
      query: PageQuery,
      headers: Strict({
        'last-event-id': Type.Optional(Type.Integer({ minimum: 0, description: 'Resume a stream after this event.' })),
      }),
      replies: 'page or stream',
      output: ExecutionEvent,
      async handle({ params: { executionId }, query, headers }, call) {
        if (!call.wantsStream) return { page: await reader.events(executionId, query) }
        return { stream: await reader.stream(executionId, headers['last-event-id'] ?? 0, call.signal) }
      },
    }),
    operation({
      ...READING,
      ...byExecution(reader),
      name: 'get_final_result',
      path: '/executions/{executionId}/result',
      summary: 'Read the final result alone, whatever its size',
      output: Result,
      handle: async ({ params }) => ({ data: await reader.result(params.executionId) }),
    }),
    operation({
      ...READING,
      ...byExecution(reader),
      name: 'get_step_result',
      path: '/executions/{executionId}/steps/{stepId}/result',
      summary: "Read one step's result alone, whatever its size",
      params: Strict({ executionId: ExecutionId, stepId: StepId }),
      output: Result,
      example: { params: { ...EXAMPLE_ID, stepId: 'extract-content' } },
      handle: async ({ params }) => ({ data: await reader.result(params.executionId, params.stepId) }),
    }),
  ]
}
