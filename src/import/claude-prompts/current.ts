// The current layout: a folder for each prompt, with a `prompt.yaml` that names the files of its messages.
import { dirname, parse, resolve, sep } from 'node:path'
import { quote } from '../../kernel/wording.js'
import { readNamed, trimmed } from '../documents.js'
import type { Entry, SourceText } from '../entry.js'
import { commonFieldsOf } from '../imported.js'
import type { Library } from '../library.js'
import { reportingErrors } from '../report.js'
import { readArguments, readChainSteps, readGates, type SourcePrompt } from './source.js'

const MESSAGE_KEYS = ['userMessageTemplateFile', 'userMessageTemplate', 'systemMessageFile', 'systemMessage']

const hasOwnFolder = (file: string): boolean => parse(file).name.toLowerCase() === 'prompt'

export function isPrompt(document: Entry): boolean {
  // Our own prompts may have `chainSteps` too, beside their `template`.
  if (document.has('template')) return false
  return (
    [...MESSAGE_KEYS, 'chainSteps'].some((key) => document.has(key)) ||
    (hasOwnFolder(document.file) && document.has('id'))
  )
}

/** Its folder, or for a prompt that is one file, that file without its extension. */
function homeOf(file: string): string {
  return hasOwnFolder(file) ? resolve(dirname(file)) : resolve(dirname(file), parse(file).name)
}

/** Where in `folders` the category's is: the one of its name, else the one under `prompts`. Otherwise -1. */
function findCategory(folders: string[], category: string | undefined, isHome: (depth: number) => boolean): number {
  const named = folders.findLastIndex((name, depth) => name.normalize() === category?.normalize() && !isHome(depth))
  return named >= 0
    ? named
    : folders.findLastIndex((_name, depth) => folders[depth - 1] === 'prompts' && !isHome(depth))
}

function readPrompt(entry: Entry, homes: Set<string>, library: Library): SourcePrompt[] {
  const folders = homeOf(entry.file).split(sep)
  const ownName = folders.pop() ?? ''
  const isHome = (depth: number): boolean => homes.has(folders.slice(0, depth + 1).join(sep))
  const statedId = entry.at('id').text() ?? ownName
  const categoryAt = findCategory(folders, entry.at('category').text(), isHome)
  // A prompt that was copied out of its library still has its id, below the chains that hold it.
  const groupAt = categoryAt >= 0 ? categoryAt : folders.findLastIndex((_name, depth) => !isHome(depth))
  const name = [...folders.slice(groupAt + 1), categoryAt >= 0 ? ownName : statedId].join('/').normalize()

  const message = (key: string): SourceText | undefined =>
    trimmed(entry.has(`${key}File`) ? readNamed(library, entry.at(`${key}File`)) : entry.at(key).passage())
  const [system, template] = [message('systemMessage'), message('userMessageTemplate')]
  const chainSteps = readChainSteps(entry)
  if (!template && chainSteps.length === 0)
    return entry.leaveOut(`the prompt ${quote(name)}`, 'It has no template for the user message.') ?? []
  return [
    {
      entry,
      name,
      aliases: [statedId, `${folders[groupAt]}/${name}`],
      group: folders.slice(0, groupAt + 1).join(sep),
      fields: commonFieldsOf(entry, folders[categoryAt]),
      arguments: readArguments(entry),
      gates: readGates(entry),
      system,
      template,
      chainSteps,
    },
  ]
}

export function readPrompts(documents: Entry[], library: Library): SourcePrompt[] {
  const homes = new Set(documents.map(({ file }) => homeOf(file)))
  return documents.flatMap((entry) =>
    reportingErrors(entry.place, library.report, () => readPrompt(entry, homes, library)),
  )
}
