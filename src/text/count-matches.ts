// Counting a pattern's matches in linear time. One RE2 search is linear, but each of many may read to the text's end.
import { compilePattern, re2 } from './safe-pattern.js'

/** An ordinary pattern reads each character a few times. */
const READS_PER_CHARACTER = 40
const FREE_READS = 200_000

/** A text that counts how many of its characters RE2 has read. */
class MeteredText extends String {
  reads = 0
  readonly #text: string

  constructor(text: string) {
    super(text)
    this.#text = text
  }

  override charCodeAt(index: number): number {
    this.reads++
    return this.#text.charCodeAt(index)
  }
}

/** Matches do not overlap, and an empty one does not count. Counting stops early if it reads the text too often. */
export function countMatches(text: string, source: string, flags = ''): { count: number; isComplete: boolean } {
  // The extra flag gets a copy of the pattern, to go without the prefilter, which scans ahead anew for each match.
  const pattern = compilePattern(source, `${flags}g`)
  pattern.re2().prefilter = null
  const metered = new MeteredText(text)
  const matcher = pattern.matcher(re2().MatcherInput.utf16(metered))
  let count = 0
  while (matcher.find()) {
    if (matcher.end() > matcher.start()) count++
    if (metered.reads > FREE_READS + READS_PER_CHARACTER * text.length) return { count, isComplete: false }
  }
  return { count, isComplete: true }
}
