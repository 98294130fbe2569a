import Type from 'typebox'
import { parseReference } from '../../definitions/references.js'
import type { ErrorCode } from '../../kernel/errors.js'
import type { Privilege } from '../../kernel/operation.js'
import { Strict } from '../../kernel/shapes.js'
import type { ExecutionReader } from '../reader.js'
import { Execution, ExecutionSummary } from '../schema.js'

const WaitQuery = Strict({
  wait: Type.Optional(
    Type.Integer({
      minimum: 0,
      description: 'Hold the reply for up to this many milliseconds (55000 at most), while the status is `running`.',
    }),
  ),
})

/** What the operations that return an execution share. */
export const RETURNING_EXECUTION = { query: WaitQuery, output: Execution, minimalOutput: ExecutionSummary }

export function idempotencyHeader(description: string): { 'idempotency-key': Type.TOptional<Type.TString> } {
  return { 'idempotency-key': Type.Optional(Type.String({ minLength: 1, maxLength: 255, description })) }
}

export const ExecutionId = Type.String({ description: 'From an earlier call.' })
export const EXAMPLE_ID = { executionId: 'the-executionId-of-an-earlier-call' }

export const NOT_FOUND: ErrorCode[] = ['NOT_FOUND']

export const READING = { method: 'GET' as const, role: 'viewer' as const }

const BY_EXECUTION = {
  tag: 'Executions',
  params: Strict({ executionId: ExecutionId }),
  errors: NOT_FOUND,
  example: { params: EXAMPLE_ID },
}

/** What the operations under `/executions/{executionId}` share. */
export function byExecution({
  workflowsOf,
}: ExecutionReader): typeof BY_EXECUTION & Pick<ExecutionReader, 'workflowsOf'> {
  return { ...BY_EXECUTION, workflowsOf }
}

export function workflowInPath({ params }: { params: { workflowId: string } }): string[] {
  return [parseReference(params.workflowId).id]
}

/**
 * The access rules for an operation that can override a safeguard, which `find` names: that takes an editor, and over
 * MCP `mcp.trusted` too. `otherwise` gives the privilege that the input needs when it overrides nothing.
 */
export function restrictOverrides<Input>(
  find: (input: Input) => Promise<string | undefined>,
  otherwise?: (input: Input) => Promise<Privilege | undefined>,
): {
  needsTrust: typeof find
  needsRole: (input: Input) => Promise<Privilege | undefined>
} {
  return {
    needsTrust: find,
    needsRole: (input) =>
      find(input).then((action) => (action === undefined ? otherwise?.(input) : { role: 'editor', action })),
  }
}
