// Checks values against users' JSON Schemas, and tells which checks are sure to be quick.
import type { Problem } from '../kernel/errors.js'
import { Fault } from '../kernel/faults.js'
import { isObject, type JsonObject, weigh } from '../kernel/json.js'
import type { Limits } from '../kernel/limits.js'
import { canListAllProblems } from '../kernel/problems.js'
import { checkStorable } from '../kernel/validation.js'
import { toBestProblems } from './best-branch.js'
import { errorsOf } from './compile-schema.js'
import { isLinearPattern } from './safe-pattern.js'

/** With `useDefaults`, `value` is changed in place. */
export function checkAgainst(schema: JsonObject, value: unknown, useDefaults = false): Problem[] {
  try {
    return toBestProblems(errorsOf(schema, value, { useDefaults, allErrors: canListAllProblems(value) }))
  } catch (error) {
    if (!(error instanceof RangeError)) throw error
    throw new Fault(
      'limit_exceeded',
      'The value is nested too deeply to check, or its schema refers to itself without end.',
    )
  }
}

/** For a value just parsed from text, which no limit has been held against yet. */
export function checkParsed(schema: JsonObject, value: unknown, limits: Limits): Problem[] {
  const unstorable = checkStorable(value, limits)
  return unstorable.length > 0 ? unstorable : checkAgainst(schema, value)
}

/** References can make a small schema exponential. The `url` format backtracks, as does a pattern that RE2 refuses. */
function canBeSlow(keyword: string, setting: unknown): boolean {
  if (keyword === 'pattern') return typeof setting === 'string' && !isLinearPattern(setting)
  if (keyword === 'patternProperties') return isObject(setting) && !Object.keys(setting).every(isLinearPattern)
  return keyword === 'format' ? setting === 'url' : ['$ref', '$dynamicRef', '$recursiveRef'].includes(keyword)
}

/** Looks at every key, so `schema` may also be something that holds schemas. */
export function isPlainSchema(schema: unknown): boolean {
  if (typeof schema !== 'object' || schema === null) return true
  return Object.entries(schema).every(([key, value]) => !canBeSlow(key, value) && isPlainSchema(value))
}

export function isQuickCheck(schema: JsonObject, value: unknown): boolean {
  return weigh(schema, 4096) <= 4096 && weigh(value, 16_384) <= 16_384 && isPlainSchema(schema)
}
