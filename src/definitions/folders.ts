import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { StartupError } from '../kernel/errors.js'
import { mapValues } from '../kernel/json.js'
import { DEFAULT_LIMITS, type Limits } from '../kernel/limits.js'
import { checkShape } from '../kernel/validation.js'
import { nearest, quote, quoteAll } from '../kernel/wording.js'
import {
  documentsUnder,
  type FileDocument,
  type FindDefinition,
  isFolder,
  type Remarks,
  withoutCompanions,
} from './documents.js'
import { documentOf } from './files.js'
import { mayReplace, sortShipped } from './giving-way.js'
import { idPointerOf, type Kind, schemaOf } from './kind.js'
import { keyOf } from './references.js'
import { whenChanged } from './rules.js'
import { asUnsaved, type DefinitionService, draftOf, keyOfDraft } from './service.js'
import { fingerprintOf, isShippedFolder, SHIPPED_FINGERPRINT, SHIPPED_FOLDER } from './shipped.js'
import type { DefinitionStore, Draft, Rule } from './store.js'

interface DefinitionFile extends Draft {
  path: string
  isShipped: boolean
  /** Its kind in full; `kind` is only the name. */
  of: Kind
  locate: FileDocument['locate']
  finish: FileDocument['finish']
}

/** Other things may live in a definitions folder, so what only looks misplaced is a warning. */
function warningsAbout(folder: string, kinds: Kind[]): string[] {
  const known = kinds.map((kind) => kind.folder)
  const names = readdirSync(folder)
  const misspelt = names.flatMap((name) => {
    // Only those with its initial, or `notes` would be taken for `gates`.
    const likely = nearest(
      name,
      known.filter((each) => each[0] === name[0]?.toLowerCase()),
    )
    return likely && likely !== name && isFolder(join(folder, name))
      ? `${join(folder, name)}: Not read. Did you mean ${quote(likely)}?`
      : []
  })
  const isUnused = !names.some((name) => known.includes(name))
  return isUnused
    ? [...misspelt, `${folder}: No definitions are read from it. They go in folders named ${quoteAll(known)}.`]
    : misspelt
}

function readFolder(folder: string, kind: Kind, limits: Limits, complaints: string[]): DefinitionFile[] {
  const files = new Map<string, DefinitionFile>()
  const paths = documentsUnder(join(folder, kind.folder), complaints)
  const documents = paths.map((path) => ({ ...documentOf(kind, path, limits), path }))
  for (const { path, value, locate, finish, complaints: unreadable } of withoutCompanions(documents)) {
    const found = unreadable.length > 0 ? unreadable : checkShape(schemaOf(kind), value).map(locate)
    complaints.push(...found)
    if (found.length > 0) continue
    const draft = draftOf(kind, value)
    const twin = files.get(draft.identity.id)
    if (twin)
      complaints.push(
        locate({ path: idPointerOf(kind), message: `The id ${quote(draft.identity.id)} is also in ${twin.path}.` }),
      )
    files.set(draft.identity.id, { ...draft, path, isShipped: folder === SHIPPED_FOLDER, of: kind, locate, finish })
  }
  return [...files.values()]
}

function finderAmong(files: Map<string, DefinitionFile>, store: DefinitionStore): FindDefinition {
  return async (kind, id, revision) => {
    const file = files.get(keyOf({ kind, reference: id }))
    const newest = (await store.pointersById(kind, [id])).get(id)?.newest ?? 0
    const wanted = revision ?? (file ? newest + 1 : newest)
    // A revision that is not stored yet can only be the one that the file is about to become.
    if (wanted === 0 || wanted > newest) return file?.definition
    return JSON.parse(await store.body(kind, id, wanted)) as unknown
  }
}

async function finishAll(files: Iterable<DefinitionFile>, find: FindDefinition, remarks: Remarks): Promise<void> {
  for (const file of files) {
    if (!file.finish) continue
    const { complaints, warnings } = await file.finish(find)
    remarks.complaints.push(...complaints)
    remarks.warnings.push(...warnings)
    Object.assign(file, draftOf(file.of, file.definition))
  }
}

interface Dependencies {
  kinds: Kind[]
  service: DefinitionService
  store: DefinitionStore
  limits: Limits
  now: number
  /** Whether the shipped definitions are reviewed for their warnings. Unedited, they need no review otherwise. */
  warnsOfShipped: boolean
}

/**
 * Stores each file that has changed since it was last read, and gives the warnings. One bad file stores nothing.
 * Where two folders hold one id, the later one's counts, except that the shipped folder gives way to any other.
 */
export async function loadFolders(
  folders: string[],
  { kinds, service, store, limits, now, warnsOfShipped }: Dependencies,
): Promise<string[]> {
  const missing = folders.filter((folder) => !isFolder(folder))
  const complaints = missing.map((folder) => `${folder}: Named under \`definitions\`, but there is no such folder.`)
  const warnings = folders.filter(isFolder).flatMap((folder) => warningsAbout(folder, kinds))
  function read(some: string[], within: Limits): Map<string, DefinitionFile> {
    const all = some.flatMap((folder) => kinds.flatMap((kind) => readFolder(folder, kind, within, complaints)))
    return new Map(all.map((file) => [keyOfDraft(file), file]))
  }
  // A limit that the user has lowered must not let an example stop the start.
  const unlowered = mapValues(limits, (limit, name) => Math.max(limit, DEFAULT_LIMITS[name as keyof Limits])) as Limits
  const shipped = read(folders.some(isShippedFolder) ? [SHIPPED_FOLDER] : [], unlowered)
  const own = read(
    folders.filter((folder) => !isShippedFolder(folder)),
    limits,
  )
  const lastRead = new Map((await store.filesRead()).map((each) => [keyOf({ ...each, reference: each.id }), each]))

  await finishAll(shipped.values(), finderAmong(shipped, store), { complaints, warnings })
  const isUnedited = fingerprintOf([...shipped.values()]) === SHIPPED_FINGERPRINT
  const { leftOut, adapted } = await sortShipped([...shipped.values()], { own, lastRead, store })
  for (const [key, reason] of leftOut) warnings.push(`${shipped.get(key)?.path}: Left out, because ${reason}.`)
  const latest = new Map([...[...shipped].filter(([key]) => !leftOut.has(key)), ...own])
  await finishAll(own.values(), finderAmong(latest, store), { complaints, warnings })

  const changed = new Map(
    [...latest].filter(([key, { digest, isShipped }]) => {
      const record = lastRead.get(key)
      return record?.digest !== digest || (isShipped && !record.isShipped)
    }),
  )
  const unsaved = asUnsaved([...changed.values()])
  for (const [key, file] of changed) {
    const isSound = file.isShipped && isUnedited && !adapted.has(key)
    if (isSound && !warnsOfShipped) continue
    const review = await service.review(file.of, file, unsaved, '', true)
    if (file.isShipped && adapted.has(key) && review.problems.length > 0) changed.delete(key)
    else (isSound ? warnings : complaints).push(...review.problems.map(file.locate))
    warnings.push(...review.warnings.map(file.locate))
  }
  if (complaints.length > 0) throw new StartupError(complaints.join('\n'))

  /** Asks `mayReplace` again in the transaction, since another instance may have stored the id meanwhile. */
  function ruleFor(file: DefinitionFile): Rule {
    return (history) =>
      (!file.isShipped || mayReplace(file, history.head, lastRead.get(keyOfDraft(file)))) && whenChanged(file)(history)
  }
  if (changed.size > 0) await store.saveFiles([...changed.values()], ruleFor, now)
  return warnings
}
