// Parsing cannot be stopped, and 8 MiB of `{},` take it a second and 170 MB. So a long body's bytes are scanned first.
import type { Problem } from '../kernel/errors.js'
import { toPointer } from '../kernel/json.js'
import { type Limits, tooDeep, tooManyValues } from '../kernel/limits.js'
import type { Opening } from '../kernel/validation.js'
import { parseJson } from './plain.js'

/** A shorter body is parsed within some tens of milliseconds, whatever it holds. */
const LONG_BODY_BYTES = 500_000
/** A body with more values than this is slow enough to parse that a look at its opening pays. */
const MANY_VALUES = 50_000
const OPENING_VALUES = 1000

const SPACE = 0x20
const QUOTE = 0x22
const COMMA = 0x2c
const OPEN_LIST = 0x5b
const BACKSLASH = 0x5c
const CLOSE_LIST = 0x5d
const OPEN_OBJECT = 0x7b
const CLOSE_OBJECT = 0x7d
/** 1 for each byte that the scan acts on. */
const IS_MARK = Uint8Array.from({ length: 256 }, (_, byte) => Number('",[]{}'.includes(String.fromCharCode(byte))))

/** A list or an object that the scan is inside. */
interface Level {
  isList: boolean
  /** The number of the member that the scan is in, and the byte at which that member starts. */
  index: number
  start: number
}

interface Survey {
  /** The first limit that the body passes, as `checkStorable` would word it. */
  problem?: Problem
  /** The first thousand or two values of a body that has many. */
  opening?: Opening
}

function closingQuote(bytes: Uint8Array, openingQuote: number): number {
  let at = openingQuote + 1
  while (at < bytes.length && bytes[at] !== QUOTE) at += bytes[at] === BACKSLASH ? 2 : 1
  return at
}

function isEmptyFrom(bytes: Uint8Array, start: number): boolean {
  let at = start
  while (at < bytes.length && (bytes[at] as number) <= SPACE) at++
  return bytes[at] === CLOSE_LIST || bytes[at] === CLOSE_OBJECT
}

/** Undefined for what is no JSON. */
function parsePart(part: Uint8Array, ending = ''): unknown {
  return parseJson(new TextDecoder().decode(part) + ending)?.value
}

function keyOf({ isList, index, start }: Level, bytes: Uint8Array): string | number {
  if (isList) return index
  const quote = bytes.indexOf(QUOTE, start)
  const key = quote < 0 ? undefined : parsePart(bytes.subarray(quote, closingQuote(bytes, quote) + 1))
  return typeof key === 'string' ? key : index
}

const pointerOf = (levels: Level[], bytes: Uint8Array): string => toPointer(levels.map((level) => keyOf(level, bytes)))
const closersOf = (levels: Level[]): string => levels.reduceRight((all, { isList }) => all + (isList ? ']' : '}'), '')

/** Takes time in proportion to the bytes, and hardly any memory. */
export function surveyJson(bytes: Uint8Array, limits: Limits): Survey {
  const { jsonValues, jsonDepth } = limits
  if (bytes.length <= Math.min(jsonValues, LONG_BODY_BYTES)) return {}
  // The scan is inside the first `depth` levels. Deeper ones are kept for reuse, since a body may open a million.
  const levels: Level[] = []
  let depth = 0
  let values = 1
  let cut: { at: number; levels: Level[] } | undefined
  for (let at = 0; at < bytes.length && values <= jsonValues; at++) {
    const byte = bytes[at] as number
    if (IS_MARK[byte] === 0) continue
    if (byte === QUOTE) at = closingQuote(bytes, at)
    else if (byte === OPEN_LIST || byte === OPEN_OBJECT) {
      if (depth >= jsonDepth) return { problem: { path: pointerOf(levels, bytes), message: tooDeep(limits) } }
      const level = (levels[depth++] ??= { isList: false, index: 0, start: 0 })
      level.isList = byte === OPEN_LIST
      level.index = 0
      level.start = at
      if (!isEmptyFrom(bytes, at + 1)) values++
    } else if (depth === 0) break
    else if (byte === COMMA) {
      const level = levels[depth - 1] as Level
      level.index++
      level.start = at
      const isInReach = ++values > OPENING_VALUES && values <= 2 * OPENING_VALUES
      // The shallowest comma leaves the fewest objects incomplete.
      if (isInReach && (!cut || depth < cut.levels.length))
        cut = { at, levels: structuredClone(levels.slice(0, depth)) }
    } else depth--
  }
  if (values > jsonValues) return { problem: { path: '', message: tooManyValues(limits) } }
  if (!cut || values <= MANY_VALUES) return {}
  const value = parsePart(bytes.subarray(0, cut.at), closersOf(cut.levels))
  return value === undefined ? {} : { opening: { value, cutIn: pointerOf(cut.levels.slice(0, -1), bytes) } }
}
