// How a fork finds what its source left for a run. A loop's list may have changed, so an item is known by its value.
import { own } from '../../kernel/json.js'
import { at } from '../../workflows/graph.js'
import { isLoop, type Node, type Program } from '../../workflows/program.js'
import { nodeOf, ROOT, type Run, runAt, scopeAt, type State } from './state.js'
import type { Copy, Fork, Path } from './stored.js'

const ITEM_MARK = '#'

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

/** An item of a `for_each`, as opposed to a round of a `repeat` or any other run. */
export function isListItem(state: State, run: Run): boolean {
  return run.part === 'item' && nodeOf(state, runAt(state, run.parent)).type === 'for_each'
}

/** The last `for_each` item on a path that `byValue` has made. */
export function innermostItemOf(path: Path): Path | undefined {
  const start = path.lastIndexOf(`/${ITEM_MARK}`)
  const end = path.indexOf('/', start + 1)
  return start === -1 ? undefined : path.slice(0, end === -1 ? undefined : end)
}

/** The node of each step, item or round on a path. Nothing if the program has no such place. */
export function nodesAlong({ flows, nodes }: Program, path: Path): Node[] | undefined {
  const along: Node[] = []
  for (const name of path.split('/').slice(1)) {
    const owner = along.at(-1)
    const flow = owner ? owner.type === 'workflow' && at(flows, owner.child) : at(flows, 0)
    const index = flow ? flow.places[own(flow.positions, name) ?? -1]?.node : owner && isLoop(owner) && owner.body
    if (typeof index !== 'number') return undefined
    along.push(at(nodes, index))
  }
  return along
}

/** Looks a path up by value, and then by position, which is how release 1.0.0 stored a loop's items. */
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
