import { jsonrepair } from 'jsonrepair'
import { describeProblem } from '../kernel/errors.js'
import { canonicalJson, type JsonObject, weigh } from '../kernel/json.js'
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

/** Mends a trailing comma, a comment or single quotes, in what is closed and plainly meant as JSON. */
function parseLoosely(stretch: string): { value: unknown } | undefined {
  const exact = parseJson(stretch)
  const isMeantAsJson = /^(?:\[\s*)?\{\s*(?:["'/]|\w+\s*:)|^\[\s*["']/.test(stretch) && !/\.\.\.\s*[,\]}]/.test(stretch)
  if (exact || !isMeantAsJson) return exact
  try {
    return parseJson(jsonrepair(stretch))
  } catch {
    return undefined
  }
}

function candidatesIn(text: string, isOwn: (stretch: string) => boolean): unknown[] {
  const whole = parseJson(text)
  if (whole) return isOwn(text) ? [whole.value] : []
  const fenced = [...text.matchAll(FENCE)].map(([, inside = '']) => inside)
  const parsed = [...fenced.filter(isOwn).map(parseJson), ...bracketed(text).filter(isOwn).map(parseLoosely)]
  return parsed.flatMap((each) => (each ? [each.value] : []))
}

export type Found = { value: unknown } | { complaints: string[] }

/** The one value in a model's answer that fits `schema`, or what to tell the model. `isOwn` can rule out a quotation. */
export function findJson(
  answer: string,
  schema: JsonObject,
  limits: Limits,
  isOwn = (_stretch: string) => true,
): Found {
  const text = answer.replace(/^\s*<think>[^]*?(?:<\/think>|$)/, '').trim()
  const judged = candidatesIn(text, isOwn).map((value) => ({ value, problems: checkParsed(schema, value, limits) }))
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
