// The layout of 2025: lists in JSON, whose entries each name a Markdown file.
import { dirname, resolve } from 'node:path'
import { isObject } from '../../kernel/json.js'
import { quote } from '../../kernel/wording.js'
import { follow, openDocument, readNamed, trimmed } from '../documents.js'
import type { Entry, SourceText } from '../entry.js'
import { commonFieldsOf } from '../imported.js'
import { isWithin, type Library } from '../library.js'
import { reportingErrors } from '../report.js'
import { CHAIN_STEPS, readStepList, type Section, splitSections, TEMPLATE, topicOf } from './markdown.js'
import { readArguments, readChainSteps, readGates, type SourcePrompt } from './source.js'

function isConfiguration({ value }: Entry): boolean {
  return (
    isObject(value) &&
    Array.isArray(value.imports) &&
    ('categories' in value || 'prompts' in value || Object.keys(value).length === 1)
  )
}

export function isPromptList(document: Entry): boolean {
  const prompts: unknown = isObject(document.value) && document.value.prompts
  return (
    isConfiguration(document) || (Array.isArray(prompts) && prompts.some((each) => isObject(each) && 'file' in each))
  )
}

/** A section that only repeats the entry, or the file's title, loses nothing. */
function reportSections(unused: Section[], { fields }: SourcePrompt, { report }: Library): void {
  const repeated = [fields.description, fields.metadata?.category]
  for (const { heading, text, file, line } of unused) {
    const rest = (heading ? text : text.replace(/^# .*/m, '')).trim()
    if (rest === '' || repeated.includes(rest)) continue
    const subject = heading ? `the section ${quote(heading)}` : 'the text before the first section'
    report({ file, line: heading ? line - 1 : 1 }, `Left out: ${subject}. Stepgate has no counterpart for it.`)
  }
}

function readEntry(entry: Entry, library: Library): SourcePrompt[] {
  const name = entry.at('id').text()
  if (name === undefined) return entry.leaveOut('an entry of the list', 'It has no "id".') ?? []
  const markdown = readNamed(library, entry.at('file'))
  const sections = markdown ? splitSections(markdown) : []
  const take = (topic: string): Section | undefined => {
    const index = sections.findIndex(({ heading }) => topicOf(heading) === topic)
    return index === -1 ? undefined : sections.splice(index, 1)[0]
  }
  const textOf = (topic: string): SourceText | undefined => trimmed(take(topic))

  const listedSteps = readChainSteps(entry)
  const stepList = listedSteps.length === 0 ? take(CHAIN_STEPS) : undefined
  const chainSteps = stepList ? readStepList(stepList, library.report) : listedSteps
  const template = textOf(TEMPLATE)
  if (!template && chainSteps.length === 0) {
    const reason = markdown
      ? `${quote(entry.at('file').text() ?? '')} has no text under "## User Message Template".`
      : 'It has no file to read.'
    return entry.leaveOut(`the prompt ${quote(name)}`, reason) ?? []
  }
  // Having steps is what makes a chain.
  entry.at('isChain').take()
  const fields = commonFieldsOf(entry)
  const prompt = {
    entry,
    name,
    aliases: [],
    group: entry.file,
    fields: { ...fields, description: fields.description ?? textOf('description')?.text },
    arguments: readArguments(entry),
    gates: readGates(entry),
    system: textOf('system message'),
    template,
    chainSteps,
  }
  reportSections(sections, prompt, library)
  return [prompt]
}

/** Gives the prompts, and the lists that they came from. Where there is a configuration, only the lists it imports count. */
export function readLists(documents: Entry[], library: Library): { prompts: SourcePrompt[]; lists: Entry[] } {
  const opened = new Map(documents.map((document) => [resolve(document.file), document]))
  const configurations = documents.filter(isConfiguration)
  const isUnderConfiguration = ({ file }: Entry): boolean =>
    configurations.some((each) => isWithin(dirname(each.file), file))
  const lists = new Map(
    documents
      .filter((each) => isConfiguration(each) || !isUnderConfiguration(each))
      .map((each) => [resolve(each.file), each]),
  )

  // An imported list joins the map that this walks.
  for (const list of lists.values()) {
    library.markUsed(list.file)
    for (const naming of list.at('imports').list()) {
      const found = follow(
        library,
        naming,
        (file) => lists.get(resolve(file)) ?? opened.get(resolve(file)) ?? openDocument(library, file),
      )
      if (found) lists.set(resolve(found.file), found)
    }
  }
  const entries = [...lists.values()].flatMap((list) => list.at('prompts').list())
  const prompts = entries.flatMap((entry) =>
    reportingErrors(entry.place, library.report, () => readEntry(entry, library)),
  )
  return { prompts, lists: [...lists.values()] }
}
