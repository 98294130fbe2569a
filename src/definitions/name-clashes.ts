import type { Problem } from '../kernel/errors.js'
import { quote } from '../kernel/wording.js'
import type { Kind } from './kind.js'
import { keyOf, KIND_LABELS, type Resolved } from './references.js'
import type { Draft } from './store.js'

/** A kind's own review finds a name that is stored already, and this finds one among those that are about to be. */
export function nameClashes(
  { name: kind, exclusiveName }: Kind,
  { identity, definition }: Draft,
  unsaved: Resolved,
): Problem[] {
  const name = exclusiveName?.of(definition)
  if (!exclusiveName || name === undefined) return []
  const first = Object.entries(unsaved).find(
    ([key, each]) => key === keyOf({ kind, reference: each.id }) && exclusiveName.of(each.definition) === name,
  )?.[1]
  if (!first || first.id === identity.id) return []
  const message = `The ${KIND_LABELS[kind]} ${quote(first.id)} has that name too. Choose another.`
  return [{ path: exclusiveName.path, message, caveat: 'refusedIfNew' }]
}
