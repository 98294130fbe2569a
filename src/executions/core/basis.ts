import { bindingsOf, conversationOf } from './bindings.js'
import { isPlaced, ROOT, type Run, type State } from './state.js'

/** FNV-1a, twice over. It guards against accidents only, and the core has no access to a real hash. */
function shorten(text: string): string {
  let [low, high] = [0x811c9dc5, 0x01000193]
  for (let index = 0; index < text.length; index++) {
    low = Math.imul(low ^ text.charCodeAt(index), 0x01000193)
    high = Math.imul(high ^ text.charCodeAt(index), 0x5bd1e995) ^ (high >>> 13)
  }
  return `${(low >>> 0).toString(36)}-${(high >>> 0).toString(36)}`
}

/** Or each item of one loop would go through all the results of another. */
const listPrints = new WeakMap<object, string>()

function fingerprint(value: unknown): string {
  const printList = (key: string, part: unknown): unknown => {
    if (key !== 'list' || !Array.isArray(part)) return part
    if (!listPrints.has(part)) listPrints.set(part, fingerprint(part))
    return listPrints.get(part)
  }
  return shorten(JSON.stringify(value, printList))
}

/** The order in which a step's templates name things is the linker's affair, and may differ in a later release. */
function byName<Entry extends [string, ...unknown[]]>(entries: Entry[]): Entry[] {
  return entries.toSorted(([a], [b]) => Number(a > b) - Number(a < b))
}

/**
 * What a run reads. Values are keyed by their content, so it is the same in a fork exactly when they are. A fork's log
 * keeps these, so a release that worked them out differently would rerun what the forks under way were to copy.
 */
export function basisOf(state: State, run: Run): string {
  const { inputs, steps, names, previous } = bindingsOf(state, run)
  // An item that does not read `item` is still not the same item once the list has changed.
  const items = isPlaced(run) ? null : state.runs[run.parent]?.prepared
  const { history } = conversationOf(state, run)
  return fingerprint([
    run.scope === ROOT ? null : inputs,
    items,
    byName(steps.fields),
    byName(names),
    previous,
    history,
  ])
}
