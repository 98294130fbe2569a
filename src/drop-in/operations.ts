import Type, { type Static } from 'typebox'
import { parseReference } from '../definitions/references.js'
import type { ErrorCode } from '../kernel/errors.js'
import { type BareReply, type Call, type Operation, operation } from '../kernel/operation.js'
import { RUNTIME_HEADER, runtimeOf } from '../kernel/runtime.js'
import { Strict } from '../kernel/shapes.js'
import { ChatError, Completion, CompletionRequest, ModelList } from './schema.js'
import type { DropInCall, DropIn } from './service.js'

const ByGate = Strict({ gateId: Type.String({ description: 'The gate, as `id` or `id@revision`.' }) })
const EXAMPLE_GATE = { gateId: 'no-leaked-secrets' }
const EXAMPLE_MESSAGES = [{ role: 'user', content: 'Say hello.' }]

const Headers = Strict({
  'idempotency-key': Type.Optional(
    Type.String({
      minLength: 1,
      maxLength: 255,
      description: "The execution goes on if the caller hangs up, and a repeat gets that execution's answer.",
    }),
  ),
  ...RUNTIME_HEADER,
})

const IN_OPENAI_FORMAT = {
  tag: 'Drop-in',
  role: 'runner' as const,
  replies: { mediaType: 'application/json' },
  bareError: ChatError,
}

const LISTING = { ...IN_OPENAI_FORMAT, method: 'GET' as const, output: ModelList }

const COMPLETING = {
  ...IN_OPENAI_FORMAT,
  method: 'POST' as const,
  description: 'The header `x-stepgate-execution` names the execution. Hanging up cancels it.',
  headers: Headers,
  body: CompletionRequest,
  output: Completion,
  mayDestroy: true,
  callsOutside: true,
  errors: ['NOT_FOUND', 'CONFLICT', 'PROCESSING_FAILED', 'EXTERNAL_SERVICE_ERROR', 'TIMEOUT'] satisfies ErrorCode[],
}

function dropInCallOf(request: CompletionRequest, headers: Static<typeof Headers>, call: Call): DropInCall {
  return { request, call, runtime: runtimeOf(undefined, headers, call), idempotencyKey: headers['idempotency-key'] }
}

const listed = (json: ModelList): { bare: Promise<BareReply> } => ({ bare: Promise.resolve({ status: 200, json }) })

export function dropInOperations(dropIn: DropIn): Operation[] {
  return [
    operation({
      ...COMPLETING,
      name: 'complete_chat_through_gate',
      path: '/gates/{gateId}/v1/chat/completions',
      summary: 'Ask a model, and have the gate judge and repair its answer',
      params: ByGate,
      example: { params: EXAMPLE_GATE, body: { model: 'gpt-5-mini', messages: EXAMPLE_MESSAGES } },
      needsRole: ({ params, body }) => dropIn.privilegeToAsk(body) ?? dropIn.privilegeToUse('gate', params.gateId),
      handle: async ({ params, headers, body }, call) =>
        dropIn.askThroughGate(params.gateId, dropInCallOf(body, headers, call)),
    }),
    operation({
      ...LISTING,
      name: 'list_gate_models',
      path: '/gates/{gateId}/v1/models',
      summary: 'List the configured models that the caller may name',
      params: ByGate,
      errors: ['NOT_FOUND'],
      example: { params: EXAMPLE_GATE },
      handle: async ({ params }, { actor }) => listed(await dropIn.modelsBehind(params.gateId, actor)),
    }),
    operation({
      ...COMPLETING,
      name: 'complete_chat_with_workflow',
      path: '/v1/chat/completions',
      summary: 'Execute the workflow that `model` names, and answer with its final result',
      example: { body: { model: 'summarize-document', messages: EXAMPLE_MESSAGES } },
      workflowsOf: ({ body }) => [parseReference(body.model).id],
      needsRole: ({ body }) => dropIn.privilegeToUse('workflow', body.model),
      handle: async ({ headers, body }, call) => dropIn.askWorkflow(dropInCallOf(body, headers, call)),
    }),
    operation({
      ...LISTING,
      name: 'list_workflow_models',
      path: '/v1/models',
      summary: 'List the workflows, as models',
      errors: [],
      example: {},
      workflowsOf: () => [],
      handle: async (_input, { actor }) => listed(await dropIn.workflows(actor)),
    }),
  ]
}
