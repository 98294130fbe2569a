import Type from 'typebox'
import type { ErrorCode } from '../../kernel/errors.js'
import { type Operation, operation } from '../../kernel/operation.js'
import { Strict } from '../../kernel/shapes.js'
import { Budget } from '../../workflows/schema.js'
import { rootIdOf } from '../core/ids.js'
import type { ExecutionReader } from '../reader.js'
import type { ExecutionService } from '../service.js'
import {
  byExecution,
  EXAMPLE_ID,
  ExecutionId,
  idempotencyHeader,
  restrictOverrides,
  RETURNING_EXECUTION,
} from './shared.js'

interface Resuming {
  params: { executionId: string }
  body: { budget?: Budget }
}

const errors: ErrorCode[] = ['NOT_FOUND', 'INVALID_OPERATION']

export function steeringOperations(executions: ExecutionService, reader: ExecutionReader): Operation[] {
  const steering = {
    ...byExecution(reader),
    method: 'POST' as const,
    role: 'runner' as const,
    ...RETURNING_EXECUTION,
    mayDestroy: true,
    errors,
  }

  return [
    operation({
      ...steering,
      name: 'pause_execution',
      path: '/executions/{executionId}/pause',
      summary: 'Pause an execution: steps in flight finish, and none starts',
      isUrgent: true,
      mayDestroy: false,
      async handle({ params: { executionId }, query }, call) {
        await executions.steer(executionId, { type: 'pause' })
        return { data: await reader.get(executionId, call, query.wait) }
      },
    }),
    operation({
      ...steering,
      name: 'resume_execution',
      path: '/executions/{executionId}/resume',
      summary: 'Resume an execution, with a new budget if you like',
      body: Strict({ budget: Type.Optional(Budget) }),
      example: { params: EXAMPLE_ID, body: {} },
      ...restrictOverrides(({ params, body }: Resuming) =>
        executions.overrideInResume(params.executionId, body.budget),
      ),
      async handle({ params: { executionId }, query, body }, call) {
        await executions.steer(executionId, { type: 'resume', budget: body.budget })
        return { data: await reader.get(executionId, call, query.wait) }
      },
    }),
    operation({
      ...steering,
      name: 'send_signal',
      path: '/executions/{executionId}/signals/{name}',
      summary: 'Send a signal, whose body becomes the result of a `signal` step',
      description: 'A signal that comes early is kept. Each goes to one step.',
      params: Strict({ executionId: ExecutionId, name: Type.String({ minLength: 1, maxLength: 256 }) }),
      headers: Strict(idempotencyHeader('A signal that is sent again with the same key arrives once.')),
      body: Type.Unknown({ description: 'Any JSON.' }),
      errors: [...errors, 'CONFLICT'],
      example: { params: { ...EXAMPLE_ID, name: 'paid' }, body: { amount: 90 } },
      async handle({ params: { executionId, name }, query, headers, body }, call) {
        const key = headers['idempotency-key']
        const idempotency = key === undefined ? undefined : { key, target: `signal ${executionId} ${name}`, body }
        await executions.signal(executionId, name, body, { actor: call.actor, idempotency })
        return { data: await reader.get(rootIdOf(executionId), call, query.wait) }
      },
    }),
    operation({
      ...steering,
      name: 'cancel_execution',
      path: '/executions/{executionId}/cancel',
      summary: 'Cancel an execution, its children and their calls',
      body: Strict({
        undo: Type.Optional(
          Type.Boolean({ description: 'When false, it ends at once, with no undo and no `finally`. Takes an editor.' }),
        ),
      }),
      example: { params: EXAMPLE_ID, body: {} },
      isUrgent: true,
      ...restrictOverrides(({ body }: { body: { undo?: boolean } }) =>
        Promise.resolve(body.undo === false ? 'cancel without undoing' : undefined),
      ),
      async handle({ params: { executionId }, query, body }, call) {
        await executions.steer(executionId, { type: 'cancel', undo: body.undo })
        return { data: await reader.get(executionId, call, query.wait) }
      },
    }),
    operation({
      ...byExecution(reader),
      name: 'delete_execution',
      method: 'DELETE',
      path: '/executions/{executionId}',
      summary: 'Erase an ended execution, and all that it stored',
      role: 'editor',
      output: Strict({ executionId: Type.String() }),
      errors,
      async handle({ params }) {
        await executions.erase(params.executionId)
        return { data: params }
      },
    }),
  ]
}
