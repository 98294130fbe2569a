import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { StartupError } from '../kernel/errors.js'
import type { Limits } from '../kernel/limits.js'
import { checkShape } from '../kernel/validation.js'
import { nearest, quote, quoteAll } from '../kernel/wording.js'
import { documentsUnder, type FileDocument, type FindDefinition, isFolder } from './documents.js'
import { documentOf } from './files.js'
import { idPointerOf, type Kind, schemaOf } from './kind.js'
import { keyOf } from './references.js'
import { whenChanged } from './rules.js'
import { asUnsaved, type DefinitionService, draftOf, keyOfDraft } from './service.js'
import { fingerprintOf, SHIPPED_FINGERPRINT } from './shipped.js'
import type { DefinitionStore, Draft } from './store.js'

interface DefinitionFile extends Draft {
  path: string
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
  for (const path of documentsUnder(join(folder, kind.folder), complaints)) {
    const { value, locate, finish, complaints: unreadable } = documentOf(kind, path, limits)
    const found = unreadable.length > 0 ? unreadable : checkShape(schemaOf(kind), value).map(locate)
    complaints.push(...found)
    if (found.length > 0) continue
    const draft = draftOf(kind, value)
    const twin = files.get(draft.identity.id)
    if (twin)
      complaints.push(
        locate({ path: idPointerOf(kind), message: `The id ${quote(draft.identity.id)} is also in ${twin.path}.` }),
      )
    files.set(draft.identity.id, { ...draft, path, of: kind, locate, finish })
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

interface Dependencies {
  kinds: Kind[]
  service: DefinitionService
  store: DefinitionStore
  limits: Limits
  now: number
  /** Whether the shipped definitions need no review, as long as none is edited, added or already stored. */
  trustsShipped: boolean
}

/**
 * Stores each file that has changed since it was last read, and gives the warnings. One bad file stores nothing.
 * Where two folders hold one id, the later one's counts.
 */
export async function loadFolders(
  folders: string[],
  { kinds, service, store, limits, now, trustsShipped }: Dependencies,
): Promise<string[]> {
  const missing = folders.filter((folder) => !isFolder(folder))
  const complaints = missing.map((folder) => `${folder}: Named under \`definitions\`, but there is no such folder.`)
  const byFolder = folders.map((folder) => kinds.flatMap((kind) => readFolder(folder, kind, limits, complaints)))
  const latest = new Map(byFolder.flat().map((file) => [keyOfDraft(file), file]))
  const warnings = folders.filter(isFolder).flatMap((folder) => warningsAbout(folder, kinds))
  const find = finderAmong(latest, store)
  for (const file of latest.values()) {
    if (!file.finish) continue
    const remarks = await file.finish(find)
    complaints.push(...remarks.complaints)
    warnings.push(...remarks.warnings)
    Object.assign(file, draftOf(file.of, file.definition))
  }

  const changed = await store.changedFiles([...latest.values()])
  const unsaved = asUnsaved(changed)
  const areShipped = trustsShipped && changed.length === latest.size && fingerprintOf(changed) === SHIPPED_FINGERPRINT
  // The shipped examples name services that only their users configure, which is no cause to warn everyone else.
  const examples = new Set(byFolder.filter((files) => fingerprintOf(files) === SHIPPED_FINGERPRINT).flat())
  for (const file of areShipped ? [] : changed) {
    const review = await service.review(file.of, file, unsaved, '', true)
    complaints.push(...review.problems.map(file.locate))
    if (!examples.has(file)) warnings.push(...review.warnings.map(file.locate))
  }
  if (complaints.length > 0) throw new StartupError(complaints.join('\n'))
  if (changed.length > 0) await store.saveFiles(changed, whenChanged, now)
  return warnings
}
