import Type from 'typebox'
import { Choice, Strict } from '../../kernel/shapes.js'
import { plural, quoteAll } from '../../kernel/wording.js'
import { findPhrases } from '../../text/words.js'
import { blanksIn, Phrases } from './phrases.js'
import { fail, pass, requirementType } from './requirement-type.js'

export const forbiddenTerms = requirementType({
  type: 'forbidden_terms',
  isScored: false,
  criteria: Strict({
    terms: Phrases('Literal words or phrases.'),
    caseSensitive: Type.Optional(Type.Boolean()),
    match: Type.Optional(Choice(['stem', 'word', 'substring'], { description: '`word` by default.' })),
  }),

  inspect: ({ terms }) => blanksIn(terms, '/terms'),

  check({ terms, match = 'word', caseSensitive = false }, { unescaped }) {
    const foundTerms = findPhrases(unescaped, terms, { match, caseSensitive })
    if (foundTerms.length === 0) return pass('No forbidden term was found.', { foundTerms })
    const hint = `Remove or reword every use of ${quoteAll(foundTerms, 50)}.`
    return fail(0, `Found ${plural(foundTerms.length, 'forbidden term')}.`, hint, { foundTerms })
  },
})
