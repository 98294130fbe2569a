import Type, { type Static } from 'typebox'
import { Choice, Strict } from '../../kernel/shapes.js'
import { plural, quoteAll } from '../../kernel/wording.js'
import { distinctPhrases, findPhrases, type Matching } from '../../text/words.js'
import { blanksIn, Phrases } from './phrases.js'
import { fail, pass, requirementType } from './requirement-type.js'

const Criteria = Strict({
  keywords: Phrases('Words or phrases.'),
  minMatches: Type.Optional(Type.Integer({ minimum: 0, description: 'All of them by default.' })),
  caseSensitive: Type.Optional(Type.Boolean()),
  match: Type.Optional(Choice(['stem', 'word', 'substring'], { description: '`stem` by default.' })),
})

function matchingOf({ match = 'stem', caseSensitive = false }: Static<typeof Criteria>): Matching {
  return { match, caseSensitive }
}

/** Two spellings of one keyword are one match. Two keywords that merely share a stem stay two. */
function keywordsOf(criteria: Static<typeof Criteria>): string[] {
  return distinctPhrases(criteria.keywords, { ...matchingOf(criteria), match: 'substring' })
}

function describeLack(needed: number, missing: number): string {
  if (needed < missing) return `at least ${needed} more of these`
  return needed > 1 ? 'each of these' : 'this'
}

export const keywordPresence = requirementType({
  type: 'keyword_presence',
  isScored: true,
  criteria: Criteria,

  *inspect(criteria) {
    yield* blanksIn(criteria.keywords, '/keywords')
    const { length } = keywordsOf(criteria)
    if ((criteria.minMatches ?? 0) > length) {
      yield {
        path: '/minMatches',
        message: `minMatches is ${criteria.minMatches}, with only ${plural(length, 'distinct keyword')} to match.`,
      }
    }
  },

  check(criteria, { unescaped }) {
    const keywords = keywordsOf(criteria)
    const foundKeywords = findPhrases(unescaped, keywords, matchingOf(criteria))
    const found = new Set(foundKeywords)
    const missingKeywords = keywords.filter((keyword) => !found.has(keyword))
    const matchCount = found.size
    const requiredMatches = criteria.minMatches ?? keywords.length
    const details = { foundKeywords, missingKeywords, matchCount, requiredMatches }
    const message = `Found ${matchCount} of ${plural(keywords.length, 'keyword')}; ${requiredMatches} needed.`
    if (matchCount >= requiredMatches) return pass(message, details)

    const which = describeLack(requiredMatches - matchCount, missingKeywords.length)
    const figures =
      requiredMatches < keywords.length ? ` It has ${matchCount} of the keywords, and needs ${requiredMatches}.` : ''
    const hint = `Mention ${which}${criteria.caseSensitive ? ', with the same capitals' : ''}: ${quoteAll(missingKeywords, 50)}.${figures}`
    return fail(matchCount / requiredMatches, message, hint, details)
  },
})
