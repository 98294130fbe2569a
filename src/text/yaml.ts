// YAML 1.2 as people type it, with the place of every slip.
import {
  type Document,
  isAlias,
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  LineCounter,
  type Node,
  type Pair,
  parseDocument,
  type Scalar,
  visit,
  type YAMLError,
} from 'yaml'
import { fromPointer, type Path } from '../kernel/json.js'
import { type Limits, nameLimit, tooDeep } from '../kernel/limits.js'
import { messageOf, quote } from '../kernel/wording.js'
import { withUnixLines } from './plain.js'
import { textBefore } from './position.js'

export interface Slip {
  line: number
  message: string
}

export interface YamlReading {
  value?: unknown
  /** What can still be made of a file whose slips leave its structure whole, in which to look for more. */
  salvaged?: unknown
  slips: Slip[]
  /** The line of what a JSON pointer names, or of the nearest thing around it that exists. A `message` may place it within a template. */
  lineOf: (pointer: string, message?: string) => number
}

type Complain = (node: Node, message: string) => void

const UNQUOTED_TEMPLATE = 'YAML reads an unquoted {{ … }} as a map. Put the whole value in quotes: "{{ … }}".'
const NO_BREAK_SPACE = 'YAML takes a no-break space for a letter. Type a plain space in its place.'
const REPEATED_KEY = 'This key is written twice. Keep one.'
const CURES: Partial<Record<YAMLError['code'], string>> = {
  TAB_AS_INDENT: 'A tab cannot indent YAML. Use spaces.',
  MULTIPLE_DOCS: 'A second YAML document starts here. Keep one in each file or request.',
  BLOCK_AS_IMPLICIT_KEY: 'The indentation is uneven, or a value holds ": " and needs quotes.',
  MULTILINE_IMPLICIT_KEY: 'A key needs a colon and a space after it. Text of several lines goes under "key: |".',
  BAD_DQ_ESCAPE: 'In double quotes a backslash starts an escape. Write it twice, or use single quotes.',
  BAD_SCALAR_START: 'A value that starts with this sign needs quotes.',
}
/** Where YAML needs a plain one: in the indentation, or after a dash or a key. Text copied from a web page has them. */
const MISPLACED_NO_BREAK_SPACE = /^[ -]*(?:\w[\w-]*:)?\u00a0/

function explain({ code, message }: YAMLError, line: string): string {
  if (code !== 'TAB_AS_INDENT') {
    if (/(?:^\s*-|:)\s+\{[{%]/.test(line)) return UNQUOTED_TEMPLATE
    if (MISPLACED_NO_BREAK_SPACE.test(line)) return NO_BREAK_SPACE
    if (message.includes('flow') && line.includes('${')) return 'Inside { } or [ ], ${…} needs quotes.'
    if (line.startsWith('```')) return 'This is the fence of a Markdown code block. Remove it.'
  }
  if (message.startsWith('Unexpected scalar at node end'))
    return "Text follows a closing quote or bracket. Put the whole value in quotes; inside single ones, write ' twice."
  return CURES[code] ?? `${message.replace(/\.$/, '')}.`
}

/** Finds valid YAML that loses or changes what was typed, and that hardly anyone means. */
function findMisreadings(document: Document, text: string, complain: Complain): void {
  visit(document, {
    Map(_key, { flow, items }) {
      for (const { key, value } of flow ? items : []) {
        if (value !== null || !isScalar(key)) continue
        const cure = 'Put a space after a colon, and quotes around text that holds a comma or starts with a brace.'
        complain(key, `Inside { }, YAML reads ${quote(key.source ?? '')} as a key with no value. ${cure}`)
      }
    },
    Scalar(_key, node) {
      if (node.type !== 'PLAIN' || typeof node.value !== 'string') return
      if (MISPLACED_NO_BREAK_SPACE.test(node.value)) complain(node, NO_BREAK_SPACE)
      // As in "see order #12" and "ticket #{{ id }}".
      if (/^ #(?:\d|\{\{)/.test(text.slice(node.range?.[1])))
        complain(node, 'YAML drops all from " #" on. Put the whole value in quotes, or a space after a comment\'s #.')
    },
  })
}

/** Stands in for the library's `uniqueKeys`, which compares each key with all before it. */
export function repeatedKeysIn(document: Document): Scalar[] {
  const repeated: Scalar[] = []
  visit(document, {
    Map(_key, { items }) {
      const seen = new Set<unknown>()
      for (const key of items.map((pair) => pair.key).filter(isScalar)) {
        if (seen.has(key.value)) repeated.push(key)
        seen.add(key.value)
      }
    },
  })
  return repeated
}

/** Such as a postcode or a phone number. */
const NO_QUANTITY = /^(?:[-+]?0\d|\+\d{7})/
const WHOLE_NUMBER = /^(?:[-+]?\d+|0[xo]\w+)$/

/** Leaves as text what would lose a digit or a sign as a number, unless a tag asks for a number. */
function keepDigits(document: Document): void {
  visit(document, {
    Scalar(_key, node) {
      const { value, tag, source = '' } = node
      if (typeof value !== 'number') return
      if ((!tag && NO_QUANTITY.test(source)) || (WHOLE_NUMBER.test(source) && !Number.isSafeInteger(value)))
        node.value = source
    },
  })
}

function isMerge({ key }: Pair): boolean {
  return isScalar(key) && key.type === 'PLAIN' && key.source === '<<'
}

/** Finds what would not become plain JSON, and adds up what the aliases expand to without expanding them. */
function measure(root: unknown, complain: Complain): number {
  const anchorSizes = new Map<string, number | 'open'>()
  function sizeOf(node: unknown): number {
    if (isPair(node)) {
      if (isCollection(node.key)) complain(node.key, UNQUOTED_TEMPLATE)
      if (isMerge(node) && isScalar(node.value))
        complain(node.value, 'A merge takes a map or an alias, as in "<<: *name".')
      return sizeOf(node.key) + sizeOf(node.value)
    }
    if (isAlias(node)) {
      const size = anchorSizes.get(node.source)
      if (size === 'open') complain(node, `The alias *${node.source} is inside its own anchor, which makes a cycle.`)
      if (size === undefined)
        complain(node, `No anchor ${quote(node.source)} comes before. Quote text that starts with *.`)
      return typeof size === 'number' ? size : 0
    }
    if (!isNode(node)) return 0
    if (node.tag === '!')
      complain(node, 'YAML drops a "!" at the start of a value. Put the value in quotes; in a condition, write "not".')
    if (node.anchor) anchorSizes.set(node.anchor, 'open')
    const members: unknown[] = isCollection(node) ? node.items : []
    const size = members.reduce(
      (sum: number, member) => sum + sizeOf(member),
      isScalar(node) ? (node.source?.length ?? 1) : 1,
    )
    if (node.anchor) anchorSizes.set(node.anchor, size)
    return size
  }
  return sizeOf(root)
}

function keepAsTyped(document: Document, found: unknown, [key, ...rest]: Path): void {
  const node = isAlias(found) ? found.resolve(document) : found
  if (key === undefined) {
    if (isScalar(node) && node.value !== null && node.source !== undefined) node.value = node.source
  } else if (key === '*') {
    if (isSeq(node)) for (const item of node.items) keepAsTyped(document, item, rest)
  } else if (isMap(node)) {
    keepAsTyped(document, node.get(key, true), rest)
    const merged = node.items.find(isMerge)?.value
    for (const source of isSeq(merged) ? merged.items : [merged]) keepAsTyped(document, source, [key, ...rest])
  }
}

/** What gives one visible character of a scalar. The group catches an escape that gives white space, or nothing. */
const CHARACTERS: Partial<Record<Scalar.Type, RegExp>> = {
  QUOTE_SINGLE: /''|\S/gu,
  QUOTE_DOUBLE: /(\\[\sfnrtv_LP])|\\(?:x..|u.{4}|U.{8}|.)|\S/gu,
}

/** Where the text after `before` is written. YAML folds and indents white space, so only other characters are counted. */
function offsetWithin({ type = 'PLAIN', range }: Scalar, text: string, before: string): number | undefined {
  const [start = 0, end] = range ?? []
  const opening = type.startsWith('BLOCK') ? text.indexOf('\n', start) - start : Number(type.startsWith('QUOTE'))
  let left = before.match(/\S/gu)?.length ?? 0
  for (const { 1: blank, index } of text.slice(start + opening, end).matchAll(CHARACTERS[type] ?? /\S/gu))
    if (!blank && left-- === 0) return start + opening + index
  return undefined
}

function offsetOf(document: Document, text: string, pointer: string, message: string): number {
  let node: unknown = document.contents
  let offset = document.contents?.range?.[0] ?? 0
  for (const key of fromPointer(pointer)) {
    const pair = isMap(node) ? node.items.find((each) => isScalar(each.key) && each.key.source === key) : undefined
    const place = isSeq(node) ? node.items[Number(key)] : pair?.key
    if (!isNode(place)) return offset
    offset = place.range?.[0] ?? offset
    node = pair ? pair.value : place
  }
  if (!isScalar(node) || typeof node.value !== 'string') return offset
  const before = textBefore(node.value, message)
  return (before === undefined ? undefined : offsetWithin(node, text, before)) ?? offset
}

/** Leaves each map of the document with one of every key. */
export type SettleRepeats = (document: Document, lineAt: (offset: number) => number) => void

const OPTIONS = {
  merge: true,
  prettyErrors: false,
  schema: 'core',
  resolveKnownTags: false,
  // Keys are read as text, so that 007 does not become "7".
  stringKeys: true,
  logLevel: 'error',
} as const

/**
 * The scalars at `verbatim` stay text, so that `version: 1.10` is not the number 1.1. JSON is YAML too.
 * `settleRepeats` is for another tool's file, which is taken as that tool takes it, likely misreadings and all.
 */
export function readYaml(source: string, verbatim: Path[], limits: Limits, settleRepeats?: SettleRepeats): YamlReading {
  const text = withUnixLines(source)
  const lineCounter = new LineCounter()
  const document = parseDocument(text, { ...OPTIONS, lineCounter, uniqueKeys: false })
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line || 1
  const lineOf = (pointer: string, message = ''): number => lineAt(offsetOf(document, text, pointer, message))

  const slips = new Map<number, Slip>()
  function complainAt(offset: number, words: (line: string) => string): void {
    const line = lineAt(offset)
    const { [line - 1]: start, [line]: end } = lineCounter.lineStarts
    // The first slip on a line causes the rest.
    if (!slips.has(line)) slips.set(line, { line, message: words(text.slice(start, end)) })
  }
  const complain: Complain = (node, message) => complainAt(node.range?.[0] ?? 0, () => message)
  // `measure` has better words for a key that is no text.
  const errors = document.errors.filter(({ code }) => code !== 'NON_STRING_KEY')
  const unknownTags = document.warnings.filter(({ code }) => code === 'TAG_RESOLVE_FAILED')
  for (const error of [...errors, ...unknownTags]) complainAt(error.pos[0], (line) => explain(error, line))

  let salvaged: unknown
  try {
    if (!settleRepeats) for (const key of repeatedKeysIn(document)) complain(key, REPEATED_KEY)
    const size = measure(document.contents, complain)
    if (size > limits.bodyBytes)
      complainAt(0, () => `With its aliases expanded it passes ${nameLimit(limits, 'bodyBytes')}.`)
    const isWhole = [...slips.values()].every(
      ({ message }) => message === UNQUOTED_TEMPLATE || message === REPEATED_KEY,
    )
    if (isWhole && size <= limits.bodyBytes) {
      if (settleRepeats) settleRepeats(document, lineAt)
      else findMisreadings(document, text, complain)
      keepDigits(document)
      for (const path of verbatim) keepAsTyped(document, document.contents, path)
      // The expanded size was checked above; the library's own count would refuse an anchor that is merely used often.
      salvaged = document.toJS({ maxAliasCount: -1 })
      if (slips.size === 0) return { value: salvaged, slips: [], lineOf }
    }
  } catch (error) {
    complainAt(0, () => (error instanceof RangeError ? tooDeep(limits) : `${messageOf(error)}.`))
  }
  return { salvaged, slips: [...slips.values()].sort((a, b) => a.line - b.line), lineOf }
}
