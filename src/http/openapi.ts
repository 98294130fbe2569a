import { STATUS_CODES } from 'node:http'
import type { TObject, TSchema } from 'typebox'
import { API_VERSION } from '../client/envelopes.js'
import { type ErrorCode, ERRORS } from '../kernel/errors.js'
import { isObject, type JsonObject, mapValues } from '../kernel/json.js'
import type { Operation } from '../kernel/operation.js'
import { ErrorEnvelope, paginatedSchema, successSchema } from '../kernel/response-envelope.js'
import { namedComponents } from '../kernel/validation.js'
import { FORM_TYPE } from '../text/json-body.js'
import { MINIMAL } from './preferences.js'

const DESCRIPTION = `Runs multi-step LLM workflows, and lets nothing through until it has passed a quality gate.

Every example below but a hook's works as it stands, from the top down; paste in the ids that earlier calls return.
To see a gate turn an answer down, execute the workflow \`product-blurb\` with \`{}\`, and answer its task with \`POST /tasks/{taskId}/complete\`.`

const TAGS = {
  Workflows: 'Steps, and the order in which they run.',
  Tasks: 'What waits for a person, or for the caller to write an answer.',
  Gates: 'Requirements that content must meet.',
  Envelopes: 'Prompts in sections, adapted to a runtime.',
  'Response schemas': 'The fields of a structured answer, and template responses made from them.',
  Prompts: 'Templates with arguments, for steps or on their own.',
  Suites: 'Cases that test a workflow, a prompt or a gate, and their runs.',
  Releases: 'Which revision of a definition is live.',
  Definitions: 'Several definitions at once, of any kinds.',
  Triggers: 'What starts a workflow by itself. To pause one, first store a workflow with `triggers`.',
  Executions: 'Runs of workflows: reading and steering them.',
  Hooks: 'Signed requests from other services, which start workflows. These need a hook to be configured.',
  'Drop-in':
    "A gate or a workflow behind OpenAI's Chat Completions API, in OpenAI's shapes. A gate needs a model to be configured.",
  'Models and tools': 'A model or an MCP server, directly. These need one to be configured.',
  Access: 'API keys and the audit log.',
  Service: 'How the service is doing, and its backups.',
}

const BEARER = {
  type: 'http',
  scheme: 'bearer',
  description: 'An API key or a JWT. Needed only where `auth` is configured.',
}

const PREFER = {
  name: 'prefer',
  in: 'header',
  required: false,
  description: `With \`${MINIMAL}\`, the reply's data is an \`ExecutionSummary\` (#/components/schemas/ExecutionSummary) in place of the \`Execution\`. Other preferences are ignored.`,
  schema: { type: 'string' },
}

const PREFERENCE_APPLIED = {
  'preference-applied': { description: 'Sent when the data is an `ExecutionSummary`.', schema: { const: MINIMAL } },
}

const EVENT_STREAM = { 'text/event-stream': { schema: { type: 'string' } } }

const ANY_REQUEST: ErrorCode[] = ['VALIDATION_FAILED', 'FORBIDDEN', 'INTERNAL_SERVER_ERROR', 'UNAVAILABLE']
const ANY_GUARDED: ErrorCode[] = ['UNAUTHORIZED', 'INVALID_API_KEY', 'INSUFFICIENT_PERMISSIONS', 'RATE_LIMIT_EXCEEDED']
const ANY_CHANGE: ErrorCode[] = ['INVALID_FORMAT', 'INVALID_INPUT', 'DATABASE_ERROR']

/** Our references are bare names, and Ajv's `discriminator` is not OpenAPI's, which needs named variants. */
function publish(schema: unknown): unknown {
  if (Array.isArray(schema)) return schema.map(publish)
  if (!isObject(schema)) return schema
  if (typeof schema.$ref === 'string') return { $ref: `#/components/schemas/${schema.$ref}` }
  const kept = Object.entries(schema).filter(
    ([key, value]) => key !== 'discriminator' && key !== 'x-form' && value !== '',
  )
  return mapValues(Object.fromEntries(kept), publish)
}

/** Later releases add fields to replies, and a client that was generated from this document must not refuse them. */
function publishOpen(schema: unknown): unknown {
  const opened = (key: string, value: unknown): unknown =>
    key === 'additionalProperties' && value === false ? undefined : value
  return JSON.parse(JSON.stringify(publish(schema), opened))
}

/** The names of the components that `schema` reaches, added to `names`. */
function componentsIn(schema: unknown, names: Set<string>): Set<string> {
  for (const [, name = ''] of JSON.stringify(schema).matchAll(/"\$ref":"(\w+)"/g))
    if (!names.has(name)) componentsIn(namedComponents().get(name), names.add(name))
  return names
}

function parametersOf(place: string, part: TObject | undefined, examples: Record<string, string> = {}): JsonObject[] {
  return Object.entries(part?.properties ?? {}).map(([name, property]) => {
    const { description, ...schema } = publish(property) as JsonObject
    return {
      name,
      in: place,
      required: part?.required?.includes(name) ?? false,
      description,
      schema,
      example: examples[name],
    }
  })
}

function contentOf({ replies, output, bareError, body }: Operation): JsonObject {
  const json = (schema: TSchema): JsonObject => ({ 'application/json': { schema: publishOpen(schema) } })
  if (bareError) return { ...json(output), ...(body && EVENT_STREAM) }
  if (typeof replies === 'object') return { [replies.mediaType]: { schema: publish(output) } }
  const stream = replies?.endsWith('stream') && EVENT_STREAM
  return { ...json(replies?.startsWith('page') ? paginatedSchema(output) : successSchema(output)), ...stream }
}

function responsesOf(operation: Operation): JsonObject {
  const { statuses = { 200: 'Success.' }, errors, method, role } = operation
  const common = [...ANY_REQUEST, ...(role === 'anyone' ? [] : ANY_GUARDED), ...(method === 'GET' ? [] : ANY_CHANGE)]
  const codesByStatus: Record<number, ErrorCode[]> = {}
  for (const code of new Set([...errors, ...common])) {
    for (const status of ERRORS[code].statuses) (codesByStatus[status] ??= []).push(code)
  }
  const headers = operation.minimalOutput && PREFERENCE_APPLIED
  const errorContent = { 'application/json': { schema: publish(operation.bareError ?? { $ref: 'ErrorEnvelope' }) } }
  return {
    ...mapValues(statuses, (description) => ({ description, headers, content: contentOf(operation) })),
    ...mapValues(codesByStatus, (codes, status) => ({
      description: operation.bareError ? STATUS_CODES[status] : codes.join(', '),
      content: errorContent,
    })),
  }
}

function describe(operation: Operation): JsonObject {
  const { name: operationId, tag, summary, description, params, query, headers, body, example } = operation
  const schema = publish(body)
  const required = ((body as TObject | undefined)?.required?.length ?? 0) > 0
  return {
    operationId,
    tags: [tag],
    summary,
    description,
    ...(operation.role === 'anyone' ? { security: [] } : { 'x-roles': [operation.role].flat() }),
    parameters: [
      ...parametersOf('path', params, example.params),
      ...parametersOf('query', query),
      ...parametersOf('header', headers),
      ...(operation.minimalOutput ? [PREFER] : []),
    ],
    requestBody: body && {
      required,
      content: {
        'application/json': { schema, example: example.body },
        [operation.verify ? FORM_TYPE : 'application/yaml']: { schema, example: example.body },
      },
    },
    responses: responsesOf(operation),
  }
}

export function buildOpenApi(operations: Operation[], publicUrl = '/'): JsonObject {
  const paths: Record<string, JsonObject> = {}
  for (const operation of operations)
    (paths[operation.path] ??= {})[operation.method.toLowerCase()] = describe(operation)
  const schemas = { ...Object.fromEntries([...namedComponents()].sort(([a], [b]) => (a < b ? -1 : 1))), ErrorEnvelope }
  const ofRequests = componentsIn(
    operations.map(({ body }) => body),
    new Set(),
  )
  return {
    openapi: '3.1.0',
    info: { title: 'Stepgate', version: API_VERSION, description: DESCRIPTION },
    servers: [{ url: publicUrl }],
    security: [{ bearer: [] }],
    tags: Object.entries(TAGS).map(([name, description]) => ({ name, description })),
    paths,
    components: {
      schemas: mapValues(schemas, (schema, name) => (ofRequests.has(name) ? publish : publishOpen)(schema)),
      securitySchemes: { bearer: BEARER },
    },
  }
}
