// Finding words and phrases in any script.
import { stem } from 'porter2'
import { foldCase } from './plain.js'
import { rememberingWords } from './word-memory.js'

/** Scripts with no space to mark the end of a word. Korean is among them because it joins particles to its words. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}ー`
const WORD = String.raw`[[\p{L}\p{M}\p{N}]--[${UNSPACED}]]{1,256}`
/** The signs that end "C++" and "C#", before a version too. Only a single letter takes a "#": "order# 7" holds "order". */
const NAME_SIGNS = String.raw`(?:\+\+|#(?<=\b[A-Za-z]#))(?![A-Za-z])`
/** A word, or any other single character. */
const TOKEN = new RegExp(String.raw`${WORD}(?:${NAME_SIGNS})?|[^]`, 'gv')
const HAS_UNSPACED = new RegExp(`[${UNSPACED}]`, 'u')
const INVISIBLE = /[\p{Default_Ignorable_Code_Point}\0]/gu
const BOUNDARY = '\0'
/** These two are sought in a text that has been delimited. */
const EMPHASIS = new RegExp(`[*_\`]${BOUNDARY}?`, 'g')
const SPACE_BEFORE_SPACE = new RegExp(` ${BOUNDARY}?(?= )`, 'g')

export interface Matching {
  match: 'stem' | 'word' | 'substring'
  caseSensitive: boolean
}

function stemOf(word: string): string {
  if (!/^[A-Za-z]{3,}$/.test(word)) return word
  // The stemmer leaves the plural of a word without vowels alone, as in "LLMs".
  const root = stem(word.toLowerCase()).replace(/(?<=^[^aeiouy]+[^aeiouys])s$/, '')
  // The stemmer takes lower case only, so the capitals are put back.
  return root.replace(/./g, (letter, index: number) => (word.charAt(index) < 'a' ? letter.toUpperCase() : letter))
}

const rememberedStemOf = rememberingWords(stemOf)

/** Without the differences that a reader does not see: widths, ligatures, and kinds of quote, hyphen and space. */
export function evenOut(text: string): string {
  // A trademark sign would become letters, and join the word before it.
  return text
    .replace(/[™℠]/g, '®')
    .normalize('NFKC')
    .replace(INVISIBLE, '')
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/[\u2010-\u2013]/g, '-')
    .replace(/\s{2,}|[^\S ]/g, ' ')
    .trim()
}

function fold(text: string, { caseSensitive }: Matching): string {
  return caseSensitive ? evenOut(text) : foldCase(evenOut(text))
}

/** Marks where the words of a folded text end, so that finding a phrase is a search for a substring. */
function delimit(folded: string, { match }: Matching): string {
  if (match === 'substring') return folded
  const tokens = folded.match(TOKEN) ?? []
  const words = match === 'word' ? tokens : tokens.map((token) => (token.length < 3 ? token : rememberedStemOf(token)))
  return BOUNDARY + words.join(BOUNDARY) + BOUNDARY
}

const searchFormOf = (text: string, matching: Matching): string => delimit(fold(text, matching), matching)

/** Markdown's emphasis may start or end inside a phrase. */
const withoutEmphasis = (delimited: string): string => delimited.replace(EMPHASIS, '').replace(SPACE_BEFORE_SPACE, '')

/** Those of `phrases` that are in `text`. */
export function findPhrases(text: string, phrases: string[], matching: Matching): string[] {
  const folded = fold(text, matching)
  let delimited: string | undefined
  let plain: string | undefined
  return phrases.filter((phrase) => {
    const sought = searchFormOf(phrase, matching)
    // Most forbidden words are not there even as letters, and then the text need not be cut into words.
    if (matching.match === 'word' && !folded.includes(sought.slice(1, sought.indexOf(BOUNDARY, 1)))) return false
    delimited ??= delimit(folded, matching)
    if (delimited.includes(sought)) return true
    if (!sought.includes(' ') || !/[*_`]/.test(text)) return false
    return (plain ??= withoutEmphasis(delimited)).includes(sought)
  })
}

/** How often `phrase` stands in `text` as whole words, in any case. Uses do not overlap. */
export function countPhrase(text: string, phrase: string): number {
  const matching: Matching = { match: 'word', caseSensitive: false }
  const sought = searchFormOf(phrase, matching)
  let searched = searchFormOf(text, matching)
  if (sought.includes(' ') && !/[*_`]/.test(sought)) searched = withoutEmphasis(searched)
  let count = 0
  // Two uses side by side share the boundary between them.
  for (let at = searched.indexOf(sought); at >= 0; at = searched.indexOf(sought, at + Math.max(sought.length - 1, 1)))
    count++
  return count
}

/** The first of each group of phrases that would match the same text. */
export function distinctPhrases(phrases: string[], matching: Matching): string[] {
  const firsts = new Map<string, string>()
  for (const phrase of phrases) {
    const form = searchFormOf(phrase, matching)
    if (!firsts.has(form)) firsts.set(form, phrase)
  }
  return [...firsts.values()]
}

export function isBlank(phrase: string): boolean {
  return !phrase.replace(INVISIBLE, '').trim()
}

const segmenter = new Intl.Segmenter('en', { granularity: 'word' })

/** What stands between spaces and holds a letter or digit; in a script without spaces, the words of its dictionary. */
export function countWords(text: string): number {
  let count = 0
  for (const run of text.split(/\s+/)) {
    if (!HAS_UNSPACED.test(run) || /\p{sc=Hangul}/u.test(run)) {
      if (/[\p{L}\p{N}]/u.test(run)) count++
      continue
    }
    // The segmenter copies its whole input for each word, so it is given a clause at a time.
    for (const clause of run.match(/[^\p{P}]{1,200}/gu) ?? []) {
      for (const { isWordLike } of segmenter.segment(clause)) if (isWordLike) count++
    }
  }
  return count
}
