// When a definition may change.
import { type Actor, hasRole } from '../kernel/actor.js'
import { ServiceError } from '../kernel/errors.js'
import { quote } from '../kernel/wording.js'
import type { Release } from './live.js'
import { KIND_LABELS, type KindName } from './references.js'
import type { Draft, Head, Rule } from './store.js'

export function visible(head: Head | undefined): Head | undefined {
  return head?.isDeleted ? undefined : head
}

export function whenChanged({ digest }: Draft): Rule {
  return ({ head }) => visible(head)?.digest !== digest
}

/** `POST`: other content needs a `version` that the id never had. */
export function whenNew({ kind, identity, digest }: Draft, collection: string): Rule {
  return async (history) => {
    const head = visible(history.head)
    if (!head || head.digest === digest) return !head
    if (identity.version !== undefined && !(await history.hadVersion(identity.version))) return true
    throw new ServiceError(
      'ALREADY_EXISTS',
      `The ${KIND_LABELS[kind]} ${quote(identity.id)} exists with other content, as revision ${head.revision}. ` +
        `To change it, use PUT ${collection}/${identity.id}, or give it a \`version\` that it never had.`,
    )
  }
}

/** `POST` with `ifNew`. */
export function whenAbsent({ kind, identity }: Draft): Rule {
  return ({ head }) => {
    if (!visible(head)) return true
    throw new ServiceError(
      'ALREADY_EXISTS',
      `That id is taken: the ${KIND_LABELS[kind]} ${quote(identity.id)} exists. Choose another id.`,
    )
  }
}

/** `PUT` with `If-Match`, which is `*` or a list of revisions. */
export function whenMatching(draft: Draft, ifMatch: string): Rule {
  return (history) => {
    const head = visible(history.head)
    const expected = ifMatch.match(/\d+/g)?.map(Number)
    if (head && (expected?.includes(head.revision) ?? true)) return whenChanged(draft)(history)
    const state = head ? `is now at revision ${head.revision}` : 'does not exist'
    const subject = `The ${KIND_LABELS[draft.kind]} ${quote(draft.identity.id)}`
    throw new ServiceError('CONFLICT', `${subject} ${state}, and If-Match asks for ${ifMatch}. Read it again first.`)
  }
}

/** For a change that would end `release`'s need to pass its suite. Deleting the id is one, as it can be stored anew. */
export function refuseDroppingSuite(
  actor: Actor,
  { kind, id }: { kind: KindName; id: string },
  release?: Release,
): void {
  if (release?.suiteId === undefined || hasRole(actor, 'admin')) return
  throw new ServiceError(
    'INSUFFICIENT_PERMISSIONS',
    `Releases of the ${KIND_LABELS[kind]} ${quote(id)} must pass the suite ${quote(release.suiteId)}. To end that takes the role "admin".`,
  )
}
