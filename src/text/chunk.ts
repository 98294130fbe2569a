import { parseMarkdown } from './markdown.js'
import { withUnixLines } from './plain.js'
import { countTokens, startWithin } from './tokens.js'

const UNCUTTABLE = new Set(['fence', 'code_block', 'table_open'])
/** Where a long block may be cut, from the best place to the worst. */
const BREAKS = [/[.!?…]["'”’)\]]{0,3}\s+|[。！？][」』”]?\s*|\n(?= {0,8}(?:[-*+]|\d{1,9}[.)]) )/gu, /\s+/gu]

interface Span {
  text: string
  isWhole: boolean
}

interface Block {
  /** The blank lines between it and the block before. */
  gap: string
  text: string
  spans: Span[]
}

function blocksOf(text: string): Block[] {
  const lines = text.split('\n')
  const starts = new Set([0])
  const isWhole = new Uint8Array(lines.length)
  for (const { type, level, map } of parseMarkdown(text).blocks) {
    if (map && level === 0) starts.add(map[0])
    if (map && UNCUTTABLE.has(type)) isWhole.fill(1, map[0], map[1])
  }

  let previousEnd = 0
  return [...starts].flatMap((start, index, all) => {
    let end = all[index + 1] ?? lines.length
    while (end > start && !lines[end - 1]?.trim()) end--
    if (end === start) return []
    const spans: Span[] = []
    for (let line = start; line < end; line++) {
      const span = { text: lines[line] + (line + 1 < end ? '\n' : ''), isWhole: isWhole[line] === 1 }
      const last = spans.at(-1)
      if (last?.isWhole === span.isWhole) last.text += span.text
      else spans.push(span)
    }
    const gap = ['', ...lines.slice(previousEnd, start), ''].join('\n')
    previousEnd = end
    return { gap, spans, text: lines.slice(start, end).join('\n') }
  })
}

function cutAfter(text: string, places: RegExp): string[] {
  const ends = [...text.matchAll(places)].map((found) => found.index + found[0].length)
  return [...ends, text.length].map((end, index) => text.slice(ends[index - 1] ?? 0, end)).filter(Boolean)
}

/** The largest parts of `text` that each fit. Joined, they are `text` again. */
function partsOf(text: string, maxTokens: number, [places, ...worsePlaces] = BREAKS): string[] {
  if (places) {
    const fits = (part: string): boolean => countTokens(part.trimEnd()) <= maxTokens
    return cutAfter(text, places).flatMap((part) => (fits(part) ? part : partsOf(part, maxTokens, worsePlaces)))
  }
  const parts: string[] = []
  for (let rest = text; rest; rest = rest.slice(parts.at(-1)?.length)) {
    const [firstCharacter = ''] = rest
    parts.push(startWithin(rest, maxTokens) || firstCharacter)
  }
  return parts
}

/** Fills pieces in order. Parts are counted one by one, with what joins them, since recounting each piece is quadratic. */
class Packer {
  readonly pieces: string[] = []
  readonly #maxTokens: number
  #room = -Infinity

  constructor(maxTokens: number) {
    this.#maxTokens = maxTokens
  }

  add(joint: string, text: string, tokens: number): void {
    // One space belongs to the token of the word after it; any other joint is at most its own tokens.
    const joined = joint === ' ' ? countTokens(joint + text) : countTokens(joint) + tokens
    if (joined <= this.#room) {
      this.pieces.push(`${this.pieces.pop()}${joint}${text}`)
      this.#room -= joined
    } else {
      this.pieces.push(text)
      this.#room = this.#maxTokens - tokens
    }
  }

  endPiece(): void {
    this.#room = -Infinity
  }
}

/** Cuts between top-level Markdown blocks; inside one only when it is too long alone, and never in code or a table. */
export function chunk(text: string, maxTokens: number): string[] {
  const packer = new Packer(maxTokens)
  for (const block of blocksOf(withUnixLines(text))) {
    const tokens = countTokens(block.text)
    if (tokens <= maxTokens) {
      packer.add(block.gap, block.text, tokens)
      continue
    }
    packer.endPiece()
    let space = ''
    for (const part of block.spans.flatMap((span) => (span.isWhole ? span.text : partsOf(span.text, maxTokens)))) {
      const words = part.trimEnd()
      if (words) packer.add(space, words, countTokens(words))
      space = (words ? '' : space) + part.slice(words.length)
    }
    packer.endPiece()
  }
  return packer.pieces
}
