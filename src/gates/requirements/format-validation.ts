import Type from 'typebox'
import { type Alias, type Document, isAlias, isCollection, parseAllDocuments, visit } from 'yaml'
import { Choice, Strict } from '../../kernel/shapes.js'
import { quote } from '../../kernel/wording.js'
import { countLinks, headingsOf, insideOnlyFence, type Markdown } from '../../text/markdown.js'
import { lineAt } from '../../text/plain.js'
import { repeatedKeysIn } from '../../text/yaml.js'
import { Subject } from '../subject.js'
import { whyNotJson } from './json-schema.js'
import { fail, pass, requirementType } from './requirement-type.js'

/** The parser accepts an alias that has no anchor, which is how it reads Markdown's emphasis in `title: *Draft*`. */
function aliasesWithoutAnchor(document: Document): Alias[] {
  const anchors = new Set<string | undefined>()
  const found: Alias[] = []
  visit(document, {
    Node(_key, node) {
      if (!isAlias(node)) anchors.add(node.anchor)
      else if (!anchors.has(node.source)) found.push(node)
    },
  })
  return found
}

function whyNotYaml({ text }: Subject): string | undefined {
  const documents = parseAllDocuments(text, { prettyErrors: false, uniqueKeys: false })
  const [error] = documents.flatMap(({ errors }) => errors)
  if (error) return `Give valid YAML: line ${lineAt(text, error.pos[0])} has an error (${error.message}).`
  const [key] = documents.flatMap(repeatedKeysIn)
  if (key) return `Give valid YAML: line ${lineAt(text, key.range?.[0] ?? 0)} has an error (Map keys must be unique).`
  const [alias] = documents.flatMap(aliasesWithoutAnchor)
  if (alias)
    return `Give valid YAML: on line ${lineAt(text, alias.range?.[0] ?? 0)}, quote the text that starts with *.`
  // Any sentence is a YAML scalar, so only structure counts.
  const isStructured = documents.some(({ contents }) => isCollection(contents))
  return isStructured ? undefined : 'Give YAML: a map or a list, with no prose or code fence around it.'
}

/** Each gives what to change, or nothing when the content is in that format. */
const FORMATS = { markdown: () => undefined, plaintext: () => undefined, json: whyNotJson, yaml: whyNotYaml }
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
  has_links: (markdown: Markdown) =>
    countLinks(markdown) > 0 ? undefined : 'Add at least one link, as [text](https://…).',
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

/** Without `allowed` any format will do, even a stated one that cannot be checked. */
function findFormat(allowed: Format[] | undefined, subject: Subject): { format: string | null; hint?: string } {
  const { format: stated } = subject.metadata
  if (typeof stated === 'string') {
    const format = (allowed ?? ALL_FORMATS).find((each) => each === stated.toLowerCase())
    if (format) return { format, hint: FORMATS[format](subject) }
    const hint = allowed && `Give it as ${allowed.join(' or ')}: the format ${quote(stated)} is not allowed.`
    return { format: stated, hint }
  }
  const hints: string[] = []
  for (const format of allowed ?? ALL_FORMATS) {
    const hint = FORMATS[format](subject)
    if (hint === undefined) return { format }
    hints.push(hint)
  }
  return { format: null, hint: hints.join(' Or else: ') }
}

export const formatValidation = requirementType({
  type: 'format_validation',
  isScored: true,
  criteria: Strict({
    allowedFormats: Type.Optional(Type.Array(Choice(ALL_FORMATS), { minItems: 1, description: 'Any by default.' })),
    structureRules: Type.Optional(Type.Array(Choice(Object.keys(RULES) as Rule[]))),
    allowFence: Type.Optional(Type.Boolean({ description: 'Whether JSON or YAML in one code fence counts.' })),
  }),

  *inspect({ allowedFormats, structureRules = [] }) {
    if (!allowedFormats && structureRules.length === 0)
      yield { path: '', message: 'Give `allowedFormats`, `structureRules` or both.' }
  },

  check({ allowedFormats, structureRules = [], allowFence }, subject) {
    const fenced = allowFence ? insideOnlyFence(subject.markdown) : undefined
    const unfenced = fenced === undefined ? subject : new Subject({ content: fenced, metadata: subject.metadata })
    const { format, hint: formatHint } = findFormat(allowedFormats, unfenced)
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
    const hints = failed.map(([, hint]) => hint).join(' ')
    return fail((checks.length - failed.length) / checks.length, message, hints, details)
  },
})
