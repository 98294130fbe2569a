// A `gate.yaml`. Only a model judges there, so its checks come along for their hints and decide nothing.
import { basename, dirname, parse, resolve } from 'node:path'
import type { GateDefinition, Requirement } from '../../gates/schema.js'
import { isObject, own, toText } from '../../kernel/json.js'
import { messageOf, quote } from '../../kernel/wording.js'
import { compilePattern } from '../../text/safe-pattern.js'
import { isBlank } from '../../text/words.js'
import { readNamed } from '../documents.js'
import type { Entry } from '../entry.js'
import { commonFieldsOf, type ImportContext } from '../imported.js'
import { claimId } from '../names.js'
import { asText } from '../nunjucks/liquid.js'

const listed = (value: unknown): string =>
  [value]
    .flat()
    .map((each) => JSON.stringify(each))
    .join(', ')

const WORDINGS: Record<string, (value: unknown) => string> = {
  min_length: (value) => `It has at least ${toText(value)} characters.`,
  max_length: (value) => `It has at most ${toText(value)} characters.`,
  required_patterns: (value) => `It contains each of: ${listed(value)}.`,
  forbidden_patterns: (value) => `It contains none of: ${listed(value)}.`,
  regex_patterns: (value) =>
    `It matches each of these regular expressions: /${[value].flat().map(toText).join('/, /')}/.`,
  keyword_count: (value) =>
    Object.entries(isObject(value) ? value : {})
      .map(([keyword, count]) => `It contains ${listed(keyword)} ${toText(count)} or more times.`)
      .join(' '),
}
const CHECKED_KEYS = ['min_length', 'required_patterns', 'regex_patterns', 'forbidden_patterns']

const hasOwnFolder = (file: string): boolean => parse(file).name.toLowerCase() === 'gate'

/** A style of claude-prompts has guidance too, and is no gate. */
export function isGate(document: Entry): boolean {
  const type = isObject(document.value) && document.value.type
  const looksLikeOne =
    hasOwnFolder(document.file) || type === 'validation' || type === 'guidance' || document.has('retry_config')
  return document.has('pass_criteria') || (looksLikeOne && (document.has('guidanceFile') || document.has('guidance')))
}

export function gateName(entry: Entry): string {
  return (
    entry.at('id').text() ??
    (hasOwnFolder(entry.file) ? basename(resolve(dirname(entry.file))) : parse(entry.file).name)
  )
}

function inWords(criterion: Entry): string[] {
  if (!isObject(criterion.value)) return criterion.texts()
  const type = criterion.at('type').text() ?? 'inline_guidance'
  if (type !== 'inline_guidance') {
    criterion.report(
      `Left out of the rubric: the criterion ${quote(type)}. Only "inline_guidance" is put to the judge.`,
    )
    return []
  }
  return criterion.members().flatMap(([key, member]) => {
    if (key === 'type' || !criterion.has(key)) return []
    if (CHECKED_KEYS.includes(key)) return own(WORDINGS, key)?.(member.value) ?? []
    member.report(`${quote(key)} gets no check of its own. It is in the judge's rubric only.`)
    const value = member.take()
    return own(WORDINGS, key)?.(value) || `${key.replaceAll('_', ' ')}: ${toText(value)}`
  })
}

function usablePatterns(patterns: Entry): string[] {
  return patterns.list().flatMap((pattern) => {
    const source = pattern.text()
    try {
      if (source !== undefined) compilePattern(source, 'm')
      return source ?? []
    } catch (error) {
      return pattern.leaveOut(`the check for ${quote(source ?? '')}`, messageOf(error)) ?? []
    }
  })
}

function checksOf(criterion: Entry): Requirement[] {
  const phrases = (key: string): string[] =>
    criterion
      .at(key)
      .texts()
      .filter((phrase) => !isBlank(phrase))
  const minLength = criterion.at('min_length').number(0, 1e9)
  const [keywords, terms] = [phrases('required_patterns'), phrases('forbidden_patterns')]
  const mustMatch = usablePatterns(criterion.at('regex_patterns'))
  return [
    ...(minLength === undefined ? [] : [{ type: 'content_length', criteria: { minLength } }]),
    ...(keywords.length > 0 ? [{ type: 'keyword_presence', criteria: { keywords, match: 'substring' } }] : []),
    ...(mustMatch.length > 0 ? [{ type: 'pattern', criteria: { mustMatch, flags: 'm' } }] : []),
    ...(terms.length > 0 ? [{ type: 'forbidden_terms', criteria: { terms } }] : []),
  ].map((check) => ({ ...check, weight: 0, required: false }))
}

function onFailure(entry: Entry): Pick<GateDefinition, 'failureAction' | 'retryPolicy'> {
  const holder = entry.has('max_attempts') ? entry : entry.at('retry_config')
  const attempts = holder.at('max_attempts').number(1, 1001)
  const mode = entry.at('enforcementMode').text()?.trim().toLowerCase()
  const retryPolicy = attempts === undefined ? undefined : { maxRetries: attempts - 1 }
  if (mode !== undefined && mode !== 'blocking') return { failureAction: 'warn', retryPolicy }
  return { failureAction: (mode ?? attempts) === undefined ? undefined : 'retry', retryPolicy }
}

export function convertGate(entry: Entry, { library, ids }: ImportContext): GateDefinition | undefined {
  const subject = `the gate ${quote(gateName(entry))}`
  const guidance = (
    entry.has('guidanceFile') ? readNamed(library, entry.at('guidanceFile'))?.text : entry.at('guidance').text()
  )?.trim()
  const criteria = entry.at('pass_criteria').list()
  if ([entry, ...criteria].some((each) => each.has('shell_verify') || each.at('type').value === 'shell_verify'))
    return entry.leaveOut(subject, 'It has "shell_verify", and Stepgate runs no commands.')

  const { metadata, ...fields } = commonFieldsOf(entry)
  const demands = criteria.flatMap(inWords).map((sentence) => `- ${sentence}`)
  const rubric = [guidance, demands.length > 0 && `What is asked of the content:\n${demands.join('\n')}`]
    .filter(Boolean)
    .join('\n\n')
  if (rubric === '') return entry.leaveOut(subject, 'It has no guidance for a judge to go by.')
  return {
    id: claimId(ids.gate, gateName(entry), entry),
    ...fields,
    type: entry.at('type').text(),
    requirements: [{ type: 'llm_judge', criteria: { rubric: asText(rubric) } }, ...criteria.flatMap(checksOf)],
    ...onFailure(entry),
    metadata,
  }
}
