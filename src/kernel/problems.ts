// Turns Ajv's findings into sentences that say what is wrong and what would be right.
import type { ErrorObject } from 'ajv'
import { MOST_PROBLEMS, type Problem } from './errors.js'
import { hasAtMostValues, isLongInteger, toPointer, toText } from './json.js'
import { clip, describeValue, plural, quote, suggest } from './wording.js'

interface Findings {
  additionalProperty: string
  unevaluatedProperty: string
  missingProperty: string
  type: string | string[]
  allowedValues: unknown[]
  allowedValue: unknown
  limit: number
  comparison: keyof typeof COMPARISONS
  pattern: string
  tagValue: unknown
}

interface SchemaParts {
  properties?: Record<string, { const?: string }>
  oneOf?: SchemaParts[]
  'x-form'?: string
}

const COMPARISONS = { '>=': 'at least', '<=': 'at most', '>': 'more than', '<': 'less than' }
const TYPE_NAMES: Record<string, string> = {
  string: 'text',
  number: 'a number',
  integer: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'an object',
}

/** The sentences that follow a complaint about the type of a long integer, where a number is expected. */
export function whyInexact(expected: string[], value: unknown): string {
  if (!isLongInteger(value) || !expected.some((type) => type === 'number' || type === 'integer')) return ''
  return ` It is too large to be exact as a number. Stay within ±${Number.MAX_SAFE_INTEGER}, or declare it as a string.`
}

function wrongType(expected: string[], value: unknown, notThis: string): string {
  const wanted = expected.map((type) => TYPE_NAMES[type] ?? type).join(' or ')
  const lacksQuotes = expected.includes('string') && (typeof value === 'number' || typeof value === 'boolean')
  return `Must be ${wanted}${notThis}.${lacksQuotes ? ' Put it in quotes.' : whyInexact(expected, value)}`
}

function notAllowed(value: unknown, allowed: unknown[]): string {
  const words = allowed.filter((each) => typeof each === 'string')
  if (words.length < allowed.length)
    return `Cannot be ${describeValue(value)}. Choose from ${clip(JSON.stringify(allowed), 400)}.`
  return `Cannot be ${describeValue(value)}.${suggest(toText(value), words)}`
}

function wrongAmount({ keyword, params }: ErrorObject, noun: string, amount: number): { message: string } {
  const bound = keyword.startsWith('min') ? 'at least' : 'at most'
  return { message: `Must have ${bound} ${plural((params as Findings).limit, noun)}, not ${amount}.` }
}

function explain(error: ErrorObject, mayBeSecret: boolean): { key?: string; message: string } | undefined {
  const found = error.params as Findings
  const schema = (error.parentSchema ?? {}) as SchemaParts
  const notThis = mayBeSecret && typeof error.data !== 'object' ? '' : `, not ${describeValue(error.data)}`
  switch (error.keyword) {
    case 'additionalProperties':
    case 'unevaluatedProperties': {
      const key = error.keyword === 'additionalProperties' ? found.additionalProperty : found.unevaluatedProperty
      return { key, message: `Unknown key ${quote(key)}.${suggest(key, Object.keys(schema.properties ?? {}))}` }
    }
    case 'required':
      return { key: found.missingProperty, message: `The key ${quote(found.missingProperty)} is required.` }
    case 'discriminator': {
      const types = schema.oneOf?.map((variant) => variant.properties?.type?.const) ?? []
      // A missing type is already reported as required.
      return found.tagValue === undefined ? undefined : { key: 'type', message: notAllowed(found.tagValue, types) }
    }
    case 'type':
      return { message: wrongType([found.type].flat(), error.data, notThis) }
    case 'enum':
      return { message: notAllowed(error.data, found.allowedValues) }
    case 'const':
      return { message: `Must be ${clip(JSON.stringify(found.allowedValue), 200)}${notThis}.` }
    case 'pattern': {
      const form = schema['x-form'] ?? `text that matches /${clip(found.pattern, 200)}/`
      return { key: error.propertyName, message: `Must be ${form}${notThis}.` }
    }
    case 'minimum':
    case 'maximum':
    case 'exclusiveMinimum':
    case 'exclusiveMaximum':
      return { message: `Must be ${COMPARISONS[found.comparison]} ${found.limit}, not ${toText(error.data)}.` }
    case 'minItems':
    case 'maxItems':
    case 'items':
    case 'additionalItems':
    case 'unevaluatedItems':
      return wrongAmount(error, 'item', (error.data as unknown[]).length)
    case 'minProperties':
    case 'maxProperties':
      return wrongAmount(error, 'key', Object.keys(error.data as object).length)
    case 'minLength':
    case 'maxLength':
      return wrongAmount(error, 'character', String(error.data).replace(/[\ud800-\udbff][\udc00-\udfff]/g, '.').length)
    case 'not':
      return { message: `Must not fit the schema ${clip(JSON.stringify(error.schema), 200)}.` }
    case 'false schema':
      return { message: 'Is not allowed here.' }
    case 'if':
    case 'propertyNames':
      // These only repeat that a problem was found inside them.
      return undefined
    default:
      return { message: `${(error.message ?? 'is not valid').replace(/^must/, 'Must').replace('NOT', 'not')}.` }
  }
}

export const MOST_VALUES_TO_LIST_PROBLEMS = 10_000

/** Ajv cannot stop after some problems, only after the first, and those of a large value can fill the heap. */
export function canListAllProblems(value: unknown): boolean {
  return hasAtMostValues(value, MOST_VALUES_TO_LIST_PROBLEMS)
}

/** Needs Ajv's `verbose` option. A value of the wrong type or form is not quoted where its path matches `secretPlaces`. */
export function toProblems(errors: ErrorObject[] | null | undefined, secretPlaces?: RegExp): Problem[] {
  const problems = new Map<string, Problem>()
  for (const error of errors ?? []) {
    if (problems.size >= MOST_PROBLEMS) break
    const explained = explain(error, secretPlaces?.test(error.instancePath) ?? false)
    if (!explained) continue
    const path = error.instancePath + (explained.key === undefined ? '' : toPointer([explained.key]))
    problems.set(path + explained.message, { path, message: explained.message })
  }
  return [...problems.values()]
}
