// Holds replies against the OpenAPI document. Every server in a test's own process is watched, whoever calls it.
import { subscribe } from 'node:diagnostics_channel'
import { readFileSync } from 'node:fs'
import { Ajv2020 } from 'ajv/dist/2020.js'
import formats from 'ajv-formats'
import type { FastifyInstance } from 'fastify'
import t from 'tap'
import { isObject, type JsonObject, toPointer, valueAt } from '#src/kernel/json.js'
import { packagePath } from '#src/kernel/package.js'

type Content = Record<string, { schema: JsonObject }>

export interface Route {
  operationId: string
  'x-roles'?: string[]
  parameters: { name: string; in: string; required: boolean; schema: JsonObject }[]
  requestBody?: { required: boolean; content: Content }
  responses: Record<string, { content: Content }>
}

const text = readFileSync(packagePath('openapi/openapi.json'), 'utf8')

export const OPENAPI = JSON.parse(text) as {
  paths: Record<string, Record<string, Route>>
  components: { schemas: Record<string, JsonObject> }
}

/** The document leaves room for the fields of later releases. Today's replies must have none that it does not name. */
const CLOSED = JSON.parse(text, (_key, each: unknown) =>
  isObject(each) && each.type === 'object' && each.properties ? { additionalProperties: false, ...each } : each,
) as JsonObject

/** Every test file compiles anew the schemas that it meets, and these options shorten that. */
const QUICK_TO_COMPILE = { meta: false, validateSchema: false, inlineRefs: false, code: { optimize: false } }
const ajv = formats.default(new Ajv2020({ strict: false, ...QUICK_TO_COMPILE })).addSchema(CLOSED, 'openapi')
const routes = Object.entries(OPENAPI.paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, route]) => ({ path, method, ...route })),
)

/** The document has a short reply's data in the description of `Prefer` alone. Its envelope is that of the whole reply. */
function schemaAt(place: (string | number)[], isShort: boolean): ReturnType<typeof ajv.getSchema> {
  const pointer = `openapi#${encodeURI(toPointer(place))}`
  if (!isShort) return ajv.getSchema(pointer)
  const name = `short-${place.join('-').replace(/\W/g, '-')}`
  if (ajv.getSchema(name)) return ajv.getSchema(name)
  const whole = JSON.stringify(valueAt(CLOSED, place))
  const short = whole.replace('/schemas/Execution"', '/schemas/ExecutionSummary"').replaceAll('"#/', '"openapi#/')
  return ajv.addSchema(JSON.parse(short) as JsonObject, name).getSchema(name)
}

/**
 * Without a status, as over MCP, a success is held against the operation's first. `applied` is the reply's
 * `Preference-Applied` header.
 */
export function whyUndocumented(envelope: JsonObject, given?: number, applied?: unknown): string | undefined {
  const route = routes.find(({ operationId }) => operationId === envelope.operation_id)
  const status = given ?? (envelope.success ? Object.keys(route?.responses ?? {})[0] : undefined)
  if (route && status && !(status in route.responses))
    return `${route.operationId} does not document ${status}: ${JSON.stringify(envelope.error)}`
  const place =
    route && status && envelope.success
      ? ['paths', route.path, route.method, 'responses', status, 'content', 'application/json', 'schema']
      : ['components', 'schemas', 'ErrorEnvelope']
  const validate = schemaAt(place, applied === 'return=minimal')
  if (validate?.(envelope)) return undefined
  return `${String(envelope.operation_id)} breaks its schema: ${ajv.errorsText(validate?.errors)}`
}

/** For a reply of a drop-in endpoint, which has no envelope to name its operation. */
export function whyBareUndocumented(operationId: string, status: number, body: unknown): string | undefined {
  const route = routes.find((each) => each.operationId === operationId)
  if (!route || !(status in route.responses)) return `${operationId} does not document ${status}`
  const validate = schemaAt(
    ['paths', route.path, route.method, 'responses', status, 'content', 'application/json', 'schema'],
    false,
  )
  return validate?.(body) ? undefined : `${operationId} breaks its schema: ${ajv.errorsText(validate?.errors)}`
}

subscribe('fastify.initialization', (message) => {
  ;(message as { fastify: FastifyInstance }).fastify.addHook('onSend', async (_request, reply, payload) => {
    const isEnvelope = typeof payload === 'string' && payload.startsWith('{') && payload.includes('"operation_id":"')
    const why =
      isEnvelope &&
      whyUndocumented(JSON.parse(payload) as JsonObject, reply.statusCode, reply.getHeader('preference-applied'))
    if (why) t.fail(why)
  })
})
