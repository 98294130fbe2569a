// Numbers that are spelled out in English.

const numbered = (words: string, valueAt: (index: number) => number): [string, number][] =>
  words.split(' ').map((word, index) => [word, valueAt(index)])

const CARDINALS = new Map([
  ...numbered('zero one two three four five six seven eight nine', (index) => index),
  ...numbered('ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen', (index) => index + 10),
  ...numbered('twenty thirty forty fifty sixty seventy eighty ninety', (index) => index * 10 + 20),
  ...numbered('thousand million billion trillion', (index) => 1000 ** (index + 1)),
  ['hundred', 100],
  ['dozen', 12],
])
const IRREGULAR_ORDINALS = new Map([
  ...numbered('first second third', (index) => index + 1),
  ...Object.entries({ fifth: 5, eighth: 8, ninth: 9, twelfth: 12 }),
])
const VALUES = new Map([
  ...CARDINALS,
  ...[...CARDINALS].map(([word, value]): [string, number] => [`${word.replace(/y$/, 'ie')}th`, value]),
  ...IRREGULAR_ORDINALS,
])

const WORD = `(?:${[...VALUES.keys()].join('|')})\\b`
const RUN = new RegExp(`\\b${WORD}(?:(?:[ -]|(?<=hundred|thousand) and )${WORD}){0,15}`, 'gi')

export interface SpelledNumber {
  value: number
  index: number
  end: number
  isOrdinal: boolean
}

/** "Two hundred and five" is one number, and "two three" is two. */
export function* spelledNumbersIn(text: string): Generator<SpelledNumber> {
  for (const { 0: run, index: offset } of text.matchAll(RUN)) {
    let current: SpelledNumber | undefined
    let [thousands, rest, room] = [0, 0, 0]
    for (const { 0: word, index } of run.toLowerCase().matchAll(/[a-z]+/g)) {
      const value = VALUES.get(word)
      if (value === undefined) continue
      const multiplies = value >= 100 || word === 'dozen'
      if (!current || current.isOrdinal || (!multiplies && value >= room)) {
        if (current) yield current
        current = { value, index: offset + index, end: 0, isOrdinal: false }
        ;[thousands, rest] = [0, 0]
      }
      if (value >= 1000) [thousands, rest] = [thousands + (rest || 1) * value, 0]
      else rest = multiplies ? (rest || 1) * value : rest + value
      room = value >= 100 ? value : value >= 20 ? 10 : 0
      current.value = thousands + rest
      current.end = offset + index + word.length
      current.isOrdinal = !CARDINALS.has(word)
    }
    if (current) yield current
  }
}

const IMPLIED = new Map([
  ...numbered('jan feb mar apr may jun jul aug sep oct nov dec', (index) => index + 1),
  ...numbered('january february march april may june july', (index) => index + 1),
  ...numbered('august september october november december', (index) => index + 8),
  ...Object.entries({ sept: 9, single: 1, once: 1, twice: 2, double: 2, both: 2, pair: 2, couple: 2, triple: 3 }),
  ...Object.entries({ half: 0.5, decade: 10, century: 100 }),
])
const IMPLYING = new RegExp(`\\b(?:${[...IMPLIED.keys()].join('|')})\\b`, 'gi')

/** The numbers that other words of a source stand for, such as the 3 of "March". */
export function impliedNumbersIn(text: string): number[] {
  return (text.match(IMPLYING) ?? []).flatMap((word) => (word === 'may' ? [] : (IMPLIED.get(word.toLowerCase()) ?? [])))
}
