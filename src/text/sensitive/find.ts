// The one search behind the requirement `sensitive_data` and the filter `redact`.
import { fromEntries, isObject, mapValues } from '../../kernel/json.js'
import { endOfString } from '../exact-json.js'
import { parseJson } from '../plain.js'
import { DETECTORS, type SensitiveKind } from './detectors.js'
import { type Place, placeUnder, TOP } from './labels.js'
import { type Edit, rewrite, type Span, withPlainSigns } from './rewrite.js'

export interface Finding extends Span {
  kind: SensitiveKind
  value: string
}

interface SearchInput {
  /** The content's texts and numbers, one to a line. Every span is a part of this. */
  source: string
  /** These put labels before values, and undo JSON's escapes. */
  edits: Edit[]
  /** The numbers of JSON that was given as text, by where their digits start. */
  numbers: Map<number, Span>
}

/** A key with neither a digit nor an `@` is a name, and so only a label. */
function keysToSearch(value: unknown, keys = new Set<string>()): Set<string> {
  if (typeof value !== 'object' || value === null) return keys
  if (isObject(value)) for (const key of Object.keys(value)) if (/[@\p{Nd}]/u.test(key)) keys.add(key)
  for (const member of Object.values(value)) keysToSearch(member, keys)
  return keys
}

function renameKeys(value: unknown, names: Map<string, string>): unknown {
  if (Array.isArray(value)) return value.map((item) => renameKeys(item, names))
  if (!isObject(value)) return value
  return fromEntries(Object.entries(value).map(([key, member]) => [names.get(key) ?? key, renameKeys(member, names)]))
}

function mapLeaves(value: unknown, change: (leaf: string | number, place: Place) => unknown, place = TOP): unknown {
  if (typeof value === 'string' || typeof value === 'number') return change(value, place)
  if (Array.isArray(value)) return value.map((item) => mapLeaves(item, change, place))
  return isObject(value) ? mapValues(value, (member, key) => mapLeaves(member, change, placeUnder(place, key))) : value
}

function addLabel({ edits }: SearchInput, { label }: Place, start: number): void {
  if (label) edits.push({ start, end: start, text: label })
}

/** Reads JSON that is about to be added to the source. */
function readJsonText(input: SearchInput, json: string, top: Place): void {
  const offset = input.source.length
  const [tokens, colon] = [/["[\]{}]|-?\d[\d.eE+-]*/g, /\s*:/y]
  const parents: Place[] = []
  let place = top
  for (let found = tokens.exec(json); found; found = tokens.exec(json)) {
    const { 0: token, index } = found
    const start = offset + index
    if (token === '{' || token === '[') parents.push(place)
    else if (token === '}' || token === ']') place = parents.pop() ?? top
    else if (token === '"') {
      colon.lastIndex = tokens.lastIndex = endOfString(json, index) + 1
      const quoted = json.slice(index, tokens.lastIndex)
      if (colon.test(json)) place = placeUnder(parents.at(-1) ?? top, JSON.parse(quoted) as string)
      else addLabel(input, place, start + 1)
      if (!quoted.includes('\\')) continue
      for (const { 0: escape, index: at } of quoted.matchAll(/\\(?:u.{4}|.)/g)) {
        const text = JSON.parse(`"${escape}"`) as string
        input.edits.push({ start: start + at, end: start + at + escape.length, text })
      }
    } else {
      addLabel(input, place, start)
      input.numbers.set(token.startsWith('-') ? start + 1 : start, { start, end: start + token.length })
    }
  }
}

function read(content: unknown): SearchInput {
  const input: SearchInput = { source: '', edits: [], numbers: new Map() }
  mapLeaves(content, (leaf, place) => {
    const text = String(leaf)
    const isJson = /^\s*[[{"]/.test(text) && /["\]}]$/.test(text.trimEnd()) && parseJson(text.trim())
    if (isJson) readJsonText(input, text, place)
    else addLabel(input, place, input.source.length)
    input.source += `${text}\n`
  })
  return input
}

/** In order. Findings that overlap become one, named after the first. */
function withoutOverlaps(findings: Finding[]): Finding[] {
  const kept: Finding[] = []
  for (const finding of findings.sort((a, b) => a.start - b.start || b.end - a.end)) {
    const last = kept.at(-1)
    if (last && finding.start < last.end) last.end = Math.max(last.end, finding.end)
    else kept.push(finding)
  }
  return kept
}

function search({ source, edits }: SearchInput, kinds: SensitiveKind[], checkTime?: () => void): Finding[] {
  const { text, sourceOf } = withPlainSigns(source, edits)
  return [...new Set(kinds)].flatMap((kind) => {
    checkTime?.()
    return withoutOverlaps(
      Array.from(DETECTORS[kind].find(text), ({ value, index, end = index + value.length }) => ({
        kind,
        value,
        ...sourceOf({ start: index, end }),
      })),
    )
  })
}

/** The findings are in order, and their spans are parts of `source`. */
export function findSensitive(content: unknown, kinds: SensitiveKind[]): { source: string; findings: Finding[] } {
  const input = read([content, [...keysToSearch(content)]])
  return { source: input.source, findings: search(input, kinds).sort((a, b) => a.start - b.start) }
}

function redactLeaves(content: unknown, kinds: SensitiveKind[], checkTime?: () => void): unknown {
  const input = read(content)
  const marks = withoutOverlaps(search(input, kinds, checkTime)).map(({ kind, start, end }): Edit => {
    const number = input.numbers.get(start)
    // The quotes keep JSON valid where a number stood.
    return number
      ? { ...number, end: Math.max(end, number.end), text: `"[${kind}]"` }
      : { start, end, text: `[${kind}]` }
  })
  let [offset, next] = [0, 0]
  return mapLeaves(content, (leaf) => {
    const text = String(leaf)
    const edits: Edit[] = []
    for (let mark = marks[next]; mark && mark.start < offset + text.length; mark = marks[++next]) {
      edits.push({ start: Math.max(mark.start - offset, 0), end: mark.end - offset, text: mark.text })
      // A private key may go on in the next item of a list of lines.
      if (mark.end > offset + text.length) break
    }
    offset += text.length + 1
    return edits.length > 0 ? rewrite(text, edits).text : leaf
  })
}

/** `content` in the same shape, with `[kind]` for each finding. `checkTime` may throw to end the search. */
export function redact(content: unknown, kinds: SensitiveKind[], checkTime?: () => void): unknown {
  const keys = [...keysToSearch(content)]
  const [redacted, redactedKeys] = redactLeaves([content, keys], kinds, checkTime) as [unknown, string[]]
  const names = new Map<string, string>()
  // The numbers keep two keys of one kind from becoming the same key.
  for (const [index, key] of keys.entries())
    if (redactedKeys[index] !== key) names.set(key, `${redactedKeys[index]} ${names.size + 1}`)
  return names.size > 0 ? renameKeys(redacted, names) : redacted
}
