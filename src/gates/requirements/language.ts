import Type from 'typebox'
import { Strict } from '../../kernel/shapes.js'
import { quote } from '../../kernel/wording.js'
import { LANGUAGE_CODES, likelyLanguagesOf, loadLanguages, nameOfLanguage } from '../../text/languages.js'
import { passagesOf } from '../../text/markdown.js'
import { fail, pass, requirementType } from './requirement-type.js'

const ADDRESS = /(?<![\w.+-])(?:[a-z][\w+.-]{0,20}:\/\/|www\.|[\w.+-]{1,64}@)[!-~]+/gi
const LINK_TARGET_OR_TAG = /\]\([^\s()[\]]*\)|<\/?[a-z][^<>]*>/gi

export const language = requirementType({
  type: 'language',
  isScored: false,
  criteria: Strict({
    allowed: Type.Array(Type.String(), { minItems: 1, description: 'ISO 639-1 codes, such as `de`.' }),
  }),

  inspect: ({ allowed }) =>
    allowed.flatMap((code, index) => {
      if (LANGUAGE_CODES.includes(code)) return []
      const message = `Unknown language ${quote(code)}. Choose from these ISO 639-1 codes: ${LANGUAGE_CODES.join(', ')}.`
      return { path: `/allowed/${index}`, message }
    }),

  load: loadLanguages,

  check({ allowed }, { readable }) {
    const text = passagesOf(readable).join('\n').replace(LINK_TARGET_OR_TAG, ' ').replace(ADDRESS, ' ')
    const likely = likelyLanguagesOf(text)
    if (!likely) return pass('The content is too short to tell its language.', { language: null, allowed })
    const fitting = likely.find((code) => allowed.includes(code))
    if (fitting) return pass(`The content reads as ${nameOfLanguage(fitting)}.`, { language: fitting, allowed })

    const [found = null] = likely
    const seen = found ? nameOfLanguage(found) : 'another language'
    const wanted = [...new Set(allowed)].map(nameOfLanguage).join(' or ')
    const hint = `Write all of it in ${wanted}: it reads as ${seen}.`
    return fail(0, `The content reads as ${seen}, not ${wanted}.`, hint, { language: found, allowed })
  },
})
