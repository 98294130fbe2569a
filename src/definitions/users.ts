// Which definitions would stop working without another.
import { plural } from '../kernel/wording.js'
import type { Kind } from './kind.js'
import { keyOf, KIND_LABELS, type KindName, type Mention, parseReference } from './references.js'
import type { PossibleUser, PossibleUsers } from './revision-store.js'

const MOST_NAMED = 50

export interface User {
  kind: KindName
  id: string
  /** Its id, or `id@revision` for an older revision. */
  reference: string
}

/** The newest and the live revisions of each definition count, and so does an older one that a counted revision pins. */
export async function findUsers(
  used: { kind: KindName; id: string },
  { current, older }: PossibleUsers,
  kinds: ReadonlyMap<KindName, Kind>,
): Promise<User[]> {
  const isUsed = (kind: KindName, id: string): boolean => kind === used.kind && id === used.id
  const namesIt = ({ kind, reference }: Mention): boolean => isUsed(kind, parseReference(reference).id)
  const pinnable = new Map(older.map((each) => [keyOf(each), each]))
  const users: User[] = []
  // The loop also visits what is added to the set meanwhile.
  const counted = new Set<PossibleUser>(current)
  for (const { kind, id, reference, read } of counted) {
    if (isUsed(kind, id)) continue
    const mentions = kinds.get(kind)?.mentions(await read()) ?? []
    if (mentions.some(namesIt)) users.push({ kind, id, reference })
    for (const pinned of mentions.flatMap((each) => pinnable.get(keyOf(each)) ?? [])) counted.add(pinned)
  }
  return users
}

/** With `workflows`, those of a confined key, all others are only counted. */
export function nameUsers(users: User[], workflows?: string[]): string {
  const names = users
    .filter(({ kind, id }) => !workflows || (kind === 'workflow' && workflows.includes(id)))
    .slice(0, MOST_NAMED)
    .map(({ kind, reference }) => `the ${KIND_LABELS[kind]} "${reference}"`)
  const others = users.length - names.length
  if (others > 0) names.push(plural(others, 'other definition'))
  return new Intl.ListFormat('en-GB').format(names)
}
