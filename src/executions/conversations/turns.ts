// Which turns an execution adds to which conversations. It is worked out from the state, once the root has ended.
import { flowOf, isLeftOver, lineageOf, nodeOf, ROOT, type Run, scopeAt, type State } from '../core/state.js'
import type { ConversationTurn, Path } from '../core/stored.js'
import { turnedDownBy } from '../reading/judged.js'

export interface NewTurn extends ConversationTurn {
  /** Its answer is this execution's own, and takes the place of one that the turn already has. */
  replaces: boolean
}

/** The turn that the run would add if it stood as it is. */
export function turnOf(state: State, run: Run): ConversationTurn | undefined {
  const { conversation, prepared = null, result: answer } = run
  const node = nodeOf(state, run)
  // An edit may come from a revision in which the step had a conversation.
  const kept = node.type === 'prompt' && node.conversation ? run.kept?.turn : undefined
  if (!conversation) return kept && { ...kept, answer }
  const { key } = conversation
  const { id, isAdded } =
    kept?.key === key ? kept : { id: scopeAt(state, ROOT).executionId + run.path, isAdded: undefined }
  // The calls made for a rejected draft had their effects, and the answer that passed may rest on them.
  const rounds = run.turns.flatMap((turn) => (turn.kind === 'tools' ? [turn.message, ...turn.results] : []))
  return { id, isAdded, workflowId: flowOf(state, scopeAt(state, run.scope)).id, key, prepared, rounds, answer }
}

/**
 * By the path of each run, and of the root: the turns beneath it, in the order in which their steps were opened. A turn
 * gets no further than a step or a child that did not complete, or whose result a gate step has turned down.
 */
export function turnsByOwner(state: State): Map<Path, NewTurn[]> {
  const runs = Object.values(state.runs)
  const turnedDown = new Set(runs.flatMap((run) => turnedDownBy(state, run)))
  const stands = (run: Run): boolean =>
    run.status === 'completed' &&
    !turnedDown.has(run) &&
    (state.scopes[run.path]?.end?.status ?? 'completed') === 'completed'
  const byOwner = new Map<Path, NewTurn[]>()
  function add(owner: Path, turns: NewTurn[]): void {
    const all = byOwner.get(owner) ?? []
    for (const turn of turns) all.push(turn)
    byOwner.set(owner, all)
  }
  for (const run of runs) {
    if (!(run.conversation ?? run.kept) || isLeftOver(state, run)) continue
    const own = turnOf(state, run)
    const within = run.kept?.turnsWithin?.map((turn) => ({ ...turn, replaces: false })) ?? []
    add(run.path, within)
    const turns = own ? [...within, { ...own, replaces: !run.isCopy }] : within
    for (const each of lineageOf(state, run)) {
      if (!stands(each)) break
      add(each.parent, turns)
    }
  }
  return byOwner
}

/** The turns that a root execution adds. There are none until it has completed. */
export function turnsAddedBy(state: State): NewTurn[] | undefined {
  const { program, setup } = state
  if (!program.converses || setup.isIsolated || scopeAt(state, ROOT).end?.status !== 'completed') return undefined
  return turnsByOwner(state).get(ROOT)
}
