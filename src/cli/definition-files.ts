// Finds definition files, and tells the kind of each.
import { existsSync } from 'node:fs'
import { basename, dirname, join, relative, resolve, sep } from 'node:path'
import {
  documentsUnder,
  type FileDocument,
  isFolder,
  readDocument,
  withoutCompanions,
} from '../definitions/documents.js'
import { documentOf } from '../definitions/files.js'
import { type KindOfFile, schemaOf } from '../definitions/kind.js'
import { type KindName, parseReference } from '../definitions/references.js'
import { kindNamed, KINDS, KINDS_BY_KEY } from '../definitions/registry.js'
import { fromPointer, isObject, valueAt } from '../kernel/json.js'
import type { Limits } from '../kernel/limits.js'
import { checkShape } from '../kernel/validation.js'
import { quoteAll } from '../kernel/wording.js'
import { CommandError } from './outcome.js'

export interface DefinitionFile extends Pick<FileDocument, 'complaints' | 'locate' | 'companions' | 'finish'> {
  path: string
  kind?: KindOfFile
  id?: string
  /** It fits its schema. In a file with complaints, it is what was left without the parts complained of. */
  definition?: unknown
}

const kindOfFolder = (name: string): KindOfFile | undefined => KINDS.find(({ folder }) => folder === name)

const kindOfPlace = (path: string): KindOfFile | undefined => kindOfFolder(basename(dirname(resolve(path))))

function kindOfContent({ value, salvaged }: FileDocument): KindOfFile | undefined {
  const content = value ?? salvaged
  return [...KINDS_BY_KEY].find(([key]) => isObject(content) && key in content)?.[1]
}

const readAs = (kind: KindOfFile, path: string, limits: Limits): DefinitionFile =>
  fitTo(kind, path, documentOf(kind, path, limits))

function fitTo(kind: KindOfFile, path: string, document: FileDocument): DefinitionFile {
  const { value, salvaged, complaints, locate, companions, finish } = document
  const content = complaints.length > 0 ? salvaged : value
  if (content === undefined) return { path, kind, complaints, locate, companions }
  const misfits = checkShape(schemaOf(kind), content)
  for (const keys of misfits.map((problem) => fromPointer(problem.path))) {
    const holder = valueAt(content, keys.slice(0, -1))
    if (isObject(holder)) delete holder[keys.at(-1) ?? '']
  }
  const id = valueAt(content, [...kind.identityPath, 'id'])
  const definition = misfits.length === 0 || checkShape(schemaOf(kind), content).length === 0 ? content : undefined
  return {
    path,
    kind,
    id: typeof id === 'string' ? id : undefined,
    definition,
    complaints: [...complaints, ...besideSlips(misfits.map(locate), complaints)],
    locate,
    companions,
    finish,
  }
}

/** Drops the complaints about a line that has a syntax error, since they only follow from it. */
export function besideSlips(found: string[], slips: string[]): string[] {
  const placeOf = (complaint: string): string | undefined => /^.*?:\d+:/.exec(complaint)?.[0]
  const places = new Set(slips.map(placeOf))
  return found.filter((complaint) => !places.has(placeOf(complaint)))
}

function readLoose(path: string, limits: Limits): DefinitionFile {
  const document = readDocument(path, [], limits)
  const kind = kindOfContent(document)
  if (kind) return readAs(kind, path, limits)
  const unknown = `${path}:1: Not a definition: it has none of the keys ${quoteAll([...KINDS_BY_KEY.keys()])}.`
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

function refuseIfAbsent(path: string): void {
  if (!existsSync(path)) throw new CommandError(`${path}: There is no such file or folder.`)
}

export function readPaths(paths: string[], limits: Limits): DefinitionFile[] {
  const files = paths.flatMap((path) => {
    refuseIfAbsent(path)
    const kind = kindOfPlace(path)
    if (!isFolder(path)) return kind ? readAs(kind, path, limits) : readLoose(path, limits)
    const found = readFolder(path, limits)
    if (found.length === 0) throw new CommandError(`${path}: It holds no definition in a .yaml, .yml or .json file.`)
    return found
  })
  const byPath = new Map(files.map((file) => [resolve(file.path), file]))
  // `suites/*` names the files of cases too.
  return withoutCompanions([...byPath.values()])
}

export function readNamed(kind: KindOfFile, path: string, limits: Limits): DefinitionFile {
  refuseIfAbsent(path)
  const document = isFolder(path) ? undefined : documentOf(kind, path, limits)
  if (!document || (kindOfPlace(path) ?? kindOfContent(document) ?? kind) !== kind)
    throw new CommandError(`${path}: Not the file of a ${kind.name}.`)
  return fitTo(kind, path, document)
}

/** Where definition folders may lie: beside the file, and beside the folder of its kind if it is somewhere in one. */
function foldersAround(kind: KindOfFile, path: string): string[] {
  const levelsUp = dirname(resolve(path)).split(sep).toReversed().indexOf(kind.folder) + 1
  return levelsUp > 0 ? [join(dirname(path), '../'.repeat(levelsUp)), dirname(path)] : [dirname(path)]
}

type FindMentioned = (
  kind: KindName,
  reference: ReturnType<typeof parseReference>,
  origin: DefinitionFile,
) => DefinitionFile[]

/** The files first, and then all that they lead to. `find` is also told from which of `files` the way began. */
export function withMentioned(files: DefinitionFile[], find: FindMentioned): DefinitionFile[] {
  const origins = new Map(files.map((file) => [file, file]))
  // The loop also visits what is added to the map meanwhile.
  for (const [{ kind, definition }, origin] of origins)
    for (const mention of kind && definition !== undefined ? kind.mentions(definition) : [])
      for (const file of find(mention.kind, parseReference(mention.reference), origin))
        if (!origins.has(file)) origins.set(file, origin)
  return [...origins.keys()]
}

/** The files first, and then what they lead to in the definition folders beside their own. */
export function withNeighbours(named: DefinitionFile[], limits: Limits): DefinitionFile[] {
  const known = new Map(named.map((file) => [resolve(file.path), file]))
  const namedIds = new Set(named.map(({ kind, id }) => `${kind?.name}:${id}`))
  const byFolder = new Map<string, DefinitionFile[]>()
  function readOnce(kind: KindOfFile, path: string): DefinitionFile {
    const file = known.get(resolve(path)) ?? readAs(kind, path, limits)
    known.set(resolve(path), file)
    return file
  }
  function filesIn(folder: string, kind: KindOfFile): DefinitionFile[] {
    const files = byFolder.get(resolve(folder)) ?? documentsUnder(folder, []).map((path) => readOnce(kind, path))
    byFolder.set(resolve(folder), files)
    return files
  }
  function filesMeant(kind: KindOfFile, id: string, around: string[]): DefinitionFile[] {
    const ofKind = around.flatMap((folder) => filesIn(join(folder, kind.folder), kind))
    const withId = ofKind.filter((file) => file.id === id)
    // A file that cannot be read may be the one that is meant, and a stored namesake must not stand in for it.
    return withId.length > 0 ? withId : ofKind.filter((file) => file.id === undefined)
  }

  // A neighbour looks in the folders of the named file that led to it.
  return withMentioned(named, (kind, { id, revision }, origin) =>
    revision !== undefined || namedIds.has(`${kind}:${id}`) || !origin.kind
      ? []
      : filesMeant(kindNamed(kind), id, foldersAround(origin.kind, origin.path)),
  )
}
