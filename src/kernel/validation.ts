// Checks values against our own schemas. Users' schemas have their own compiler, in text/json-schema.ts.
import { Ajv, type Options, type SchemaObject } from 'ajv'
import type { TSchema } from 'typebox'
import type { Problem } from './errors.js'
import { toPointer } from './json.js'
import { type Limits, nameLimit } from './limits.js'
import { toProblems } from './problems.js'

const OPTIONS: Options = {
  allErrors: true,
  verbose: true,
  discriminator: true,
  allowUnionTypes: true,
  ownProperties: true,
  keywords: ['x-form'],
  formats: { 'date-time': true },
  // Ours are written in TypeBox, and checking them against the meta-schema would only slow the start.
  meta: false,
  validateSchema: false,
}
const exact = new Ajv(OPTIONS)
const coercing = new Ajv({ ...OPTIONS, coerceTypes: 'array' })

const components = new Map<string, TSchema>()

/** Gives a schema a name by which others, and the OpenAPI document, can refer to it. */
export function defineComponent(name: string, schema: TSchema): void {
  components.set(name, schema)
  exact.addSchema(schema as SchemaObject, name)
}

export function namedComponents(): ReadonlyMap<string, TSchema> {
  return components
}

export function checkShape(schema: TSchema, value: unknown): Problem[] {
  const validate = exact.compile(schema as SchemaObject)
  return validate(value) ? [] : toProblems(validate.errors)
}

/** Gives text from a URL or the environment the types that `schema` wants, in place. What does not fit is left alone. */
export function coerceText(schema: TSchema, value: object): void {
  coercing.compile(schema as SchemaObject)(value)
}

/** What parsing lets through and storing would not survive: nesting past the limit, and numbers JSON cannot write. */
export function checkStorable(value: unknown, limits: Limits, path: (string | number)[] = []): Problem[] {
  if (typeof value === 'number' && !Number.isFinite(value)) {
    return [{ path: toPointer(path), message: `Must be a finite number, not ${value}.` }]
  }
  if (typeof value !== 'object' || value === null) return []
  if (path.length >= limits.jsonDepth) {
    return [{ path: toPointer(path), message: `Nested deeper than ${nameLimit(limits, 'jsonDepth')}.` }]
  }
  const members: Iterable<[string | number, unknown]> = Array.isArray(value) ? value.entries() : Object.entries(value)
  for (const [key, member] of members) {
    path.push(key)
    const problems = checkStorable(member, limits, path)
    if (problems.length > 0) return problems
    path.pop()
  }
  return []
}
