// What the core knows of conversations and of the cache. A `prepare` reads them, and commits write them.
import { nodeOf, type Run, type State } from './state.js'
import type { Event, Ref } from './stored.js'

/** What a prompt step's `prepare` is to look up. */
export interface Recall {
  conversation?: {
    /** Only the key is made, so that a wrong one still fails the step. */
    isIsolated?: boolean
    /** The turn that this run would replace, and so must not be shown. */
    ownTurnId?: string
  }
  /** Without `mayHit`, only the key is made, to keep the answer under. */
  cache?: { mayHit: boolean }
}

function mayHit({ setup: { skipsCache, fork } }: State, { path, turns }: Run): boolean {
  const isAnew = fork?.anew?.some((step) => path === step || path.startsWith(`${step}/`))
  // A step that has turns before its first call has been sent back by a gate step.
  return !skipsCache && !isAnew && turns.length === 0
}

export function recallOf(state: State, run: Run): Recall | undefined {
  const node = nodeOf(state, run)
  const { isIsolated, isGated } = state.setup
  if (node.type !== 'prompt') return undefined
  if (node.conversation) return { conversation: { isIsolated, ownTurnId: run.kept?.turn?.id } }
  return node.cache && isGated && !isIsolated ? { cache: { mayHit: mayHit(state, run) } } : undefined
}

/** What the judges said of a cached answer, if they would be asked exactly the same again. */
export function cachedVerdictsOf({ cache }: Run, questions: Ref[]): Ref[] | undefined {
  return cache?.hit?.questions === JSON.stringify(questions) ? cache.hit.verdicts : undefined
}

/** Takes each event of a run, before the event is applied. */
export function noteRecalled(run: Run, event: Event): void {
  switch (event.type) {
    case 'step.recalled':
      run.conversation = event.conversation
      run.cache = event.cache
      return
    case 'step.copied': {
      const { turn, turnsWithin, cacheMarks } = event.copy
      if (turn ?? turnsWithin ?? cacheMarks) run.kept = { turn, turnsWithin, cacheMarks }
      return
    }
    case 'step.edited':
      if (event.edit.turn) run.kept = { turn: event.edit.turn }
      return
    case 'step.retrying':
    case 'step.corrected':
      if (run.cache) run.cache = { key: run.cache.key }
      return
    case 'task.completed':
      if (run.cache && event.task.kind === 'prompt') run.cache = { key: run.cache.key, isByCaller: true }
      return
    default:
  }
}
