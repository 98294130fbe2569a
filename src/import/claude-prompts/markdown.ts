// The Markdown file of a 2025 prompt: its sections, and the steps that one of them may list.
import { isObject, toText } from '../../kernel/json.js'
import { quote } from '../../kernel/wording.js'
import { parseJson } from '../../text/plain.js'
import type { SourceText } from '../entry.js'
import type { Reporter } from '../report.js'
import type { ChainStep } from './source.js'

/** Its text starts on the line after the heading. What comes before the first heading has none. */
export interface Section extends SourceText {
  heading: string
}

export const TEMPLATE = 'user message template'
export const CHAIN_STEPS = 'chain steps'
/** Any other heading after the template's own is part of it. */
const TEMPLATE_ENDS = ['arguments', CHAIN_STEPS, 'gate configuration']

/** A heading in lower case, and without the emoji that some start with. */
export function topicOf(heading: string): string {
  return heading.replace(/^\P{L}+|:$/gu, '').toLowerCase()
}

export function splitSections({ file, text }: SourceText): Section[] {
  const sections: Section[] = [{ heading: '', file, line: 1, text: '' }]
  for (const [index, line] of text.split('\n').entries()) {
    const current = sections.at(-1) as Section
    const heading = /^\s*##\s(.+)$/.exec(line)?.[1]?.trim()
    const startsSection = heading && (topicOf(current.heading) !== TEMPLATE || TEMPLATE_ENDS.includes(topicOf(heading)))
    if (startsSection) sections.push({ heading, file, line: index + 2, text: '' })
    else current.text += `${line}\n`
  }
  return sections
}

function unquoted(text: string): string {
  return text.trim().replace(/^(["'`])(.*)\1$/, '$2')
}

/** A mapping that is written on its key's own line, as JSON. */
function pairsIn(text: string): [string, string][] | undefined {
  const value = text === '' ? {} : parseJson(text)?.value
  return isObject(value) ? Object.entries(value).map(([key, each]) => [key, toText(each)]) : undefined
}

/** Indentation says nothing here, since formatters flatten these lists: a pair belongs to the mapping named last. */
export function readStepList({ file, line: firstLine, text }: Section, report: Reporter): ChainStep[] {
  const steps: ChainStep[] = []
  let mapping: [string, string][] | undefined
  let isAfterStray = false

  function read(written: string, line: number): boolean {
    const [, key, rest = ''] = /^(?:\d+[.)]\s*|[-*]\s+)?([\p{L}\p{N}_.-]+):(.*)$/u.exec(written) ?? []
    const [value, step] = [unquoted(rest), steps.at(-1)]
    const pairs = key === 'inputMapping' || key === 'outputMapping' ? pairsIn(value) : undefined
    if (key === 'promptId' && value) {
      steps.push({ prompt: { name: value, place: { file, line } }, inputMapping: [], outputMapping: [], gates: [] })
      mapping = undefined
    } else if (step && key === 'stepName') step.stepName = value
    else if (step && pairs) mapping = step[key as 'inputMapping' | 'outputMapping'] = pairs
    else if (mapping && key !== undefined && value) mapping.push([key, value])
    else return false
    return true
  }

  for (const [index, each] of text.split('\n').entries()) {
    const [written, line] = [each.trim(), firstLine + index]
    if (written === '' || /^(?:```|---)/.test(written)) continue
    const isRead = read(written, line)
    if (!isRead) mapping = undefined
    if (!isRead && !isAfterStray)
      report(
        { file, line },
        `Left out: the chain's text from ${quote(written)} on. Steps are read in the form "1. promptId: …" only.`,
      )
    isAfterStray = !isRead
  }
  return steps
}
