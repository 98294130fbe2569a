import type { Problem } from '../kernel/errors.js'
import { isObject, type JsonObject, own, toPointer } from '../kernel/json.js'
import { whyInexact } from '../kernel/problems.js'
import { describeValue, quote } from '../kernel/wording.js'
import type { Argument } from './schema.js'

const IS_OF_TYPE: Record<NonNullable<Argument['type']>, (value: unknown) => boolean> = {
  string: (value) => typeof value === 'string',
  number: (value) => typeof value === 'number',
  integer: Number.isInteger,
  boolean: (value) => typeof value === 'boolean',
  array: Array.isArray,
  object: isObject,
}

/** Null fits every type: it is what a skipped step gives. */
export function whyMistyped({ name, type }: Argument, value: unknown): string | undefined {
  if (type === undefined || value === null || value === undefined || IS_OF_TYPE[type](value)) return undefined
  return `The argument ${quote(name)} must be of type ${type}, not ${describeValue(value)}.${whyInexact([type], value)}`
}

/** `given`, with a value for each declared argument. The problems' paths start at `given`. */
export function bindArguments(declared: Argument[], given: JsonObject): { variables: JsonObject; problems: Problem[] } {
  const problems: Problem[] = []
  const bound = declared.map((argument) => {
    const { name, required = false, default: fallback } = argument
    const value = own(given, name) === undefined ? fallback : given[name]
    const message =
      value === undefined && required ? `The argument ${quote(name)} is required.` : whyMistyped(argument, value)
    if (message) problems.push({ path: toPointer([name]), message })
    return [name, value ?? null] as const
  })
  return { variables: { ...given, ...Object.fromEntries(bound) }, problems }
}
