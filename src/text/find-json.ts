import { jsonrepair } from 'jsonrepair'
import { describeProblem, type Problem } from '../kernel/errors.js'
import { canonicalJson, isObject, type JsonObject, weigh } from '../kernel/json.js'
import type { Limits } from '../kernel/limits.js'
import { checkParsed } from './json-schema.js'
import { parseJson } from './plain.js'

const FENCE = /^[ \t]*```[^\n`]*\n([^]*?)\n[ \t]*```/gm
const BRACKET_OR_STRING = /[{}[\]]|"(?:[^"\\\n]|\\.){0,100000}"/g
const STARTS_AS_JSON = /^(?:\{\s*"|\[\s*["{[\d])/

/** The outermost bracketed stretches of `text`. What is inside a value that was never closed is not a value itself. */
function bracketed(text: string): string[] {
  const opens: number[] = []
  const closed: [number, number][] = []
  const scanner = new RegExp(BRACKET_OR_STRING)
  for (let found = scanner.exec(text); found; found = scanner.exec(text)) {
    const { 0: mark, index } = found
    if (mark === '{' || mark === '[') opens.push(index)
    // Quotation marks in prose do not come in pairs that can be trusted.
    else if (mark.length > 1 && opens.length === 0) scanner.lastIndex = index + 1
    else if (mark.length === 1 && opens.length > 0) {
      const start = opens.pop() ?? 0
      while ((closed.at(-1)?.[0] ?? -1) > start) closed.pop()
      closed.push([start, index + 1])
    }
  }
  const cutOffAt = opens.find((start) => STARTS_AS_JSON.test(text.slice(start, start + 80))) ?? Infinity
  return closed.filter(([start]) => start < cutOffAt).map(([start, end]) => text.slice(start, end))
}

function isMeantAsJson(stretch: string): boolean {
  return /^(?:\[\s*)?\{\s*(?:["'/]|\w+\s*:)|^\[\s*["']/.test(stretch) && !/\.\.\.\s*[,\]}]/.test(stretch)
}

/** Mends a trailing comma, a comment or single quotes, in what is closed and plainly meant as JSON. */
function parseLoosely(stretch: string): { value: unknown } | undefined {
  const exact = parseJson(stretch)
  if (exact || !isMeantAsJson(stretch)) return exact
  try {
    return parseJson(jsonrepair(stretch))
  } catch {
    return undefined
  }
}

/** Commands of LaTeX whose first letter JSON takes for an escape, so that `\times` would be a tab and "imes". */
const LATEX = /(?:frac|begin|bar|binom|boxed|text(?:bf|it)?)\{|(?:beta|forall|times|theta|nabla|neq|rho|rightarrow)\b/
const BACKSLASH = new RegExp(String.raw`\\(?:(?<latex>${LATEX.source})|["'\\/bfnrt]|u[\da-fA-F]{4}|(?<lone>[^]))`, 'g')

/** The first backslash that parsing or mending would drop, with what follows it. */
function loneBackslashIn(stretch: string): string | undefined {
  for (const { 0: escape, groups } of stretch.matchAll(BACKSLASH)) if (groups?.latex ?? groups?.lone) return escape
  return undefined
}

/** The stretches of `text` that may be its value. */
function stretchesOf(text: string): string[] {
  if (parseJson(text)) return [text]
  const fenced = [...text.matchAll(FENCE)].map(([, inside = '']) => inside)
  return [...fenced.filter(parseJson), ...bracketed(text)]
}

/** Where no property is required, the schema itself fits, and so do answers that are wrapped in its `properties`. */
function isEcho(value: unknown, schema: JsonObject): boolean {
  if (!isObject(value) || Object.keys(value).length === 0) return false
  const declared = isObject(schema.properties) ? schema.properties : {}
  const wrapped = isObject(value.properties) && !('properties' in declared) ? Object.keys(value.properties) : []
  if (wrapped.length > 0 && wrapped.every((key) => Object.hasOwn(declared, key))) return true
  return Object.keys(value).every((key) => key in schema) && canonicalJson(value) === canonicalJson(schema)
}

const ECHO = { path: '', message: 'This repeats the schema. Give a value that fits it.' }

function problemsOf(value: unknown, schema: JsonObject, limits: Limits): Problem[] {
  const problems = checkParsed(schema, value, limits)
  return problems.length === 0 && isEcho(value, schema) ? [ECHO] : problems
}

export type Found = { value: unknown } | { complaints: string[] }

/** The one value in a model's answer that fits `schema`, or what to tell the model. `isOwn` can rule out a quotation. */
export function findJson(
  answer: string,
  schema: JsonObject,
  limits: Limits,
  isOwn = (_stretch: string) => true,
): Found {
  const stretches = stretchesOf(answer.trim()).filter(isOwn)
  const lone = stretches
    .filter((each) => each.includes('\\') && (isMeantAsJson(each) || parseJson(each)))
    .map(loneBackslashIn)
    .find(Boolean)
  if (lone) return { complaints: [`The backslash of ${lone} would be lost. In JSON, write each backslash twice.`] }
  const judged = stretches
    .flatMap((stretch) => parseLoosely(stretch) ?? [])
    .map(({ value }) => ({ value, problems: problemsOf(value, schema, limits) }))
  const fitting = judged.filter(({ problems }) => problems.length === 0).map(({ value }) => value)
  if (new Set(fitting.map(canonicalJson)).size > 1) {
    return { complaints: ['The answer holds several different JSON values that fit the schema. Give exactly one.'] }
  }
  if (fitting.length > 0) return { value: fitting[0] }

  // The longest is most likely the intended one, rather than a "[1]" in the prose around it.
  const [likeliest] = judged
    .map(({ value, problems }) => ({ problems, length: weigh(value, limits.resultBytes) }))
    .sort((a, b) => b.length - a.length)
  return {
    complaints: likeliest?.problems.slice(0, 20).map(describeProblem) ?? ['The answer holds no complete JSON value.'],
  }
}
