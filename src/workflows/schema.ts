import Type, { type Static } from 'typebox'
import { IDENTITY } from '../definitions/kind.js'
import { prompt } from '../executions/steps/list.js'
import { RETRYABLE_KINDS } from '../kernel/faults.js'
import { Choice, Duration, Form, OpenObject, Reference, Runtime, Strict } from '../kernel/shapes.js'
import { Trigger } from '../triggers/schema.js'
import { Step } from './step-schemas.js'

export const Budget = Strict({
  maxTokens: Type.Optional(Type.Integer({ minimum: 0 })),
  maxCost: Type.Optional(Type.Number({ minimum: 0, description: "In the currency of the models' prices." })),
  onExceeded: Type.Optional(Choice(['pause', 'fail'], { description: '`pause` by default.' })),
})
export type Budget = Static<typeof Budget>

const RetryPolicy = Strict({
  maxRetries: Type.Optional(Type.Integer({ minimum: 0, maximum: 1000, description: '2 by default.' })),
  retryDelay: Type.Optional(Duration('Before the first retry; 1000 by default.')),
  backoffStrategy: Type.Optional(Choice(['exponential', 'linear', 'fixed'])),
  retryableErrors: Type.Optional(Type.Array(Choice(RETRYABLE_KINDS))),
})
export type RetryPolicy = Static<typeof RetryPolicy>

export const WorkflowTool = Strict(
  {
    name: Form('^[A-Za-z0-9_-]{1,64}$', '1 to 64 of A-Z, a-z, 0-9, "_" and "-"'),
    description: Type.Optional(Type.String()),
  },
  { description: 'Offers the workflow to MCP clients as a tool of its own.' },
)

const Concurrency = Strict(
  {
    key: Type.Optional(Type.String({ description: 'A template over the inputs.' })),
    limit: Type.Integer({ minimum: 1, maximum: 100_000 }),
  },
  { description: 'How many executions with one key may be under way. The others are queued.' },
)
export type Concurrency = Static<typeof Concurrency>

export const WorkflowDefinition = Strict({
  ...IDENTITY,
  steps: Type.Array(Step, { minItems: 1 }),
  finally: Type.Optional(
    Type.Array(Step, { description: 'Steps that run in order after any ending. They also see `outcome`.' }),
  ),
  retryPolicy: Type.Optional(RetryPolicy),
  inputSchema: Type.Optional(OpenObject('A JSON Schema for the inputs. Its defaults are filled in.')),
  defaults: Type.Optional(prompt.config()),
  result: Type.Optional(Type.Unknown({ description: 'A value template for `finalResult`.' })),
  responseSchema: Type.Optional(Reference('The response schema that `finalResult` must fit.')),
  tool: Type.Optional(WorkflowTool),
  budget: Type.Optional(Budget),
  concurrency: Type.Optional(Concurrency),
  triggers: Type.Optional(Type.Array(Trigger, { maxItems: 100 })),
  metadata: Type.Optional(
    Type.Object(
      {
        runtime: Type.Optional(Type.Array(Runtime, { minItems: 1, description: 'The runtimes that may execute it.' })),
      },
      { description: 'Your own data.', additionalProperties: true },
    ),
  ),
})
export type WorkflowDefinition = Static<typeof WorkflowDefinition> & { metadata?: Record<string, unknown> }

export const ExecutionPlan = Strict({
  topologicalOrder: Type.Array(Type.String()),
  parallelGroups: Type.Array(Type.Array(Type.String())),
  estimatedDuration: Type.Integer({ description: 'The longest path, by the timeouts that steps state.' }),
})
export type ExecutionPlan = Static<typeof ExecutionPlan>
