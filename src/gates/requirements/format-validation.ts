import Type from 'typebox'
import { isCollection, parseAllDocuments } from 'yaml'
import { Choice, Strict } from '../../kernel/shapes.js'
import { quote } from '../../kernel/wording.js'
import { headingsOf, type Markdown } from '../../text/markdown.js'
import type { Subject } from '../subject.js'
import { whyNotJson } from './json-schema.js'
import { fail, pass, requirementType } from './requirement-type.js'

/** Each gives what to change, or nothing when the content is in that format. */
const FORMATS = {
  markdown: () => undefined,
  plaintext: () => undefined,
  json: whyNotJson,
  yaml({ text }: Subject) {
    const documents = parseAllDocuments(text, { prettyErrors: false })
    const [error] = documents.flatMap(({ errors }) => errors)
    if (error)
      return `Give valid YAML: line ${text.slice(0, error.pos[0]).split('\n').length} has an error (${error.message}).`
    // Any sentence is a YAML scalar, so only structure counts.
    const isStructured = documents.some(({ contents }) => isCollection(contents))
    return isStructured ? undefined : 'Give YAML: a map or a list, with no prose or code fence around it.'
  },
}
type Format = keyof typeof FORMATS

function needs(hint: string, ...types: string[]): (markdown: Markdown) => string | undefined {
  // The items of a tight list are paragraphs too, marked as hidden.
  return ({ blocks }) => (blocks.some(({ type, hidden }) => types.includes(type) && !hidden) ? undefined : hint)
}

/** Each gives what to change, or nothing when the rule holds. */
const RULES = {
  has_paragraphs: needs('Write at least one paragraph of prose.', 'paragraph_open'),
  has_headings: needs('Add at least one Markdown heading, such as "## Summary".', 'heading_open'),
  has_lists: needs(
    'Add at least one Markdown list, with "- " or "1. " before each item.',
    'bullet_list_open',
    'ordered_list_open',
  ),
  has_code_blocks: needs('Add at least one code block, fenced with ```.', 'fence', 'code_block'),
  has_tables: needs('Add at least one Markdown table, with a "|---|---|" line under its header.', 'table_open'),
  has_links({ blocks, inline }: Markdown) {
    const candidates = blocks.filter(({ type, content }) => type === 'inline' && /[[<]|:\/\//.test(content))
    const hasLink = candidates.some(({ content }) => inline(content).some(({ type }) => type === 'link_open'))
    return hasLink ? undefined : 'Add at least one link, as [text](https://…).'
  },
  proper_headings(markdown: Markdown) {
    const slips = headingsOf(markdown).flatMap(({ level, text }, index, all) => {
      const levelBefore = all[index - 1]?.level ?? level
      if (!text) return `Heading number ${index + 1} is empty: give it text, or remove it.`
      return level > levelBefore + 1
        ? `The heading ${quote(text)} skips from level ${levelBefore} to ${level}: make it level ${levelBefore + 1}.`
        : []
    })
    return slips.slice(0, 10).join(' ') || undefined
  },
}
type Rule = keyof typeof RULES

const ALL_FORMATS = Object.keys(FORMATS) as Format[]

function findFormat(allowed: Format[], subject: Subject): { format: string | null; hint?: string } {
  const stated = subject.metadata.format
  const candidates = typeof stated === 'string' ? allowed.filter((format) => format === stated) : allowed
  if (typeof stated === 'string' && candidates.length === 0) {
    return { format: stated, hint: `Give it as ${allowed.join(' or ')}: the format ${quote(stated)} is not allowed.` }
  }
  const hints: string[] = []
  for (const format of candidates) {
    const hint = FORMATS[format](subject)
    if (hint === undefined) return { format }
    hints.push(hint)
  }
  return { format: typeof stated === 'string' ? stated : null, hint: hints.join(' Or else: ') }
}

export const formatValidation = requirementType({
  type: 'format_validation',
  isScored: true,
  criteria: Strict({
    allowedFormats: Type.Optional(Type.Array(Choice(ALL_FORMATS), { minItems: 1, description: 'Any by default.' })),
    structureRules: Type.Optional(Type.Array(Choice(Object.keys(RULES) as Rule[]))),
  }),

  *inspect({ allowedFormats, structureRules = [] }) {
    if (!allowedFormats && structureRules.length === 0)
      yield { path: '', message: 'Give `allowedFormats`, `structureRules` or both.' }
  },

  check({ allowedFormats = ALL_FORMATS, structureRules = [] }, subject) {
    const { format, hint: formatHint } = findFormat(allowedFormats, subject)
    const rules = [...new Set(structureRules)].map((rule) => [rule, RULES[rule](subject.markdown)] as const)
    const details = {
      format,
      structureChecks: Object.fromEntries(rules.map(([rule, hint]) => [rule, hint === undefined])),
    }
    const checks = [['format', formatHint] as const, ...rules]
    const failed = checks.filter(([, hint]) => hint !== undefined)
    if (failed.length === 0)
      return pass(`The content is ${format}${rules.length > 0 ? ', with the structure asked for' : ''}.`, details)
    const message = `Failed ${failed.length} of ${checks.length} checks: ${failed.map(([name]) => name).join(', ')}.`
    return fail(
      (checks.length - failed.length) / checks.length,
      message,
      failed.map(([, hint]) => hint).join(' '),
      details,
    )
  },
})
