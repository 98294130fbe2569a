// Users' regular expressions run on RE2, in time linear in the text.
import { RE2JS } from 're2js'
import { ByteCache, MIB } from '../kernel/cache.js'
import type { Problem } from '../kernel/errors.js'
import { messageOf } from '../kernel/wording.js'

const FLAGS: Record<string, number> = { i: RE2JS.CASE_INSENSITIVE, m: RE2JS.MULTILINE, s: RE2JS.DOTALL }
const compiled = new ByteCache<RE2JS>(32 * MIB)
const PATTERN_BYTES = 8000
const INSTRUCTION_BYTES = 100

const keyOf = (source: string, flags: string): string => `${flags}/${source}`

/** Matching builds an automaton, which the pattern keeps, and which can grow to 8 MB. */
function automatonBytesOf(pattern: RE2JS): number {
  const automaton = pattern.re2().lazyDFA as { maxMem: number; memBudget: number } | null
  return automaton ? automaton.maxMem - automaton.memBudget : 0
}

function keep(key: string, pattern: RE2JS): void {
  compiled.set(key, pattern, PATTERN_BYTES + INSTRUCTION_BYTES * pattern.programSize() + automatonBytesOf(pattern))
}

/** Valid patterns that would match nothing that their author meant, and so forbid nothing. */
function whyMistyped(source: string): string | undefined {
  if (source.includes('\b')) return String.raw`it holds a backspace, which is what \b means in double quotes. Write \\b`
  if (/^\/.+\/[gim]{1,3}$/.test(source))
    return 'write it without the slashes and flags around it, or a real slash as [/]'
  return undefined
}

/** Throws an error that says why, when the pattern cannot be used. */
export function compilePattern(source: string, flags = ''): RE2JS {
  const key = keyOf(source, flags)
  let pattern = compiled.get(key)
  if (pattern) return pattern
  const mistyped = whyMistyped(source)
  if (mistyped) throw new Error(`Not a valid pattern: ${mistyped}.`)
  const bits = flags.split('').reduce((all, flag) => all | (FLAGS[flag] ?? 0), 0)
  try {
    pattern = RE2JS.compile(RE2JS.translateRegExp(source), bits)
  } catch (error) {
    const needsBacktracking = /\(\?<?[=!]|\\[1-9]|\\k</.test(source)
    const advice = needsBacktracking ? ' Patterns run in linear time, so without lookaround or backreferences.' : ''
    const cause = messageOf(error).replace('error parsing regexp: ', '')
    throw new Error(`Not a valid pattern: ${cause}.${advice}`, { cause: error })
  }
  keep(key, pattern)
  return pattern
}

/** Matches here, and not with a pattern that the caller holds, so that the cache knows what each has grown to. */
export function matchesPattern(text: string, source: string, flags = ''): boolean {
  const pattern = compilePattern(source, flags)
  const bytesBefore = automatonBytesOf(pattern)
  const isMatch = pattern.test(text)
  if (automatonBytesOf(pattern) !== bytesBefore) keep(keyOf(source, flags), pattern)
  return isMatch
}

export function inspectPattern(source: string, path: string, flags?: string): Problem[] {
  try {
    compilePattern(source, flags)
    return []
  } catch (error) {
    return [{ path, message: messageOf(error) }]
  }
}
