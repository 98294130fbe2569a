import { type Bindings, bindingsOf, conversationOf } from './bindings.js'
import { isListItem } from './by-value.js'
import { isPlaced, lineageOf, nodeOf, ROOT, type Run, type State } from './state.js'

/** FNV-1a, twice over. It guards against accidents only, and the core has no access to a real hash. */
function shortHash(text: string): string {
  let [low, high] = [0x811c9dc5, 0x01000193]
  for (let index = 0; index < text.length; index++) {
    low = Math.imul(low ^ text.charCodeAt(index), 0x01000193)
    high = Math.imul(high ^ text.charCodeAt(index), 0x5bd1e995) ^ (high >>> 13)
  }
  return `${(low >>> 0).toString(36)}-${(high >>> 0).toString(36)}`
}

/** Caches the fingerprints of lists, so that a loop which reads another loop stays linear. */
const listPrints = new WeakMap<object, string>()

function fingerprint(value: unknown): string {
  const printList = (key: string, part: unknown): unknown => {
    if (key !== 'list' || !Array.isArray(part)) return part
    if (!listPrints.has(part)) listPrints.set(part, fingerprint(part))
    return listPrints.get(part)
  }
  return shortHash(JSON.stringify(value, printList))
}

/** The order in which a step's templates name things is up to the linker, and may differ in a later release. */
function byName<Entry extends [string, ...unknown[]]>(entries: Entry[]): Entry[] {
  return entries.toSorted(([a], [b]) => Number(a > b) - Number(a < b))
}

/** Gives a run that a fork redid only for its new `execution.id` the source's values, so that no call is repeated for that id. */
export function asInSource(run: Run): Run {
  return run.standsFor ? { ...run, ...run.standsFor } : run
}

/** An item of a child's loop that reads none of the child's inputs is the same item when they hold another list. */
function ignoresInputs(state: State, run: Run, { previous }: Bindings): boolean {
  const isInItem = lineageOf(state, run).some((each) => each.scope === run.scope && isListItem(state, each))
  return isInItem && nodeOf(state, run).reads.inputs.length === 0 && previous?.length !== 0
}

/**
 * What a run reads. Values are keyed by their content, so it is the same in a fork exactly when they are. A fork's log
 * keeps these, so a release that works them out differently needs a new version of the rules.
 */
export function basisOf(state: State, run: Run, rules = 1): string {
  const bindings = bindingsOf(state, run, { see: asInSource })
  const { inputs, steps, names, previous } = bindings
  const hasInputs = run.scope !== ROOT && (rules === 1 || !ignoresInputs(state, run, bindings))
  const childInputs = hasInputs ? (state.runs[run.scope]?.standsFor?.inputs ?? inputs) : null
  // In version 1 an item was known by its position in one list. Since then its copy's path says which it is.
  const list = rules === 1 && !isPlaced(run) ? state.runs[run.parent]?.prepared : null
  // Of several bindings with one name, as the `index` of nested loops, only the last is seen.
  const seen = new Map(names.map((binding) => [binding[0], binding]))
  const values = rules === 1 ? names : [...seen.values()].filter((binding) => binding.length === 2)
  const { history } = conversationOf(state, run)
  return fingerprint([childInputs, list, byName(steps.fields), byName(values), previous, history])
}
