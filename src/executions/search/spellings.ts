// The ways in which a text may be written in stored JSON, as patterns for the database. They let through more than
// matches, and matching.ts then decides. Neither database folds the case of letters beyond ASCII by itself.
import { fold } from './matching.js'

/** For each place, the characters that may stand there. None means any text, as where "ß" may be "ss". */
type Spellings = string[][]

/** The letters that are neither the upper nor the lower case of what they fold to. */
const VARIANTS = Array.from('ıİςµϐϑϕϖϰϱϵϴẛǅǈǋǲ\u2126\u212b')

function spellingsOfOne(character: string): string[] {
  const folded = fold(character)
  if (Array.from(folded).length > 1 || character === '\u0307') return []
  return [...new Set([character, folded, folded.toLowerCase(), ...VARIANTS.filter((each) => fold(each) === folded)])]
}

export function spellingsOf(text: string): Spellings {
  const escaped = JSON.stringify(text).slice(1, -1)
  const places = Array.from(escaped.replace(/s{2,}/gi, 'ß'), spellingsOfOne)
  // A gap at either end says nothing.
  return places.slice(
    places.findIndex((each) => each.length > 0),
    places.findLastIndex((each) => each.length > 0) + 1,
  )
}

/** LIKE is the quickest. It serves where all letters with a case are ASCII, with any character for an "i". */
export function toLike(places: Spellings): string | undefined {
  if (places.some((each) => each.length > 1 && !each.some((one) => /[a-z]/.test(one)))) return undefined
  const parts = places.map((each) => {
    if (each.length > 2) return '_'
    return each[0]?.replace(/[%_!]/, '!$&') ?? '%'
  })
  return `%${parts.join('')}%`
}

/** For SQLite, one for each spelling of the first character: a pattern that begins with a set is ten times slower. */
export function toGlobs([first = [], ...others]: Spellings): string[] {
  const write = (each: string[]): string =>
    each.length > 1 ? `[${each.join('')}]` : (each[0]?.replace(/[*?[]/, '[$&]') ?? '*')
  return first.map((character) => `*${[[character], ...others].map(write).join('')}*`)
}

/** For PostgreSQL. */
export function toRegExp(places: Spellings): string {
  const write = (each: string[]): string =>
    each.length > 1 ? `[${each.join('')}]` : (each[0]?.replace(/[$()*+.?[\\\]^{|}]/, '\\$&') ?? '.*')
  return places.map(write).join('')
}
