// Users' regular expressions run on RE2, in time linear in the text. Only a JSON Schema's may fall back to RegExp.
import type * as Re2 from 're2js'
import { ByteCache, MIB } from '../kernel/cache.js'
import type { Problem } from '../kernel/errors.js'
import { Fault } from '../kernel/faults.js'
import { onFirstUse } from '../kernel/first-use.js'
import { clip, messageOf } from '../kernel/wording.js'

export const re2 = onFirstUse<typeof Re2>('re2js')

const compiled = new ByteCache<Re2.RE2JS>(32 * MIB)
const PATTERN_BYTES = 8000
const INSTRUCTION_BYTES = 100

const keyOf = (source: string, flags: string): string => `${flags}/${source}`

/** Matching builds an automaton, which the pattern keeps, and which can grow to 8 MB. */
function automatonBytesOf(pattern: Re2.RE2JS): number {
  const automaton = pattern.re2().lazyDFA as { maxMem: number; memBudget: number } | null
  return automaton ? automaton.maxMem - automaton.memBudget : 0
}

function keep(key: string, pattern: Re2.RE2JS): void {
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
export function compilePattern(source: string, flags = ''): Re2.RE2JS {
  const key = keyOf(source, flags)
  let pattern = compiled.get(key)
  if (pattern) return pattern
  const mistyped = whyMistyped(source)
  if (mistyped) throw new Error(`Not a valid pattern: ${mistyped}.`)
  const { RE2JS } = re2()
  const bitOf: Record<string, number> = { i: RE2JS.CASE_INSENSITIVE, m: RE2JS.MULTILINE, s: RE2JS.DOTALL }
  const bits = flags.split('').reduce((all, flag) => all | (bitOf[flag] ?? 0), 0)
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

function problemsOf(path: string, compile: () => unknown): Problem[] {
  try {
    compile()
    return []
  } catch (error) {
    return [{ path, message: messageOf(error) }]
  }
}

export function inspectPattern(source: string, path: string, flags?: string): Problem[] {
  return problemsOf(path, () => compilePattern(source, flags))
}

/** Patterns that RE2 has refused, so that each check against their schemas need not parse them again. */
const refused = new ByteCache<Problem>(MIB)

export function isLinearPattern(source: string): boolean {
  if (refused.get(source)) return false
  const [problem] = inspectPattern(source, '')
  if (problem) refused.set(source, problem, 100 + 2 * (source.length + problem.message.length))
  return !problem
}

/** Without the `u` flag, RegExp reads these as plain letters: `\Z`, `\p{L}`, `\u{1F600}`, `[:alpha:]` and their like. */
const MISREAD_WITHOUT_FLAG = /\\(?![bBcdDfknrsStuvwWx])[a-zA-Z]|\\u\{|\[:\w+:\]/

function compileBacktracking(source: string): RegExp {
  const mistyped = whyMistyped(source)
  if (mistyped) throw new Error(`Not a valid pattern: ${mistyped}.`)
  try {
    return new RegExp(source, 'u')
  } catch (strictError) {
    // The `u` flag also refuses harmless escapes such as `\_`, which other languages allow.
    const isLoose = problemsOf('', () => new RegExp(source)).length === 0
    if (isLoose && !MISREAD_WITHOUT_FLAG.test(source.replaceAll('\\\\', ''))) return new RegExp(source)
    const cause = messageOf(strictError).split(': ').at(-1)?.toLowerCase()
    throw new Error(`Not a valid pattern: ${cause}. Write it as JavaScript would.`, { cause: strictError })
  }
}

/** The test of a JSON Schema's pattern. Unless `isLinearPattern`, it can run without end, and belongs in the pool. */
export function schemaPatternOf(source: string): (text: string) => boolean {
  if (isLinearPattern(source)) return (text) => matchesPattern(text, source)
  const pattern = compileBacktracking(source)
  return (text) => {
    try {
      return pattern.test(text)
    } catch {
      // RegExp finds out only when it runs that its program, or the stack that it backtracks with, is too large.
      throw new Fault('limit_exceeded', `The pattern /${clip(source, 200)}/ needs too much memory for this text.`)
    }
  }
}

export function inspectSchemaPattern(source: string, path: string): Problem[] {
  return problemsOf(path, () => schemaPatternOf(source))
}
