import Type from 'typebox'
import { Fault } from '../../kernel/faults.js'
import type { JsonObject } from '../../kernel/json.js'
import type { Limits } from '../../kernel/limits.js'
import { Choice, Strict } from '../../kernel/shapes.js'
import { clip, describeValue, plural, quoteAll } from '../../kernel/wording.js'
import { Renderer } from '../../text/liquid/render.js'
import { normalizeJson } from '../../text/plain.js'
import { inspectOverContent } from '../content-templates.js'
import { uncitedSentences } from '../grounding/citations.js'
import { findUngrounded, type Kind, KINDS, textOf, textOfSource, type Ungrounded } from '../grounding/ungrounded.js'
import { fail, pass, requirementType } from './requirement-type.js'

const DEFAULT_KINDS: Kind[] = ['numbers', 'citations', 'links']
const MOST_LISTED = 100
const MOST_NAMED = 30
const LONGEST_TEXT = 500

function sourcesOf(template: unknown, metadata: JsonObject, limits: Limits): string[] {
  const given =
    template === undefined ? metadata.source : new Renderer({ metadata }, limits).value(normalizeJson(template))
  const sources = (Array.isArray(given) ? given : [given]).map(textOfSource)
  if (sources.some((source) => source.trim())) return sources
  const name = template === undefined ? 'metadata.source' : '`sources`'
  const state = given === undefined ? 'missing' : given && typeof given === 'object' ? 'empty' : describeValue(given)
  throw new Fault(
    'template_error',
    `There is no source to check against: ${name} is ${state}. Give a text, an object, or a list of those.`,
  )
}

function hintFor(ungrounded: Ungrounded[], sourceCount: number): string {
  const advice: Record<Kind, string> = {
    numbers: 'Give each number as its source does, or leave it out.',
    quotations: 'Quote word for word, or drop the quotation marks.',
    citations: `Cite only ${sourceCount === 1 ? '[1]' : `[1] to [${sourceCount}]`}.`,
    links: 'Copy each link from a source, or leave it out.',
  }
  return KINDS.flatMap((kind) => {
    const complaints = [false, true].flatMap((isCited) => {
      const texts = ungrounded.filter((each) => each.kind === kind && each.isCited === isCited).map(({ text }) => text)
      const place = isCited ? 'the sources that their sentences cite' : 'any source'
      const flaw = kind === 'citations' ? 'name no source' : `are not in ${place}`
      return texts.length > 0 ? [`These ${kind} ${flaw}: ${quoteAll(texts, MOST_NAMED)}.`] : []
    })
    return complaints.length > 0 ? [...complaints, advice[kind]] : []
  }).join(' ')
}

function hintForUncited(sentences: string[]): string {
  if (sentences.length === 0) return ''
  const advice = 'End each with the number of its source in brackets, or leave it out.'
  return `These sentences cite no source: ${quoteAll(sentences, MOST_NAMED)}. ${advice}`
}

export const grounded = requirementType({
  type: 'grounded',
  isScored: false,
  criteria: Strict({
    sources: Type.Optional(
      Type.Unknown({
        description:
          'A text, an object or a list of those, with templates over `metadata`. By default `metadata.source`.',
      }),
    ),
    kinds: Type.Optional(
      Type.Array(Choice([...KINDS]), { minItems: 1, description: 'By default all but `quotations`.' }),
    ),
    allow: Type.Optional(
      Type.Array(Type.Union([Type.String(), Type.Number()]), { description: 'What may appear without a source.' }),
    ),
    mustCite: Type.Optional(
      Type.Boolean({ description: 'Whether each sentence must cite a source. It adds `citations` to `kinds`.' }),
    ),
  }),

  inspect: ({ sources }) => inspectOverContent('template', sources, '/sources', ['metadata']),

  check({ sources: template, kinds = DEFAULT_KINDS, allow = [], mustCite }, { text, metadata }, { limits }) {
    const sources = sourcesOf(template, metadata, limits)
    const allowed = allow.map((each) => String(each).normalize('NFC'))
    const content = textOf(text)
    const lacking = findUngrounded(content, sources, mustCite ? [...kinds, 'citations'] : kinds, allowed)
    const uncited = mustCite ? uncitedSentences(content) : []
    const found = [...lacking, ...uncited.map((sentence) => ({ kind: 'citations', text: sentence }))]
    const ungrounded = found
      .slice(0, MOST_LISTED)
      .map((each) => ({ kind: each.kind, text: clip(each.text, LONGEST_TEXT) }))
    const details = { count: found.length, ungrounded }
    if (found.length === 0) return pass('Nothing was found that the sources lack.', details)
    return fail(
      0,
      `Found ${plural(found.length, 'thing')} that the sources lack.`,
      `${hintFor(lacking, sources.length)} ${hintForUncited(uncited)}`.trim(),
      details,
    )
  },
})
