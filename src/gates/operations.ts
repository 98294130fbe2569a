import Type from 'typebox'
import { schemaOf, verbatimPaths } from '../definitions/kind.js'
import type { ErrorCode } from '../kernel/errors.js'
import { type Operation, operation } from '../kernel/operation.js'
import { PageQuery } from '../kernel/paging.js'
import { Id, Reference, Strict } from '../kernel/shapes.js'
import { SCHEMA_FILES } from '../templates/kind.js'
import type { ResponseSchema } from '../templates/schema.js'
import { CONTENT_QUALITY_GATE, PASSING_CONTEXT } from './examples.js'
import { GATE_FILES } from './kind.js'
import { calleesOf } from './link.js'
import { GateMetrics } from './metrics.js'
import { Evaluation, EvaluationContext, type GateDefinition, PastEvaluation } from './schema.js'
import type { GateService } from './service.js'

const params = { gateId: CONTENT_QUALITY_GATE.id }

const JUDGING = {
  method: 'POST' as const,
  tag: 'Gates',
  role: 'runner' as const,
  params: Strict({ gateId: Reference('The gate.') }),
  body: Strict({ context: EvaluationContext }),
  errors: ['NOT_FOUND', 'PROCESSING_FAILED', 'EXTERNAL_SERVICE_ERROR', 'TIMEOUT'] satisfies ErrorCode[],
  example: { params, body: { context: PASSING_CONTEXT } },
}

const READING = {
  method: 'GET' as const,
  tag: 'Gates',
  role: 'viewer' as const,
  params: Strict({ gateId: Id }),
  errors: ['NOT_FOUND'] satisfies ErrorCode[],
  example: { params },
}

export function gateOperations(gates: GateService): Operation[] {
  const judging = {
    ...JUDGING,
    needsRole: (input: { params: { gateId: string } }) => gates.privilegeToJudge(input.params.gateId),
  }
  return [
    operation({
      ...judging,
      name: 'evaluate_gate',
      path: '/gates/{gateId}/evaluate',
      summary: 'Judge content with a gate',
      description: 'Content that fails the gate is still a 200: read `passed`, and `hints` for what to change.',
      output: Evaluation,
      handle: async (input, call) => ({ data: await gates.evaluate(input.params.gateId, input.body.context, call) }),
    }),
    operation({
      ...judging,
      name: 'get_gate_hints',
      path: '/gates/{gateId}/hints',
      summary: 'Get the hints for content, recording nothing',
      isReadOnly: true,
      output: Strict({ hints: Type.Array(Type.String()) }),
      async handle(input, call) {
        const { hints } = await gates.judge(input.params.gateId, input.body.context, call)
        return { data: { hints } }
      },
    }),
    operation({
      name: 'try_gate',
      method: 'POST',
      path: '/gates/try',
      tag: 'Gates',
      summary: 'Judge content with a gate that is not stored, recording nothing',
      role: 'editor',
      isReadOnly: true,
      mayChange: ({ body }) => calleesOf(body.definition).length > 0,
      needsTrust: ({ body }) =>
        calleesOf(body.definition).length > 0 ? 'try a gate with an `http` or `tool` requirement' : undefined,
      body: Strict({
        definition: Type.Unsafe<GateDefinition>(schemaOf(GATE_FILES)),
        schemas: Type.Optional(
          Type.Array(Type.Unsafe<ResponseSchema>(schemaOf(SCHEMA_FILES)), {
            description: 'Response schemas that it names, if those are not stored either.',
          }),
        ),
        context: EvaluationContext,
      }),
      verbatim: [...verbatimPaths(GATE_FILES, ['definition']), ...verbatimPaths(SCHEMA_FILES, ['schemas', '*'])],
      output: Evaluation,
      errors: ['PROCESSING_FAILED', 'EXTERNAL_SERVICE_ERROR', 'TIMEOUT'],
      example: { body: { definition: CONTENT_QUALITY_GATE, context: PASSING_CONTEXT } },
      handle: async ({ body }, call) => ({
        data: await gates.judgeWith(body.definition, body.schemas ?? [], body.context, call),
      }),
    }),
    operation({
      ...READING,
      name: 'list_gate_evaluations',
      path: '/gates/{gateId}/evaluations',
      summary: "List a gate's past verdicts, newest first",
      query: PageQuery,
      replies: 'page',
      output: PastEvaluation,
      handle: async (input) => ({ page: await gates.history(input.params.gateId, input.query) }),
    }),
    operation({
      ...READING,
      name: 'get_gate_metrics',
      path: '/gates/{gateId}/metrics',
      summary: 'See how often a gate and each of its requirements pass',
      output: GateMetrics,
      handle: async (input) => ({ data: await gates.metrics(input.params.gateId) }),
    }),
  ]
}
