// Citation markers, and the sources that each sentence is held to.
import { lowerBound } from '../../text/binary-search.js'
import { sentencesOf } from '../../text/sentences.js'
import { blankOut, withPlainDigits } from './numbers.js'

/** `[1]`, `[^1]`, `[1, 2]` and `[1-3]`, also with Markdown's escapes. Four digits in brackets are a year. */
export const MARKER = /\[\^?\d{1,3}(?: ?[,;–-] ?\d{1,3}){0,30}\\?\]/g
/** In code, `items[0]` is no marker. */
export const CODE = /```[^]*?```|`[^`\n]+`/g
const HEADING = /^ {0,3}#{1,6} .*/gm
/** A sentence that cites more is held to all sources, so that the work for each of its claims is bounded. */
const MOST_CITED = 50

/** Places in the list of sources, from 0. Undefined stands for all of them. */
export type Cited = number[] | undefined

export interface Citations {
  unknown: { text: string; index: number }[]
  citedAt: (index: number) => Cited
}

function sentenceEnds(text: string): number[] {
  let end = 0
  return sentencesOf(text).map((sentence) => (end = text.indexOf(sentence, end) + sentence.length))
}

export function citationsIn(text: string, sourceCount: number): Citations {
  const markers = [...text.matchAll(MARKER)]
  const ends = markers.length > 0 ? sentenceEnds(text) : []
  const bySentence = new Map<number, Set<number>>()
  const unknown: Citations['unknown'] = []
  for (const { 0: marker, index } of markers) {
    const sentence = lowerBound(ends, index + 1)
    const cited = bySentence.get(sentence) ?? new Set()
    bySentence.set(sentence, cited)
    for (const [range, from, to = from] of marker.matchAll(/(\d+)(?: ?[–-] ?(\d+))?/g)) {
      const [first, last] = [Math.min(Number(from), Number(to)), Math.max(Number(from), Number(to))]
      if (first < 1 || last > sourceCount) unknown.push({ text: `[${range}]`, index })
      else for (let each = first; each <= Math.min(last, first + MOST_CITED); each++) cited.add(each - 1)
    }
  }
  const lists = new Map<number, Cited>()
  for (const [sentence, cited] of bySentence)
    if (cited.size > 0 && cited.size <= MOST_CITED) lists.set(sentence, [...cited])
  return { unknown, citedAt: (index) => lists.get(lowerBound(ends, index + 1)) }
}

/** The sentences that have no marker, each once and as `content` writes it. Headings and code need none. */
export function uncitedSentences(content: string): string[] {
  const prose = blankOut(blankOut(content, CODE), HEADING)
  const uncited = new Set<string>()
  let end = 0
  for (const sentence of sentencesOf(prose)) {
    end = prose.indexOf(sentence, end) + sentence.length
    if (withPlainDigits(sentence).search(MARKER) < 0) uncited.add(content.slice(end - sentence.length, end))
  }
  return [...uncited]
}
