// Finds definition files, and tells the kind of each.
import { existsSync } from 'node:fs'
import { basename, dirname, join, relative, resolve, sep } from 'node:path'
import { documentsUnder, type FileDocument, isFolder, readDocument } from '../definitions/documents.js'
import { type KindOfFile, schemaOf, verbatimPaths } from '../definitions/kind.js'
import { keyOf, parseReference } from '../definitions/references.js'
import { ENVELOPE_FILES } from '../envelopes/kind.js'
import { GATE_FILES } from '../gates/kind.js'
import { fromPointer, isObject, valueAt } from '../kernel/json.js'
import type { Limits } from '../kernel/limits.js'
import { checkShape } from '../kernel/validation.js'
import { quoteAll } from '../kernel/wording.js'
import { PROMPT_FILES } from '../prompts/kind.js'
import { SCHEMA_FILES } from '../templates/kind.js'
import { WORKFLOW_FILES } from '../workflows/kind.js'
import { CommandError } from './outcome.js'

/** Each kind, under the key that only it has. */
const TELLTALES: Record<string, KindOfFile> = {
  steps: WORKFLOW_FILES,
  requirements: GATE_FILES,
  sections: ENVELOPE_FILES,
  fields: SCHEMA_FILES,
  template: PROMPT_FILES,
}
export const KINDS = Object.values(TELLTALES)

export interface DefinitionFile extends Pick<FileDocument, 'complaints' | 'locate'> {
  path: string
  kind?: KindOfFile
  id?: string
  /** It fits its schema. In a file with complaints, it is what was left without the parts complained of. */
  definition?: unknown
}

const kindOfFolder = (name: string): KindOfFile | undefined => KINDS.find(({ folder }) => folder === name)

function kindOfContent({ value, salvaged }: FileDocument): KindOfFile | undefined {
  const content = value ?? salvaged
  return Object.entries(TELLTALES).find(([key]) => isObject(content) && key in content)?.[1]
}

function readAs(kind: KindOfFile, path: string, limits: Limits): DefinitionFile {
  const { value, salvaged, complaints, locate } = readDocument(path, verbatimPaths(kind), limits)
  const content = complaints.length > 0 ? salvaged : value
  if (content === undefined) return { path, kind, complaints, locate }
  const misfits = checkShape(schemaOf(kind), content)
  for (const keys of misfits.map((problem) => fromPointer(problem.path))) {
    const holder = valueAt(content, keys.slice(0, -1))
    if (isObject(holder)) delete holder[keys.at(-1) ?? '']
  }
  const id = valueAt(content, [...kind.identityPath, 'id'])
  const definition = misfits.length === 0 || checkShape(schemaOf(kind), content).length === 0 ? content : undefined
  const file = { path, kind, id: typeof id === 'string' ? id : undefined, definition, complaints, locate }
  return { ...file, complaints: [...complaints, ...besideSlips(misfits.map(locate), complaints)] }
}

/** A slip makes nonsense of its line, and one complaint about that is enough. */
export function besideSlips(found: string[], slips: string[]): string[] {
  const placeOf = (complaint: string): string | undefined => /^.*?:\d+:/.exec(complaint)?.[0]
  const places = new Set(slips.map(placeOf))
  return found.filter((complaint) => !places.has(placeOf(complaint)))
}

function readLoose(path: string, limits: Limits): DefinitionFile {
  const document = readDocument(path, [], limits)
  const kind = kindOfContent(document)
  if (kind) return readAs(kind, path, limits)
  const unknown = `${path}:1: Not a definition: it has none of the keys ${quoteAll(Object.keys(TELLTALES))}.`
  return { path, locate: document.locate, complaints: document.complaints.length > 0 ? document.complaints : [unknown] }
}

/** Where folders are named after the kinds, other files may lie beside them that are no definitions. */
function readFolder(folder: string, limits: Limits): DefinitionFile[] {
  const unreadable: string[] = []
  const isLaidOut = KINDS.some((kind) => isFolder(join(folder, kind.folder)))
  const found = documentsUnder(folder, unreadable).flatMap((path) => {
    const within = relative(folder, dirname(path)).split(sep)
    const kind = [...within, isLaidOut ? '' : basename(resolve(folder))].map(kindOfFolder).find(Boolean)
    const file = kind ? readAs(kind, path, limits) : readLoose(path, limits)
    return isLaidOut && !kind && file.id === undefined ? [] : file
  })
  if (unreadable.length > 0) throw new CommandError(unreadable.join('\n'))
  return found
}

export function readPaths(paths: string[], limits: Limits): DefinitionFile[] {
  const files = paths.flatMap((path) => {
    if (!existsSync(path)) throw new CommandError(`${path}: There is no such file or folder.`)
    const kind = kindOfFolder(basename(dirname(resolve(path))))
    if (!isFolder(path)) return kind ? readAs(kind, path, limits) : readLoose(path, limits)
    const found = readFolder(path, limits)
    if (found.length === 0) throw new CommandError(`${path}: It holds no definition in a .yaml, .yml or .json file.`)
    return found
  })
  return [...new Map(files.map((file) => [resolve(file.path), file])).values()]
}

/** The file first, and then what it leads to in the definition folders beside its own. */
export function readWithNeighbours(kind: KindOfFile, path: string, limits: Limits): DefinitionFile[] {
  const [actual] = isFolder(path) ? [] : readPaths([path], limits)
  if (!actual || (actual.kind && actual.kind !== kind))
    throw new CommandError(`${path}: Not the file of a ${kind.name}.`)
  const parts = resolve(path).split(sep)
  const depth = parts.length - 1 - parts.lastIndexOf(kind.folder)
  const root = join(dirname(path), '../'.repeat(parts.includes(kind.folder) ? depth : 0))
  const neighbours = KINDS.flatMap((each) =>
    [...new Set([root, dirname(path)])].flatMap((folder) =>
      documentsUnder(join(folder, each.folder), []).map((found) => readAs(each, found, limits)),
    ),
  )

  const brought = new Set([readAs(kind, path, limits)])
  const seen = new Set([keyOf({ kind: kind.name, reference: actual.id ?? '' })])
  for (const { kind: its, definition } of brought) {
    for (const mention of (definition === undefined ? undefined : its?.mentions(definition)) ?? []) {
      const { id, revision } = parseReference(mention.reference)
      if (revision !== undefined || seen.has(keyOf(mention))) continue
      seen.add(keyOf(mention))
      const ofKind = neighbours.filter((file) => file.kind?.name === mention.kind)
      const named = ofKind.filter((file) => file.id === id)
      // A file that cannot be read may be the one that is meant, and a stored namesake must not stand in for it.
      for (const file of named.length > 0 ? named : ofKind.filter((each) => each.id === undefined)) brought.add(file)
    }
  }
  return [...brought]
}
