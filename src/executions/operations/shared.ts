import Type from 'typebox'
import type { ErrorCode } from '../../kernel/errors.js'
import { Strict } from '../../kernel/shapes.js'

export const WaitQuery = Strict({
  wait: Type.Optional(
    Type.Integer({
      minimum: 0,
      description: 'Hold the reply for up to this many milliseconds (55000 at most), while the status is `running`.',
    }),
  ),
})

export const ExecutionId = Type.String({ description: 'From an earlier call.' })
export const EXAMPLE_ID = { executionId: 'the-executionId-of-an-earlier-call' }

export const BY_EXECUTION = {
  tag: 'Executions',
  params: Strict({ executionId: ExecutionId }),
  errors: ['NOT_FOUND'] as ErrorCode[],
  example: { params: EXAMPLE_ID },
}
