import Type, { type Static } from 'typebox'
import { Fault } from '../../kernel/faults.js'
import { Choice, Strict } from '../../kernel/shapes.js'
import { clip, plural, quote } from '../../kernel/wording.js'
import { countMatches } from '../../text/count-matches.js'
import { countLinks, passagesOf } from '../../text/markdown.js'
import { inspectPattern } from '../../text/safe-pattern.js'
import { sentencesOf } from '../../text/sentences.js'
import { countPhrase, isBlank } from '../../text/words.js'
import type { Subject } from '../subject.js'
import { canPatternsBeSlow, describePattern, Flags } from './pattern.js'
import { fail, pass, requirementType } from './requirement-type.js'

function blocksOf(...types: string[]): (subject: Subject) => number {
  return ({ readable }) => readable.blocks.filter(({ type }) => types.includes(type)).length
}

/** In Markdown a line break inside a paragraph is a space. Inline code reads as a word that may open a sentence. */
function countSentences({ readable }: Subject): number {
  return passagesOf(readable, ['heading_open', 'th_open', 'td_open'])
    .map((passage) => passage.replaceAll('\n', ' ').replaceAll('\uFFFC', 'Code'))
    .reduce((sum, passage) => sum + sentencesOf(passage).length, 0)
}

/** Models also write lists with a bullet sign, which Markdown takes for the lines of a paragraph. */
function countListItems(subject: Subject): number {
  const bulleted = passagesOf(subject.readable).flatMap((passage) => passage.match(/^[ \t]*[•◦▪‣●][ \t]/gm) ?? [])
  return blocksOf('list_item_open')(subject) + bulleted.length
}

const COUNTERS = {
  sentences: countSentences,
  paragraphs: ({ readable }: Subject) =>
    readable.blocks.filter(({ type, level }) => type === 'paragraph_open' && level === 0).length,
  lines: ({ prose }: Subject) => prose.split('\n').filter((line) => /\S/.test(line)).length,
  list_items: countListItems,
  headings: blocksOf('heading_open'),
  code_blocks: blocksOf('fence', 'code_block'),
  links: ({ readable }: Subject) => countLinks(readable),
}

const Criteria = Strict({
  of: Type.Optional(Choice(Object.keys(COUNTERS) as (keyof typeof COUNTERS)[])),
  term: Type.Optional(Type.String({ description: 'A whole word or phrase, in any case.' })),
  pattern: Type.Optional(Type.String({ minLength: 1, description: 'In RE2 syntax.' })),
  flags: Flags,
  min: Type.Optional(Type.Integer({ minimum: 0 })),
  max: Type.Optional(Type.Integer({ minimum: 0 })),
  name: Type.Optional(Type.String({ description: 'What the hint calls the things, such as `placeholders`.' })),
})
type Criteria = Static<typeof Criteria>

function countIn(
  subject: Subject,
  { of, term, pattern = '', flags, min = 0, max }: Criteria,
): ReturnType<typeof countMatches> {
  if (of) return { count: COUNTERS[of](subject), isComplete: true }
  if (term) return { count: countPhrase(subject.unescaped, term), isComplete: true }
  const found = countMatches(subject.prose, pattern.normalize('NFC'), flags)
  if (found.isComplete || (max === undefined ? found.count >= min : found.count > max)) return found
  throw new Fault(
    'limit_exceeded',
    `The pattern /${clip(pattern, 200)}/ reads too far past each match to be counted in this text. Bound its repeats, as in .{0,80}.`,
  )
}

function describeAmount(amount: number, { of, term, pattern = '', flags, name }: Criteria): string {
  if (name) return `${amount} ${name}`
  if (of) return plural(amount, of.slice(0, -1).replace('_', ' '))
  if (term) return `${plural(amount, 'use')} of ${quote(term)}`
  return `${plural(amount, 'place')} with ${describePattern(pattern, flags)}`
}

function describeRange({ min, max }: Criteria): string {
  if (max === undefined) return `at least ${min}`
  if (max === 0) return 'none'
  if (min === max) return `exactly ${max}`
  return min ? `${min} to ${max}` : `at most ${max}`
}

export const count = requirementType({
  type: 'count',
  isScored: false,
  criteria: Criteria,

  *inspect({ of, term, pattern, flags, min, max, name }) {
    if ([of, term, pattern].filter((each) => each !== undefined).length !== 1)
      yield { path: '', message: 'Give exactly one of `of`, `term` and `pattern`.' }
    if (min === undefined && max === undefined) yield { path: '', message: 'Give `min`, `max` or both.' }
    if (min === 0 && max === undefined)
      yield { path: '/min', message: 'Every count is at least 0, so nothing could fail. Raise it, or give `max`.' }
    if ((min ?? 0) > (max ?? Infinity))
      yield { path: '/min', message: `min ${min} is over max ${max}, so nothing could pass.` }
    for (const [key, text] of Object.entries({ term, name }))
      if (text !== undefined && isBlank(text)) yield { path: `/${key}`, message: 'Must not be blank.' }
    if (pattern !== undefined) yield* inspectPattern(pattern, '/pattern', flags)
    else if (flags !== undefined) yield { path: '/flags', message: 'Only a `pattern` takes `flags`.' }
  },

  canBeSlow: ({ pattern = '' }) => canPatternsBeSlow([pattern]),

  check(criteria, subject) {
    const { min = 0, max = Infinity } = criteria
    const { count: found, isComplete } = countIn(subject, criteria)
    const details = { count: found, min: criteria.min, max: criteria.max }
    const figures = `has ${isComplete ? '' : 'at least '}${describeAmount(found, criteria)}, and must have ${describeRange(criteria)}.`
    if (found >= min && found <= max) return pass(`The content ${figures}`, details)
    const atLeast = min === max && isComplete ? '' : 'at least '
    const [score, change] =
      found < min ? [found / min, `Add ${atLeast}${min - found}`] : [max / found, `Remove ${atLeast}${found - max}`]
    return fail(score, `The content ${figures}`, `It ${figures} ${change}.`, details)
  },
})
