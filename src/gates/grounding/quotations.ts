// Finds quotations, and seeks their words in the sources.
import { Fault } from '../../kernel/faults.js'
import { lowerBound } from '../../text/binary-search.js'
import { foldCase } from '../../text/plain.js'
import { countWords, evenOut } from '../../text/words.js'
import type { Cited } from './citations.js'

const FEWEST_WORDS = 4
/** No body holds its own opening sign, so a quotation that is never closed is read only once. */
const QUOTATION =
  /(?<![\dA-Za-z])"(?!\s)[^"]*"|„[^„“”]*[“”]|“[^“”]*”|«[^«»]*»|»(?!\s)[^«»]*«|「[^「」]*」|『[^『』]*』|(?<![^\s(])["“”](?!\s)[^"“”]*["”]|(?<![\p{L}\d])['‘](?=\p{L})(?:[^'‘’\n]|(?<=\p{L})['’](?=\p{L})){1,2000}['’](?![\p{L}\d])/gu
/** An ellipsis, or an editor's words in brackets. */
const GAP = /…|\. ?\. ?\.|\[[^[\]]*\]/
/** A first letter whose case was changed to fit the sentence, as in "[W]e will". */
const CHANGED_CASE = /\[(\p{L})\](?=\p{L})/gu
/** In a script without spaces, each character is sought as a word. */
const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]`
const WORD = new RegExp(String.raw`${UNSPACED}|[[\p{L}\p{M}\p{N}]--${UNSPACED}]{1,256}`, 'gv')
/** The lengths of the runs of words that are indexed, each when it is first needed. */
const WIDTHS = [32, 16, 8, 4, 2, 1]
const BETWEEN_SOURCES = -1
const STEPS_FOR_EACH_WORD = 200

export function quotationsIn(text: string): { index: number; end: number }[] {
  return [...text.matchAll(QUOTATION)]
    .filter(([quotation]) => countWords(quotation) >= FEWEST_WORDS)
    .map(({ 0: quotation, index }) => ({ index: index + 1, end: index + quotation.length - 1 }))
}

function wordsOf(text: string): string[] {
  const joined = foldCase(evenOut(text)).replace(/'|(?<=\d),(?=\d{3})/g, '')
  return joined.match(WORD) ?? []
}

function hashAt(words: number[], start: number, width: number): number {
  let hash = 0
  for (let at = start; at < start + width; at++) hash = Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d) + (words[at] ?? 0)
  return hash & 0x3fffffff
}

/** Gives a test of whether a quotation stands in one of the cited sources. */
export function quotationFinder(sources: string[]): (quotation: string, cited: Cited) => boolean {
  const ids = new Map<string, number>()
  const words: number[] = []
  const ends = sources.map((source) => {
    for (const word of wordsOf(source)) {
      if (!ids.has(word)) ids.set(word, ids.size + 1)
      words.push(ids.get(word) ?? 0)
    }
    return words.push(BETWEEN_SOURCES)
  })
  const indexes = new Map<number, Map<number, number[]>>()
  let stepsLeft = STEPS_FOR_EACH_WORD * (words.length + 10_000)

  function step(): true {
    if (stepsLeft-- > 0) return true
    throw new Fault('limit_exceeded', 'The sources repeat themselves too much to seek so many quotations in them.')
  }

  function indexOf(width: number): Map<number, number[]> {
    const index = indexes.get(width) ?? new Map<number, number[]>()
    if (indexes.has(width)) return index
    for (let at = 0; at + width <= words.length; at++) {
      const hash = hashAt(words, at, width)
      if (!index.get(hash)?.push(at)) index.set(hash, [at])
    }
    indexes.set(width, index)
    return index
  }

  /** Gives a search for the end of the piece's next occurrence. It tries only the places of the piece's rarest run. */
  function searchFor(piece: number[]): (from: number, to: number) => number | undefined {
    const width = WIDTHS.find((each) => each <= piece.length) ?? 1
    const runs = piece.slice(width - 1).map((_word, at) => indexOf(width).get(hashAt(piece, at, width)) ?? [])
    const places = runs.reduce((rarest, each) => (each.length < rarest.length ? each : rarest))
    const offset = runs.indexOf(places)
    return (from, to) => {
      for (let place = lowerBound(places, from + offset); step() && place < places.length; place++) {
        const start = (places[place] ?? 0) - offset
        if (start >= to) break
        if (piece.every((word, at) => step() && words[start + at] === word)) return start + piece.length
      }
      return undefined
    }
  }

  const startOf = (source: number): number => ends[source - 1] ?? 0

  function stands(quotation: string, cited: Cited): boolean {
    const pieces = quotation
      .replace(CHANGED_CASE, '$1')
      .split(GAP)
      .map((piece) => wordsOf(piece).map((word) => ids.get(word) ?? 0))
    stepsLeft += STEPS_FOR_EACH_WORD * pieces.flat().length
    const searches = pieces.filter((piece) => piece.length > 0).map(searchFor)
    function standsBetween(first: number, last: number): boolean {
      let [source, from, next] = [first, startOf(first), 0]
      for (let search = searches[0]; search; search = searches[next]) {
        const end = search(from, startOf(last + 1))
        if (end === undefined) return false
        const foundIn = lowerBound(ends, end)
        // All pieces must be in one source, so a piece that is only in a later one starts the search again there.
        ;[source, from, next] = foundIn === source ? [source, end, next + 1] : [foundIn, startOf(foundIn), 0]
      }
      return true
    }
    return cited ? cited.some((source) => standsBetween(source, source)) : standsBetween(0, sources.length - 1)
  }

  const known = new Map<string, boolean>()
  return (quotation, cited) => {
    const key = `${cited?.join() ?? ''} ${quotation}`
    const isFound = known.get(key) ?? stands(quotation, cited)
    known.set(key, isFound)
    return isFound
  }
}
