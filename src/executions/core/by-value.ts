// How a fork finds what its source left for a run. A loop's list may have changed, so an item is known by its value.
import { ROOT, type Run, scopeAt, type State } from './state.js'
import type { Copy, Fork, Path } from './stored.js'

export const ITEM_MARK = '#'

/** `path`, with the index of each `for_each` item replaced by its identity, where its loop has those. */
export function byValue({ runs }: State, path: Path): Path {
  let [owner, named] = [ROOT, ROOT]
  for (const name of path.split('/').slice(1)) {
    const identity = runs[owner]?.loop?.identities?.[Number(name)]
    named += identity === undefined ? `/${name}` : `/${ITEM_MARK}${identity}`
    owner += `/${name}`
  }
  return named
}

/** What release 1.0.0 left in a loop that has not run since is still found by position. */
function leftFor<Left>(state: State, left: Record<Path, Left>, path: Path): Left | undefined {
  return state.setup.fork && (left[byValue(state, path)] ?? left[path])
}

export const copyAt = (state: State, path: Path): Copy | undefined => leftFor(state, state.copies, path)

export function forgetCopy(state: State, { path }: Run): void {
  if (!state.setup.fork) return
  delete state.copies[path]
  delete state.copies[byValue(state, path)]
}

/** The execution and the path that a call's idempotency key is made of. A completed call that now says something else is a new one. */
export function callOriginOf(state: State, run: Run): Required<Omit<Fork['calls'][Path], 'request'>> {
  const earlier = leftFor(state, state.setup.fork?.calls ?? {}, run.path)
  const isSameCall = earlier && (earlier.request === undefined || earlier.request === JSON.stringify(run.prepared))
  return isSameCall
    ? { owner: earlier.owner, path: earlier.path ?? run.path }
    : { owner: scopeAt(state, ROOT).executionId, path: run.path }
}
