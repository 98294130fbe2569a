import Type from 'typebox'
import { type Operation, operation } from '../../kernel/operation.js'
import { PAGE_QUERY, PageQuery } from '../../kernel/paging.js'
import { Id, Reference, Strict } from '../../kernel/shapes.js'
import { QUALITY_SUITE } from '../../suites/kind.js'
import { Expectations } from '../../suites/schema.js'
import { idempotencyHeader, NOT_FOUND, READING, RETURNING_EXECUTION } from '../operations/shared.js'
import type { ExecutionReader } from '../reader.js'
import type { AddCase } from './adding.js'
import { CaseReport, RunReport, RunRequest } from './schema.js'
import type { SuiteRunService } from './service.js'

/** `workflowsOfSuite` gives what a confined key must reach to use a stored suite. */
export function suiteRunOperations(
  runs: SuiteRunService,
  addCase: AddCase,
  reader: ExecutionReader,
  workflowsOfSuite: (reference: string) => Promise<string[]>,
): Operation[] {
  const bySuite = {
    tag: 'Suites',
    example: { params: { suiteId: QUALITY_SUITE.id } },
    workflowsOf: ({ params }: { params: { suiteId: string } }) => workflowsOfSuite(params.suiteId),
  }
  const byRun = {
    tag: 'Suites',
    params: Strict({ runId: Type.String({ description: 'From an earlier call.' }) }),
    errors: NOT_FOUND,
    example: { params: { runId: 'the-runId-of-an-earlier-call' } },
    workflowsOf: ({ params }: { params: { runId: string } }) =>
      reader.workflowsOf({ params: { executionId: params.runId } }),
  }
  const waiting = { query: RETURNING_EXECUTION.query, output: RunReport }
  return [
    operation({
      ...bySuite,
      name: 'add_suite_case',
      method: 'POST',
      path: '/suites/{suiteId}/cases',
      summary: 'Add an execution to a suite, as a case',
      description:
        'Its inputs, and what its calls, approvals and signals gave, are copied. Erasing it leaves the copy.',
      role: 'editor',
      params: Strict({ suiteId: Id }),
      body: Strict({ executionId: Type.String(), expect: Type.Optional(Expectations) }),
      output: Strict({ suiteId: Id, revision: Type.Integer(), caseId: Type.String() }),
      errors: ['NOT_FOUND', 'INVALID_OPERATION', 'PROCESSING_FAILED'],
      example: { ...bySuite.example, body: { executionId: 'the-executionId-of-an-earlier-call' } },
      workflowsOf: async ({ params, body }) => [
        ...(await workflowsOfSuite(params.suiteId)),
        ...(await reader.workflowsOf({ params: body })),
      ],
      isClosedToModels: true,
      handle: async ({ params, body }) => ({ data: await addCase(params.suiteId, body) }),
    }),
    operation({
      ...bySuite,
      ...waiting,
      name: 'run_suite',
      method: 'POST',
      path: '/suites/{suiteId}/run',
      summary: "Run a suite's cases, in one variant or several",
      role: 'editor',
      params: Strict({ suiteId: Reference('The suite.') }),
      headers: Strict(idempotencyHeader('A repeat with the same key gives the first run.')),
      body: RunRequest,
      mayDestroy: true,
      statuses: { 202: 'It is on disk, and has not ended yet.', 200: 'It has already ended.' },
      errors: ['NOT_FOUND', 'CONFLICT', 'PROCESSING_FAILED'],
      example: { ...bySuite.example, body: {} },
      isClosedToModels: true,
      async handle({ params: { suiteId }, query, headers, body }, call) {
        const { actor, audit, traceparent } = call
        const key = headers['idempotency-key']
        const idempotency = key === undefined ? undefined : { key, target: `suite ${suiteId}`, body }
        const runId = await runs.start(suiteId, body, { actor, audit, traceparent, idempotency })
        const data = await runs.get(runId, call, query.wait)
        return { data, status: data.endTime ? 200 : 202 }
      },
    }),
    operation({
      ...READING,
      ...bySuite,
      name: 'list_suite_runs',
      path: '/suites/{suiteId}/runs',
      summary: "List a suite's runs, newest first",
      params: Strict({ suiteId: Id }),
      query: PageQuery,
      replies: 'page',
      output: RunReport,
      errors: NOT_FOUND,
      handle: async ({ params, query }) => ({ page: await runs.listRuns(params.suiteId, query) }),
    }),
    operation({
      ...READING,
      ...byRun,
      ...waiting,
      name: 'get_suite_run',
      path: '/suite-runs/{runId}',
      summary: "Read what a suite's run has found",
      handle: async ({ params, query }, call) => ({ data: await runs.get(params.runId, call, query.wait) }),
    }),
    operation({
      ...READING,
      ...byRun,
      name: 'list_suite_run_cases',
      path: '/suite-runs/{runId}/cases',
      summary: 'List the cases of a run that have ended',
      query: Strict({
        passed: Type.Optional(Type.Boolean()),
        variant: Type.Optional(Type.String()),
        caseId: Type.Optional(Type.String()),
        ...PAGE_QUERY,
      }),
      replies: 'page',
      output: CaseReport,
      handle: async ({ params, query }) => ({ page: await runs.listCases(params.runId, query) }),
    }),
    operation({
      ...byRun,
      ...waiting,
      name: 'cancel_suite_run',
      method: 'POST',
      path: '/suite-runs/{runId}/cancel',
      summary: "Cancel a suite's run",
      role: 'editor',
      isUrgent: true,
      errors: ['NOT_FOUND', 'INVALID_OPERATION'],
      async handle({ params }, call) {
        await runs.cancel(params.runId)
        return { data: await runs.get(params.runId, call) }
      },
    }),
  ]
}
