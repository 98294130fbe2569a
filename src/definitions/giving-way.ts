// Which shipped files give way to the user's definitions.
import { quote } from '../kernel/wording.js'
import type { FileRecord } from './files-store.js'
import type { Kind } from './kind.js'
import { keyOf, KIND_LABELS, parseReference } from './references.js'
import { keyOfDraft } from './service.js'
import type { DefinitionStore, Draft, Head } from './store.js'

type File = Draft & { of: Kind }

/** With release 1.0.0 a user could adapt these by a gate or a schema of their own, so they still load beside one. */
const ADAPTABLE = new Set(['workflow:product-blurb', 'workflow:ticket-triage'])

interface Surroundings {
  /** The files of the user's folders. This map and the next are by `keyOf`. */
  own: Map<string, File>
  lastRead: Map<string, FileRecord>
  store: DefinitionStore
}

/** Whether what is stored under a shipped file's id came from that folder, and has been left alone since. */
export function mayReplace(file: Draft, head: Head | undefined, lastRead: FileRecord | undefined): boolean {
  if (!head) return true
  if (head.isDeleted || head.release || head.digest !== lastRead?.digest) return false
  // A file that reads the same as last time is the same file, though an earlier release did not record its folder.
  return lastRead.isShipped || lastRead.digest === file.digest
}

/** Whether the bare id means just what the file says, whoever stored that. */
function isLiveAs(file: Draft, { isDeleted, digest, revision, release }: Head): boolean {
  return !isDeleted && digest === file.digest && (!release || (release.revision === revision && !release.canary))
}

async function headsOf(files: File[], store: DefinitionStore): Promise<Map<string, Head>> {
  const heads = new Map<string, Head>()
  for (const kind of new Set(files.map((file) => file.kind))) {
    const ids = files.filter((file) => file.kind === kind).map(({ identity }) => identity.id)
    for (const head of await store.headsOf(kind, ids)) heads.set(keyOf({ kind, reference: head.id }), head)
  }
  return heads
}

async function isNameTaken({ of, kind, identity, definition }: File, { own, store }: Surroundings): Promise<boolean> {
  const name = of.exclusiveName?.of(definition)
  if (name === undefined) return false
  const inFiles = [...own.values()].filter((file) => file.kind === kind).map((file) => file.identity)
  const rows = [...inFiles, ...(await store.rowsHolding(kind, `"${name}"`))]
  return rows.some((row) => row.id !== identity.id && of.exclusiveName?.of(row) === name)
}

interface Sorting {
  /** Why each file is left out, by `keyOf`. */
  leftOut: Map<string, string>
  /** The keys of the files that are not left out, though they use a definition of the user's. */
  adapted: Set<string>
}

/** A shipped file is left out if its id or its tool's name is the user's, or if it leads to an id that means something else. */
export async function sortShipped(shipped: File[], surroundings: Surroundings): Promise<Sorting> {
  const { own, lastRead, store } = surroundings
  const heads = await headsOf(shipped, store)
  const sorting: Sorting = { leftOut: new Map(), adapted: new Set() }
  const differing = new Set<File>()
  for (const file of shipped) {
    const key = keyOfDraft(file)
    const [twin, head, read] = [own.get(key), heads.get(key), lastRead.get(key)]
    const isUsers = !mayReplace(file, head, read)
    if (twin || isUsers) {
      sorting.leftOut.set(key, 'its id is yours')
      if ((twin && twin.digest !== file.digest) || (isUsers && head && !isLiveAs(file, head))) differing.add(file)
    } else if (read?.digest !== file.digest && (await isNameTaken(file, surroundings))) {
      sorting.leftOut.set(key, "its tool's name is yours")
      differing.add(file)
    }
  }
  // The loop also visits what is added to the set meanwhile.
  for (const { kind, identity } of differing) {
    for (const file of shipped.filter((each) => !differing.has(each))) {
      const mentions = file.of.mentions(file.definition)
      if (!mentions.some((each) => each.kind === kind && parseReference(each.reference).id === identity.id)) continue
      differing.add(file)
      const key = keyOfDraft(file)
      if (ADAPTABLE.has(key)) sorting.adapted.add(key)
      else sorting.leftOut.set(key, `the ${KIND_LABELS[kind]} ${quote(identity.id)} is not as shipped`)
    }
  }
  return sorting
}
