// Schemas as a model should read them, and as real clients accept them: short, with no `$ref`, and an object at the root.
import { isObject, type JsonObject, mapValues } from '../kernel/json.js'
import type { Operation } from '../kernel/operation.js'
import { namedComponents } from '../kernel/validation.js'
import { propertiesOf, requiredOf, without } from '../text/portable-schema.js'

const NOISE = [
  'pattern',
  'x-form',
  'discriminator',
  'propertyNames',
  'maximum',
  'maxLength',
  'maxProperties',
  'minLength',
  'minItems',
  'minProperties',
]

function choicesOf(schema: JsonObject): string | undefined {
  if (Array.isArray(schema.enum)) return schema.enum.join('|')
  const ofItems = isObject(schema.items) ? choicesOf(schema.items) : undefined
  return ofItems && `[${ofItems}]`
}

/** `{a*, b: x|y}`, with a star on what is required. */
function outline(schema: JsonObject | undefined): string {
  const keys = Object.entries(propertiesOf(schema)).map(([key, property]) => {
    const name = requiredOf(schema).includes(key) ? `${key}*` : key
    const choices = choicesOf(property)
    return choices ? `${name}: ${choices}` : name
  })
  return `{${keys.join(', ')}}`
}

/** The types of step, or of requirement, differ in one key. They become one object, and a line for each. */
function merge(variants: JsonObject[]): JsonObject {
  const shared = propertiesOf(variants[0])
  const varying = 'config' in shared ? 'config' : 'criteria'
  const types = variants.map((variant) => String(propertiesOf(variant).type?.const))
  const lines = variants.map((variant, index) => `${types[index]} ${outline(propertiesOf(variant)[varying])}`)
  const properties = {
    ...shared,
    type: { type: 'string', enum: types },
    [varying]: { type: 'object', description: `By type, with * for required: ${lines.join('; ')}` },
  }
  return { type: 'object', required: 'config' in shared ? ['id', 'type'] : ['type'], properties }
}

/** Short stand-ins for the schemas that repeat the steps', or that a model seldom needs. */
const ABRIDGED: JsonObject = {
  concurrency: { type: 'object', description: '{limit*, key: a template}: queues executions past the limit.' },
  triggers: {
    type: 'array',
    items: { type: 'object' },
    description: '{id*, cron|hook, timezone, when, inputs, labels}',
  },
  finally: {
    type: 'array',
    items: { type: 'object' },
    description: 'Steps that run after any ending, and see `outcome`.',
  },
  undo: { type: 'object', description: '{type: http|tool|workflow, config}: takes the step back, and sees `result`.' },
}
const LENT_TOOL: JsonObject = {
  type: ['string', 'object'],
  description:
    '{tool|workflowId, arguments: fixed ones, gates, metadata, approval: true|{when, message, approvers, expiresIn}}',
}

function shorten(schema: unknown, key = ''): unknown {
  if (!isObject(schema)) return schema
  if (Object.hasOwn(ABRIDGED, key) && schema.type !== 'boolean') return ABRIDGED[key]
  if (key === 'tools' && isObject(schema.items) && schema.items.properties) return { ...schema, items: LENT_TOOL }
  if (typeof schema.$ref === 'string') return shorten(namedComponents().get(schema.$ref))
  const whole = Array.isArray(schema.oneOf) ? merge(schema.oneOf as JsonObject[]) : schema
  const short = without(whole, [
    ...NOISE,
    ...(whole.description === '' ? ['description'] : []),
    ...(isObject(whole.additionalProperties) ? [] : ['additionalProperties']),
  ])
  if (whole.properties) short.properties = mapValues(propertiesOf(whole), shorten)
  for (const inner of ['items', 'additionalProperties']) if (short[inner]) short[inner] = shorten(short[inner])
  return short
}

/** A body that may be any JSON has no fields to spread, and is the argument `body`. */
export function bodyFieldsOf({ body }: Operation): JsonObject | undefined {
  const schema = body as JsonObject | undefined
  return schema && !schema.properties ? undefined : (schema ?? {})
}

/** A tool call has no headers, so an operation's `Idempotency-Key` is an argument. */
export function keyArgumentOf({ headers }: Operation): JsonObject {
  const key = headers?.properties['idempotency-key']
  return key ? { idempotencyKey: key } : {}
}

/** The path, query and body fields side by side. */
export function inputSchemaOf(operation: Operation): JsonObject & { type: 'object' } {
  const parts = [
    operation.params,
    operation.query,
    { properties: keyArgumentOf(operation) },
    bodyFieldsOf(operation) ?? { properties: { body: operation.body } },
  ] as (JsonObject | undefined)[]
  const properties = Object.fromEntries(parts.flatMap((part) => Object.entries(propertiesOf(part))))
  const required = parts.flatMap(requiredOf)
  return { type: 'object', properties: mapValues(properties, shorten), ...(required.length > 0 && { required }) }
}
