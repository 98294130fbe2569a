// What a fork keeps of the execution that it comes from.
import { own } from '../../kernel/json.js'
import { at, listBits, reachable } from '../../workflows/graph.js'
import { isLoop, type Node, type Program, RULES } from '../../workflows/program.js'
import { byValue, callOriginOf, ITEM_MARK } from './by-value.js'
import { changedSteps } from './changed-steps.js'
import { copiesOf } from './copies.js'
import { storedIn } from './refs.js'
import { nodeOf, ROOT, scopeAt, type State } from './state.js'
import type { Fork, Path } from './stored.js'

export interface ForkOptions {
  /** The position of the step that is to run again, with all that follows it. */
  from?: number
  /** The program of the newest revisions, when the fork is to use them. */
  latest?: Program
  /** The names of the inputs that have another value in the fork. */
  changedInputs?: string[]
  /** By the path of each `for_each` that has its list: the identities of the items. */
  identities?: Map<Path, string[]>
}

/** The path of the root's step that `path` is, or is part of. */
export const stepOf = (path: Path): Path => /^\/[^/]*/.exec(path)?.[0] ?? ROOT

/** A view of `source`, which is shared and must not change. */
function withIdentities(source: State, identities: ForkOptions['identities']): State {
  const runs = { ...source.runs }
  for (const [path, ofItems] of identities ?? []) {
    const run = runs[path]
    if (run?.loop) runs[path] = { ...run, loop: { ...run.loop, identities: ofItems } }
  }
  return { ...source, runs }
}

/** Nothing for a step of a child, whose inputs are part of its basis. */
function rootNodeAt({ flows, nodes }: Program, path: Path): Node | undefined {
  const { positions, places } = at(flows, 0)
  const [, stepId = '', ...parts] = path.split('/')
  const step = nodes[places[own(positions, stepId) ?? -1]?.node ?? -1]
  return parts.reduce((node) => (node && isLoop(node) ? nodes[node.body] : undefined), step)
}

function readsAnyOf(program: Program, path: Path, inputNames: string[]): boolean {
  const node = inputNames.length > 0 ? rootNodeAt(program, path) : undefined
  if (!node) return false
  const { names, inputs } = node.reads
  if (names === 'all' || inputs === 'all') return true
  const { places } = at(program.flows, 0)
  // `previous` is the input `content` where no step before gives a result.
  const mayReadContent = (): boolean =>
    names.includes('previous') &&
    listBits(at(places, node.position).ancestors)
      .map((position) => at(program.nodes, at(places, position).node))
      .every(({ traits, when }) => traits.isTransparent || when)
  return inputNames.some(
    (name) => names.includes(name) || inputs.includes(name) || (name === 'content' && mayReadContent()),
  )
}

function callsOf(source: State): [Path, Fork['calls'][Path]][] {
  const inherited = Object.entries(source.setup.fork?.calls ?? {}).map(([path, call]) => ({ path, ...call, at: path }))
  const made = Object.values(source.runs)
    .filter((run) => nodeOf(source, run).type === 'http' && run.prepared)
    .map((run) => {
      const request = run.status === 'completed' ? JSON.stringify(run.prepared) : undefined
      return { ...callOriginOf(source, run), request, at: run.path }
    })
  return [...inherited, ...made].map(({ at: path, ...call }) => [byValue(source, path), call])
}

export function planFork(ended: State, { from, latest, changedInputs = [], identities }: ForkOptions): Fork {
  const source = withIdentities(ended, identities)
  const program = latest ?? source.program
  const { places } = at(program.flows, 0)
  const pathsOf = (positions: Iterable<number>): Set<Path> =>
    new Set([...positions].map((position) => at(places, position).path))
  const downstream = (seeds: number[]): Set<Path> =>
    pathsOf(reachable(seeds, (position) => at(places, position).dependents))

  const asked = downstream(from === undefined ? [] : [from])
  const changed = downstream(latest ? changedSteps(source.program, latest) : [])
  const changedWithin = pathsOf(latest ? changedSteps(source.program, latest, { ignoresLists: true }) : [])
  const known = pathsOf(places.keys())
  /** An item stays the same item whatever has changed before its loop, or in the loop's list. */
  function isKept(path: Path): boolean {
    const step = stepOf(path)
    if (!known.has(step) || asked.has(step)) return false
    return !changed.has(step) || (path.startsWith(`${step}/${ITEM_MARK}`) && !changedWithin.has(step))
  }
  const isStale = (path: Path): boolean => readsAnyOf(program, path, changedInputs)
  const isSettled = (step: Path): boolean => ['completed', 'skipped'].includes(source.runs[step]?.status ?? '')
  const doubtful = downstream(
    places.flatMap(({ path }, position) => (isKept(path) && isSettled(path) && !isStale(path) ? [] : position)),
  )

  // The source's own unused copies come along. An approval was given for the old revisions, so new ones ask again.
  const copies = [...Object.entries(source.copies), ...copiesOf(source, ({ path }) => doubtful.has(stepOf(path)))]
  // A step that completed and is rerun on purpose makes new calls. Any other call may be one that has already arrived.
  const hasCompleted = (step: Path): boolean =>
    source.runs[step]?.status === 'completed' || (step in source.copies && !source.copies[step]?.remake)
  return {
    from: scopeAt(source, ROOT).executionId,
    rules: RULES,
    copies: Object.fromEntries(
      copies.filter(([path, { isApproved }]) => isKept(path) && !isStale(path) && !(latest && isApproved)),
    ),
    calls: Object.fromEntries(callsOf(source).filter(([path]) => isKept(path) || !hasCompleted(stepOf(path)))),
    signals: source.signals,
  }
}

/** The keys of the stored values that a fork takes over. */
export function keysKeptBy({ copies, signals }: Fork): string[] {
  const copied = Object.values(copies).flatMap(({ result, prepared, response, verdicts = [] }) => [
    result,
    prepared,
    response,
    ...verdicts.map(({ report }) => report),
  ])
  const early = Object.values(signals).flatMap((kept) => kept.map(({ value }) => value))
  const stored = [...copied, ...early].flatMap(storedIn)
  return [...new Set(stored.map(({ key }) => key))]
}
