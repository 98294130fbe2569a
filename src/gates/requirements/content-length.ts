import Type from 'typebox'
import { Choice, Strict } from '../../kernel/shapes.js'
import { plural } from '../../kernel/wording.js'
import { countCodePoints } from '../../text/plain.js'
import { countTokens, loadTokenizer } from '../../text/tokens.js'
import { countWords } from '../../text/words.js'
import { fail, pass, requirementType } from './requirement-type.js'

const UNITS = {
  chars: { noun: 'character', count: countCodePoints },
  words: { noun: 'word', count: countWords },
  tokens: { noun: 'token', count: countTokens },
}

export const contentLength = requirementType({
  type: 'content_length',
  isScored: true,
  criteria: Strict({
    minLength: Type.Optional(Type.Integer({ minimum: 0 })),
    maxLength: Type.Optional(Type.Integer({ minimum: 0 })),
    unit: Type.Optional(Choice(['chars', 'words', 'tokens'], { description: '`chars` by default.' })),
  }),

  *inspect({ minLength, maxLength }) {
    if (minLength === undefined && maxLength === undefined)
      yield { path: '', message: 'Give `minLength`, `maxLength` or both.' }
    if ((minLength ?? 0) > (maxLength ?? Infinity)) {
      yield {
        path: '/minLength',
        message: `minLength ${minLength} is over maxLength ${maxLength}, so nothing could pass.`,
      }
    }
  },

  async load({ unit }) {
    if (unit === 'tokens') await loadTokenizer()
  },

  check({ minLength, maxLength, unit = 'chars' }, { text }) {
    const { noun, count } = UNITS[unit]
    const actualLength = count(text)
    const details = { actualLength, minLength, maxLength, unit }
    const length = `The content has ${plural(actualLength, noun)}`
    if (minLength !== undefined && actualLength < minLength) {
      const hint = `Add at least ${plural(minLength - actualLength, noun)}: it has ${actualLength}, and needs ${minLength} or more.`
      return fail(actualLength / minLength, `${length}, under the minimum of ${minLength}.`, hint, details)
    }
    if (maxLength !== undefined && actualLength > maxLength) {
      const hint = `Cut at least ${plural(actualLength - maxLength, noun)}: it has ${actualLength}, and may have ${maxLength} at most.`
      return fail(maxLength / actualLength, `${length}, over the maximum of ${maxLength}.`, hint, details)
    }
    return pass(`${length}, which is within bounds.`, details)
  },
})
