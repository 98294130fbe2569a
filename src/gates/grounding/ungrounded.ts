// What a text states that its sources do not.
import { isObject } from '../../kernel/json.js'
import { parseJson } from '../../text/plain.js'
import { type Cited, citationsIn, CODE, MARKER } from './citations.js'
import { LINK, linksIn, withLinksAsWords } from './links.js'
import { blankOut, claimedFigures, statedValues, withPlainDigits } from './numbers.js'
import { quotationFinder, quotationsIn } from './quotations.js'

export const KINDS = ['numbers', 'quotations', 'citations', 'links'] as const
export type Kind = (typeof KINDS)[number]

export interface Ungrounded {
  kind: Kind
  text: string
  /** Whether it was sought only in the sources that its sentence cites. */
  isCited: boolean
}

/** The digit that ends a field's name, as in "line2", states nothing. */
const FIELD_NUMBER = /(?<=[a-z]_?)\d$/

function leavesOf(value: unknown): string[] {
  if (typeof value === 'string' || typeof value === 'number') return [String(value)]
  if (Array.isArray(value)) return value.flatMap(leavesOf)
  if (!isObject(value)) return []
  return Object.entries(value).flatMap(([key, each]) => [key.replace(FIELD_NUMBER, ''), ...leavesOf(each)])
}

/** Of an object, or of text that is JSON, the keys and values, each as a paragraph. */
export function textOf(value: unknown): string {
  const json = typeof value === 'string' && /^\s*[[{]/.test(value) ? parseJson(value) : undefined
  return leavesOf(json ? json.value : value).join('\n\n')
}

/** A source may have JSON among its paragraphs, as a conversation has a tool's result. Its escapes are read too. */
export function textOfSource(source: unknown): string {
  return textOf(source)
    .split('\n\n')
    .map((paragraph) => (paragraph.includes('\\') ? textOf(paragraph) : paragraph))
    .join('\n\n')
}

/** Gives a test of whether a key is in one of the cited sources, or in `allowed`. */
function keyFinder(
  sources: string[],
  allowed: string,
  keysOf: (text: string) => string[],
): (key: string, cited: Cited) => boolean {
  const free = new Set(keysOf(allowed))
  const holders = new Map<string, Set<number>>()
  for (const [place, source] of sources.entries())
    for (const key of keysOf(source)) holders.set(key, (holders.get(key) ?? new Set<number>()).add(place))
  return (key, cited) => {
    const places = holders.get(key)
    return free.has(key) || (places !== undefined && (cited?.some((place) => places.has(place)) ?? true))
  }
}

/** Each thing once, in the order of the content. */
export function findUngrounded(content: string, sources: string[], kinds: Kind[], allow: string[]): Ungrounded[] {
  const plain = withPlainDigits(content)
  // A few rare digits take two code units, and the places in `plain` are then not those in `content`.
  const written = plain.length === content.length ? content : plain
  const plainSources = sources.map(withPlainDigits)
  const allowed = withPlainDigits(allow.join('\n\n'))
  const prose = blankOut(plain, LINK)
  const citing = kinds.includes('citations')
    ? withLinksAsWords(plain).replace(CODE, (code) => 'X'.repeat(code.length))
    : ''
  const { unknown, citedAt } = citationsIn(citing, sources.length)

  const found: (Ungrounded & { index: number })[] = []
  function report(kind: Kind, index: number, end: number, cited: Cited): void {
    found.push({ kind, text: written.slice(index, end), index, isCited: cited !== undefined })
  }
  const allowedTexts = new Set(allow)
  for (const marker of unknown)
    if (!allowedTexts.has(marker.text)) found.push({ kind: 'citations', isCited: false, ...marker })

  const figures = kinds.includes('numbers') ? claimedFigures(blankOut(prose, MARKER)) : []
  if (figures.length > 0) {
    const isStated = keyFinder(plainSources, allowed, (text) => statedValues(blankOut(text, LINK)))
    for (const { index, end, readings, parts, otherHalf } of figures) {
      const cited = citedAt(index)
      const holds = (key: string): boolean => isStated(key, cited)
      if (readings.some(holds) || parts?.every(holds) || (otherHalf && holds(otherHalf))) continue
      const hasSign = readings[0]?.startsWith('-') ?? false
      report('numbers', hasSign ? plain.lastIndexOf('-', index) : index, end, cited)
    }
  }

  const links = kinds.includes('links') ? linksIn(plain) : []
  if (links.length > 0) {
    // Two links that only begin alike are not the same, so a short key is compared with whole ones alone.
    const keysIn = (text: string): string[] => linksIn(text).flatMap(({ key, shortKey }) => [key, `short ${shortKey}`])
    const isLinked = keyFinder(plainSources, allowed, keysIn)
    for (const { text, index, key, shortKey } of links) {
      const cited = citedAt(index)
      if (![key, shortKey, `short ${key}`].some((each) => isLinked(each, cited)))
        report('links', index, index + text.length, cited)
    }
  }

  const quotations = kinds.includes('quotations') ? quotationsIn(plain) : []
  if (quotations.length > 0) {
    const isQuoted = quotationFinder(plainSources.map((source) => blankOut(source, MARKER)))
    const isAllowed = quotationFinder(allow.map(withPlainDigits))
    for (const { index, end } of quotations) {
      const [text, cited] = [plain.slice(index, end), citedAt(end)]
      if (!isQuoted(text, cited) && !isAllowed(text, undefined)) report('quotations', index, end, cited)
    }
  }

  found.sort((a, b) => a.index - b.index)
  return [...new Map(found.map((each) => [`${each.kind} ${each.text}`, each])).values()]
}
