// Checks values against our own schemas. Users' schemas have their own compiler, in text/json-schema.ts.
import { Ajv, type Options, type SchemaObject } from 'ajv'
import type { TSchema } from 'typebox'
import type { Problem } from './errors.js'
import { type JsonObject, toPointer } from './json.js'
import { type Limits, tooDeep, tooManyValues } from './limits.js'
import { canListAllProblems, toProblems } from './problems.js'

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
  // These shorten compiling, which every command waits for.
  inlineRefs: false,
  code: { optimize: false },
}
const exact = new Ajv(OPTIONS)
const firstProblemOnly = new Ajv({ ...OPTIONS, allErrors: false })
/** Nobody reads its errors, and the code that describes them is much of what there is to compile. */
const coercing = new Ajv({ ...OPTIONS, coerceTypes: 'array', verbose: false, messages: false })

const components = new Map<string, TSchema>()

/** Gives a schema a name by which others, and the OpenAPI document, can refer to it. */
export function defineComponent(name: string, schema: TSchema): string {
  components.set(name, schema)
  for (const ajv of [exact, firstProblemOnly]) ajv.addSchema(schema as SchemaObject, name)
  return name
}

export function namedComponents(): ReadonlyMap<string, TSchema> {
  return components
}

export function checkShape(schema: TSchema, value: unknown, secretPlaces?: RegExp): Problem[] {
  const validate = (canListAllProblems(value) ? exact : firstProblemOnly).compile(schema as SchemaObject)
  return validate(value) ? [] : toProblems(validate.errors, secretPlaces)
}

/** Gives text from a URL or the environment the types that `schema` wants, in place. What does not fit is left alone. */
export function coerceText(schema: TSchema, value: object): void {
  // Most requests have no query and none of our headers, and need not wait for a schema to compile.
  if (Object.keys(value).length > 0) coercing.compile(schema as SchemaObject)(value)
}

/** What parsing lets through and storing would not survive: a value past the limits, or a number JSON cannot write. */
export function checkStorable(whole: unknown, limits: Limits): Problem[] {
  const path: (string | number)[] = []
  let count = 0
  function problemIn(value: unknown): Problem | undefined {
    if (++count > limits.jsonValues) return { path: '', message: tooManyValues(limits) }
    if (typeof value === 'number' && !Number.isFinite(value))
      return { path: toPointer(path), message: `Must be a finite number, not ${value}.` }
    if (typeof value !== 'object' || value === null) return undefined
    if (path.length >= limits.jsonDepth) return { path: toPointer(path), message: tooDeep(limits) }
    for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
      path.push(key)
      const problem = problemIn((value as JsonObject)[key])
      if (problem) return problem
      path.pop()
    }
    return undefined
  }
  const problem = problemIn(whole)
  return problem ? [problem] : []
}
