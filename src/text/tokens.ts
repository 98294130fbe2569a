// Counts in o200k: exact for OpenAI's current models, an estimate for the others.
import type { Message } from '../kernel/shapes.js'
import { rememberingWords } from './word-memory.js'

type Tokenizer = typeof import('gpt-tokenizer/encoding/o200k_base')

/** `<|endoftext|>` in a user's text is text. */
const AS_TEXT = { disallowedSpecial: new Set<string>() }
/** Merging takes time by the square of an unbroken run's length, so longer runs are counted in parts. */
const LONGEST_RUN = 256
const RUN = new RegExp(
  String.raw`[\p{L}\p{M}]{1,${LONGEST_RUN}}|[^\s\p{L}\p{N}]{1,${LONGEST_RUN}}|\s{1,${LONGEST_RUN}}`,
  'gu',
)

let tokenizer: Tokenizer | undefined

/** The tables take about 70 MB, so they are loaded only by those who count. */
export async function loadTokenizer(): Promise<void> {
  tokenizer ??= await import('gpt-tokenizer/encoding/o200k_base')
}

function loaded(): Tokenizer {
  if (!tokenizer) throw new Error('Tokens were counted before loadTokenizer')
  return tokenizer
}

function* partsOf(text: string): Generator<string> {
  let start = 0
  for (const { 0: run, index } of text.length > LONGEST_RUN ? text.matchAll(RUN) : []) {
    if (run.length < LONGEST_RUN) continue
    yield text.slice(start, index + run.length)
    start = index + run.length
  }
  yield text.slice(start)
}

/** The end of the word at `start`. It is cut where the tokenizer always would: before a lone space. */
function endOfWord(text: string, start: number): number {
  for (let index = text.indexOf(' ', start + 1); index > 0; index = text.indexOf(' ', index + 1))
    if (isPrintableAscii(text, index - 1) && isPrintableAscii(text, index + 1)) return index
  return text.length
}

function isPrintableAscii(text: string, index: number): boolean {
  const code = text.charCodeAt(index)
  return code > 0x20 && code < 0x7f
}

const countWord = rememberingWords((word) => {
  let count = 0
  for (const part of partsOf(word)) count += loaded().countTokens(part, AS_TEXT)
  return count
})

export function countTokens(text: string): number {
  let count = 0
  let start = 0
  while (start < text.length) {
    const end = endOfWord(text, start)
    count += countWord(text, start, end)
    start = end
  }
  return count
}

export function countContentTokens(messages: Message[]): number {
  return messages.reduce((sum, { content }) => sum + countTokens(content), 0)
}

/** The longest start of `text` within `maxTokens`, cut between characters. It costs what it keeps, not what it drops. */
export function startWithin(text: string, maxTokens: number): string {
  let [length, room] = [0, maxTokens]
  while (length < text.length) {
    const word = text.slice(length, endOfWord(text, length))
    const count = word.length > LONGEST_RUN ? undefined : countWord(word)
    const start = count !== undefined && count <= room ? word : startOfUnspaced(word, room)
    length += start.length
    if (start.length < word.length) break
    room -= count ?? countWord(word)
  }
  return text.slice(0, length)
}

function startOfUnspaced(text: string, maxTokens: number): string {
  // No token is longer than a run, and few are longer than 8 characters.
  const likely = text.slice(0, (Math.max(maxTokens, 0) + 1) * 8)
  const start = encodeUntil(likely, maxTokens)
  return start.length < likely.length || likely === text
    ? start
    : encodeUntil(text.slice(0, (likely.length / 8) * LONGEST_RUN), maxTokens)
}

function encodeUntil(text: string, maxTokens: number): string {
  let length = 0
  let room = maxTokens
  for (const part of partsOf(text)) {
    for (const tokens of loaded().encodeGenerator(part, AS_TEXT)) {
      const word = loaded().decode(tokens)
      if (tokens.length > room) return text.slice(0, length + startOfRun(word, room).length)
      length += word.length
      room -= tokens.length
    }
  }
  return text.slice(0, length)
}

function startOfRun(word: string, maxTokens: number): string {
  const characters = Array.from(word)
  let [fits, tooLong] = [0, characters.length]
  while (tooLong - fits > 1) {
    const middle = (fits + tooLong) >>> 1
    if (countTokens(characters.slice(0, middle).join('')) <= maxTokens) fits = middle
    else tooLong = middle
  }
  return characters.slice(0, fits).join('')
}
