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
  parseDocument,
  type YAMLError,
} from 'yaml'
import { fromPointer, type Path } from '../kernel/json.js'
import { type Limits, nameLimit, tooDeep } from '../kernel/limits.js'
import { messageOf, quote } from '../kernel/wording.js'

export interface Slip {
  line: number
  message: string
}

export interface YamlReading {
  value?: unknown
  /** What can still be made of a file whose slips leave its structure whole, in which to look for more. */
  salvaged?: unknown
  slips: Slip[]
  /** The line of what a JSON pointer names, or of the nearest thing around it that exists. */
  lineOf: (pointer: string) => number
}

const UNQUOTED_TEMPLATE = 'YAML reads an unquoted {{ … }} as a map. Put the whole value in quotes: "{{ … }}".'
const CURES: Partial<Record<YAMLError['code'], string>> = {
  TAB_AS_INDENT: 'A tab cannot indent YAML. Use spaces.',
  DUPLICATE_KEY: 'This key is written twice. Keep one.',
  MULTIPLE_DOCS: 'A second YAML document starts here. Keep one in each file or request.',
  BLOCK_AS_IMPLICIT_KEY: 'The indentation is uneven, or a value holds ": " and needs quotes.',
}

function explain(error: YAMLError, line: string): string {
  const isTemplate =
    /(?:^\s*-|:)\s+\{[{%]/.test(line) && error.code !== 'DUPLICATE_KEY' && error.code !== 'TAB_AS_INDENT'
  return isTemplate ? UNQUOTED_TEMPLATE : (CURES[error.code] ?? `${error.message.replace(/\.$/, '')}.`)
}

/** Finds what would not become plain JSON, and adds up what the aliases expand to without expanding them. */
function measure(root: unknown, complain: (node: Node, message: string) => void): number {
  const anchorSizes = new Map<string, number | 'open'>()
  function sizeOf(node: unknown): number {
    if (isPair(node)) {
      if (isCollection(node.key)) complain(node.key, UNQUOTED_TEMPLATE)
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
    const merged = node.items.find((pair) => isScalar(pair.key) && pair.key.source === '<<')?.value
    for (const source of isSeq(merged) ? merged.items : [merged]) keepAsTyped(document, source, [key, ...rest])
  }
}

function offsetOf(document: Document, pointer: string): number {
  let node: unknown = document.contents
  let offset = document.contents?.range?.[0] ?? 0
  for (const key of fromPointer(pointer)) {
    const pair = isMap(node) ? node.items.find((each) => isScalar(each.key) && each.key.source === key) : undefined
    const place = isSeq(node) ? node.items[Number(key)] : pair?.key
    if (!isNode(place)) break
    offset = place.range?.[0] ?? offset
    node = pair ? pair.value : place
  }
  return offset
}

/** Leaves each map of the document with one of every key. */
export type SettleRepeats = (document: Document, lineAt: (offset: number) => number) => void

/**
 * The scalars at `verbatim` stay text, so that `version: 1.10` is not the number 1.1. JSON is YAML too.
 * Without `settleRepeats`, a key that is written twice is a slip.
 */
export function readYaml(text: string, verbatim: Path[], limits: Limits, settleRepeats?: SettleRepeats): YamlReading {
  const lineCounter = new LineCounter()
  const options = {
    lineCounter,
    merge: true,
    prettyErrors: false,
    schema: 'core',
    resolveKnownTags: false,
    logLevel: 'error' as const,
    uniqueKeys: !settleRepeats,
  }
  const document = parseDocument(text, options)
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line || 1
  const lineOf = (pointer: string): number => lineAt(offsetOf(document, pointer))

  const slips = new Map<number, Slip>()
  function complain(offset: number, words: (line: string) => string): void {
    const line = lineAt(offset)
    const { [line - 1]: start, [line]: end } = lineCounter.lineStarts
    // The first slip on a line causes the rest.
    if (!slips.has(line)) slips.set(line, { line, message: words(text.slice(start, end)) })
  }
  const unknownTags = document.warnings.filter(({ code }) => code === 'TAG_RESOLVE_FAILED')
  for (const error of [...document.errors, ...unknownTags]) complain(error.pos[0], (line) => explain(error, line))

  let salvaged: unknown
  try {
    const size = measure(document.contents, (node, message) => complain(node.range?.[0] ?? 0, () => message))
    if (size > limits.bodyBytes)
      complain(0, () => `With its aliases expanded it passes ${nameLimit(limits, 'bodyBytes')}.`)
    const isWhole = [...slips.values()].every(
      ({ message }) => message === UNQUOTED_TEMPLATE || message === CURES.DUPLICATE_KEY,
    )
    if (isWhole && size <= limits.bodyBytes) {
      settleRepeats?.(document, lineAt)
      for (const path of verbatim) keepAsTyped(document, document.contents, path)
      // The expanded size was checked above; the library's own count would refuse an anchor that is merely used often.
      salvaged = document.toJS({ maxAliasCount: -1 })
      if (slips.size === 0) return { value: salvaged, slips: [], lineOf }
    }
  } catch (error) {
    complain(0, () => (error instanceof RangeError ? tooDeep(limits) : `${messageOf(error)}.`))
  }
  return { salvaged, slips: [...slips.values()].sort((a, b) => a.line - b.line), lineOf }
}
