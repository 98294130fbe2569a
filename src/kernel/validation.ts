// Checks values against our own schemas. Users' schemas have their own compiler, in text/json-schema.ts.
import { Ajv, type Options, type SchemaObject, type ValidateFunction } from 'ajv'
import type { TSchema } from 'typebox'
import type { Problem } from './errors.js'
import { type JsonObject, toPointer } from './json.js'
import { type Limits, tooDeep, tooManyValues } from './limits.js'
import { canListAllProblems, MOST_VALUES_TO_LIST_PROBLEMS, toProblems } from './problems.js'
import { surelyFits } from './surely-fits.js'

const OPTIONS: Options = {
  allErrors: true,
  verbose: true,
  discriminator: true,
  allowUnionTypes: true,
  ownProperties: true,
  keywords: ['x-form'],
  formats: { 'date-time': true },
  // Our schemas are written in TypeBox, and checking them against the meta-schema would only slow the start.
  meta: false,
  validateSchema: false,
  // These shorten compiling, which every command waits for.
  inlineRefs: false,
  code: { optimize: false },
}
const MODES = {
  exact: OPTIONS,
  firstProblemOnly: { ...OPTIONS, allErrors: false },
  // Nobody reads the errors of coercion, and the code that describes them is much of what there is to compile.
  coercing: { ...OPTIONS, coerceTypes: 'array', verbose: false, messages: false },
} satisfies Record<string, Options>
/** A schema is compiled once it has been used this often, or has a problem to describe. Most commands compile none. */
const USES_BEFORE_COMPILING = 50

const components = new Map<string, TSchema>()
const compilers = new Map<keyof typeof MODES, Ajv>()
const uses = new WeakMap<TSchema, number>()
/** The values that `checkStorable` has found to be large. Listing the keys of a wide object again would take a tenth of a second. */
const large = new WeakSet<object>()

function compile(mode: keyof typeof MODES, schema: TSchema): ValidateFunction {
  const ajv = compilers.get(mode) ?? new Ajv({ ...MODES[mode], schemas: Object.fromEntries(components) })
  compilers.set(mode, ajv)
  return ajv.compile(schema as SchemaObject)
}

function fitsUncompiled(schema: TSchema, value: unknown): boolean {
  const count = uses.get(schema) ?? 0
  if (count >= USES_BEFORE_COMPILING) return false
  uses.set(schema, count + 1)
  return surelyFits(schema, value, components)
}

/** Gives a schema a name by which others, and the OpenAPI document, can refer to it. */
export function defineComponent(name: string, schema: TSchema): string {
  components.set(name, schema)
  for (const ajv of compilers.values()) ajv.addSchema(schema as SchemaObject, name)
  return name
}

export function namedComponents(): ReadonlyMap<string, TSchema> {
  return components
}

export function checkShape(schema: TSchema, value: unknown, secretPlaces?: RegExp): Problem[] {
  const isSmall = !large.has(value as object) && canListAllProblems(value)
  if (isSmall && fitsUncompiled(schema, value)) return []
  const validate = compile(isSmall ? 'exact' : 'firstProblemOnly', schema)
  return validate(value) ? [] : toProblems(validate.errors, secretPlaces)
}

/** The start of a value, with its open lists and objects closed. */
export interface Opening {
  value: unknown
  /** The pointer of the innermost one that was cut short. */
  cutIn: string
}

const isWithin = (inner: string, outer: string): boolean => `${inner}/`.startsWith(`${outer}/`)

/** The first problem that the rest of the value could not mend. */
export function checkOpening(schema: TSchema, { value, cutIn }: Opening): Problem[] {
  if (fitsUncompiled(schema, value)) return []
  const validate = compile('exact', schema)
  const errors = validate(value) ? [] : (validate.errors ?? [])
  // Where there are alternatives, the rest may complete one that has no such problem.
  const undecided = errors.filter(({ keyword }) => ['anyOf', 'oneOf', 'if'].includes(keyword))
  const sure = errors.find(
    ({ keyword, instancePath }) =>
      (keyword === 'additionalProperties' || !isWithin(cutIn, instancePath)) &&
      !undecided.some((choice) => isWithin(instancePath, choice.instancePath)),
  )
  return toProblems(sure && [sure])
}

/** Gives text from a URL or the environment the types that `schema` wants, in place. What does not fit is left alone. */
export function coerceText(schema: TSchema, value: object): void {
  // Most requests have no query and none of our headers, and need not wait for a schema to compile.
  if (Object.keys(value).length > 0) compile('coercing', schema)(value)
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
  if (count > MOST_VALUES_TO_LIST_PROBLEMS) large.add(whole as object)
  return problem ? [problem] : []
}
