// Gives a fork's copies and edits what they need to take their source's place in conversations and in the cache.
import { own } from '../kernel/json.js'
import { marksOf } from './cache/changes.js'
import { turnOf, turnsAddedBy, turnsByOwner } from './conversations/turns.js'
import { byValue } from './core/by-value.js'
import type { State } from './core/state.js'
import type { ConversationTurn, Fork } from './core/stored.js'

const unlessEmpty = <Item>(items: Item[]): Item[] | undefined => (items.length > 0 ? items : undefined)

/** `source` has the identities of its items, as when the fork was planned. */
export function withForkMemory(fork: Fork, source: State): Fork {
  const { converses, caches } = source.program
  if (!converses && !caches) return fork
  const added = new Set(turnsAddedBy(source)?.map(({ id }) => id))
  const within = turnsByOwner(source)
  function handOn({ id, workflowId, key, prepared, rounds, answer, isAdded }: ConversationTurn): ConversationTurn {
    return { id, workflowId, key, prepared, rounds, answer, isAdded: isAdded || added.has(id) || undefined }
  }

  const copies = { ...fork.copies }
  for (const run of Object.values(source.runs)) {
    const path = byValue(source, run.path)
    const copy = own(copies, path)
    if (!copy || copy.remake || run.status !== 'completed') continue
    const turn = turnOf(source, run)
    copies[path] = {
      ...copy,
      turn: turn && handOn(turn),
      // A fork can change none of these, so those that have been added need not come along.
      turnsWithin: unlessEmpty((within.get(run.path) ?? []).map(handOn).filter(({ isAdded }) => !isAdded)),
      cacheMarks: caches ? unlessEmpty(marksOf(source, run)) : undefined,
    }
  }

  const edits = fork.edits && { ...fork.edits }
  for (const [path, edit] of Object.entries(edits ?? {})) {
    const run = source.runs[path]
    const turn =
      (run && turnOf(source, run)) ?? (own(source.copies, path) ?? own(source.setup.fork?.edits ?? {}, path))?.turn
    if (edits && turn) edits[path] = { ...edit, turn: handOn({ ...turn, answer: edit.result }) }
  }
  return { ...fork, copies, edits }
}
