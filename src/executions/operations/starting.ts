import Type, { type Static } from 'typebox'
import type { Catalog } from '../../definitions/catalog.js'
import { parseReference } from '../../definitions/references.js'
import { type Call, type Operation, operation, type Reply } from '../../kernel/operation.js'
import { RUNTIME_HEADER, runtimeOf } from '../../kernel/runtime.js'
import { OpenObject, Reference, Strict } from '../../kernel/shapes.js'
import { SAMPLE_INPUTS, SUMMARY_PROMPT } from '../../prompts/examples.js'
import { BY_PROMPT } from '../../prompts/operations.js'
import { ExecutionMode } from '../../prompts/schema.js'
import type { PromptService } from '../../prompts/service.js'
import { CONTENT_ANALYSIS_FLOW, SAMPLE_EXECUTION } from '../../workflows/examples.js'
import { StepId } from '../../workflows/step-schemas.js'
import type { Started } from '../driver.js'
import type { ForkRequest } from '../forking.js'
import type { ExecutionReader } from '../reader.js'
import { ForkPlan } from '../reading/fork-plan.js'
import { EXECUTE_REQUEST, ExecuteRequest, type ExecutionSummary } from '../schema.js'
import type { ExecutionService, Origin } from '../service.js'
import {
  byExecution,
  EXAMPLE_ID,
  idempotencyHeader,
  restrictOverrides,
  RETURNING_EXECUTION,
  workflowInPath,
} from './shared.js'

const StartHeaders = Strict({
  ...idempotencyHeader('A repeat with the same key gives the first execution.'),
  ...RUNTIME_HEADER,
})

const PromptRequest = Strict({ ...EXECUTE_REQUEST, executionMode: Type.Optional(ExecutionMode) })

const FORK_CHOICES = {
  fromStep: Type.Optional(StepId),
  useLatest: Type.Optional(Type.Boolean({ description: 'Take the live revisions, and rerun what they change.' })),
}

const STARTING = {
  method: 'POST' as const,
  role: 'runner' as const,
  ...RETURNING_EXECUTION,
  mayDestroy: true,
  headers: StartHeaders,
  statuses: { 202: 'It is on disk, and has not ended yet.', 200: 'It has already ended.' },
}

function originOf(
  target: string,
  headers: Static<typeof StartHeaders>,
  body: ExecuteRequest | object,
  call: Call,
): Origin {
  const { actor, audit, traceparent } = call
  const key = headers['idempotency-key']
  const runtime = runtimeOf('executionOptions' in body ? body.executionOptions?.runtime : undefined, headers, call)
  return { actor, audit, traceparent, runtime, idempotency: key === undefined ? undefined : { key, target, body } }
}

export function startingOperations(
  executions: ExecutionService,
  reader: ExecutionReader,
  prompts: PromptService,
  catalog: Catalog,
): Operation[] {
  async function replyWith(started: Started, call: Call, waitMs?: number): Promise<Reply<ExecutionSummary>> {
    const data = await reader.getStarted(started, call, waitMs)
    return { data, status: data.endTime ? 200 : 202, warnings: started.warnings }
  }

  return [
    operation({
      ...STARTING,
      name: 'execute_workflow',
      path: '/workflows/{workflowId}/execute',
      tag: 'Workflows',
      summary: 'Execute a workflow',
      description:
        'With no model configured the status becomes `waiting`, and each prompt is a task for you to answer.',
      params: Strict({ workflowId: Reference('The workflow.') }),
      body: ExecuteRequest,
      errors: ['NOT_FOUND', 'CONFLICT', 'PROCESSING_FAILED'],
      example: { params: { workflowId: CONTENT_ANALYSIS_FLOW.id }, body: SAMPLE_EXECUTION },
      workflowsOf: workflowInPath,
      ...restrictOverrides(
        ({ params, body }: { params: { workflowId: string }; body: ExecuteRequest }) =>
          executions.overrideInStart(() => ({ workflow: params.workflowId, inputs: {} }), body.executionOptions),
        ({ params }) => catalog.privilegeToUse({ kind: 'workflow', reference: params.workflowId }),
      ),
      async handle({ params: { workflowId }, query, headers, body }, call) {
        const origin = originOf(`workflow ${parseReference(workflowId).id}`, headers, body, call)
        return replyWith(
          await executions.execute(() => ({ workflow: workflowId, inputs: body.inputs ?? {} }), body, origin),
          call,
          query.wait,
        )
      },
    }),
    operation({
      ...STARTING,
      ...BY_PROMPT,
      name: 'execute_prompt',
      path: '/prompts/{promptId}/execute',
      summary: 'Execute a prompt: as one step, as its chain, or as its workflow',
      body: PromptRequest,
      errors: ['NOT_FOUND', 'CONFLICT', 'PROCESSING_FAILED'],
      example: { params: { promptId: SUMMARY_PROMPT.id }, body: { inputs: SAMPLE_INPUTS } },
      ...restrictOverrides(
        ({ params, body }: { params: { promptId: string }; body: Static<typeof PromptRequest> }) =>
          executions.overrideInStart(
            (choose) => prompts.toRunnable(params.promptId, body.inputs ?? {}, body.executionMode, choose),
            body.executionOptions,
          ),
        ({ params }) => catalog.privilegeToUse({ kind: 'prompt', reference: params.promptId }),
      ),
      async handle({ params: { promptId }, query, headers, body }, call) {
        const origin = originOf(`prompt ${parseReference(promptId).id}`, headers, body, call)
        const started = await executions.execute(
          (choose) => prompts.toRunnable(promptId, body.inputs ?? {}, body.executionMode, choose),
          body,
          origin,
        )
        return replyWith(started, call, query.wait)
      },
    }),
    operation({
      ...STARTING,
      ...byExecution(reader),
      name: 'fork_execution',
      path: '/executions/{executionId}/fork',
      summary: 'Start anew from an ended execution, keeping what it completed',
      body: Strict({
        ...FORK_CHOICES,
        results: Type.Optional(OpenObject('By step id: a result to complete it with, unjudged. Takes an editor.')),
      }),
      errors: ['NOT_FOUND', 'INVALID_OPERATION', 'CONFLICT', 'PROCESSING_FAILED'],
      example: { params: EXAMPLE_ID, body: {} },
      ...restrictOverrides(
        ({ params, body }: { params: { executionId: string }; body: ForkRequest }) =>
          executions.overrideInFork(params.executionId, body),
        ({ params, body }) => reader.privilegeToRerun(params.executionId, body.useLatest),
      ),
      async handle({ params: { executionId }, query, headers, body }, call) {
        return replyWith(
          await executions.fork(executionId, body, originOf(`fork ${executionId}`, headers, body, call)),
          call,
          query.wait,
        )
      },
    }),
    operation({
      ...byExecution(reader),
      name: 'plan_fork',
      method: 'POST',
      path: '/executions/{executionId}/fork/plan',
      role: 'runner',
      isReadOnly: true,
      summary: 'Tell what a fork would copy and what it would run, and start nothing',
      body: Strict({
        ...FORK_CHOICES,
        changed: Type.Optional(Type.Array(Type.String(), { description: 'The steps that `results` would name.' })),
      }),
      output: ForkPlan,
      errors: ['NOT_FOUND', 'INVALID_OPERATION', 'PROCESSING_FAILED'],
      example: { params: EXAMPLE_ID, body: {} },
      handle: ({ params: { executionId }, body }, { actor }) => executions.planFork(executionId, body, actor),
    }),
  ]
}
