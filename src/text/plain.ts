import { isObject } from '../kernel/json.js'
import { messageOf } from '../kernel/wording.js'
import { parseExact } from './exact-json.js'

/** Text as it is judged, whichever editor or system saved it. */
function normalize(text: string): string {
  return withUnixLines(text).normalize('NFC')
}

/** Each string of `value`, keys too. */
export function normalizeJson(value: unknown): unknown {
  if (typeof value === 'string') return normalize(value)
  if (Array.isArray(value)) return value.map(normalizeJson)
  if (!isObject(value)) return value
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [normalize(key), normalizeJson(each)]))
}

export function withUnixLines(text: string): string {
  return text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n')
}

/** Counted from 1. */
export function lineAt(text: string, index: number): number {
  return text.slice(0, index).split('\n').length
}

export function countCodePoints(text: string): number {
  const surrogatePair = /[\ud800-\udbff][\udc00-\udfff]/g
  let count = text.length
  while (surrogatePair.test(text)) count--
  return count
}

/** By way of capitals, so that "Straße" and "STRASSE" meet. The "İ" of Turkish leaves a dot behind, which is dropped. */
export function foldCase(text: string): string {
  return text.toLowerCase().toUpperCase().toLowerCase().replaceAll('ς', 'σ').replaceAll('i\u0307', 'i')
}

const utf8 = new TextDecoder('utf-8', { fatal: true })

/** Bytes as UTF-8 text, less a byte order mark. Throws on any other encoding. */
export function decodeUtf8(bytes: Uint8Array): string {
  return utf8.decode(bytes)
}

/** `error` is from reading the bytes, or from `decodeUtf8`. */
export function cannotBeRead(name: string, error: unknown): string {
  const cause = error instanceof TypeError ? 'It is not UTF-8 text. Save it as UTF-8.' : messageOf(error)
  return `${name}: Cannot be read. ${cause}`
}

export function parseJson(text: string): { value: unknown } | undefined {
  try {
    return { value: parseExact(text) }
  } catch {
    return undefined
  }
}
