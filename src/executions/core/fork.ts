// What a fork keeps of the execution that it comes from.
import { mapValues } from '../../kernel/json.js'
import { at, reachable } from '../../workflows/graph.js'
import { type Program, RULES } from '../../workflows/program.js'
import { byValue, callOriginOf } from './by-value.js'
import { type InputChange, readersOfChange } from './changed-inputs.js'
import { compare } from './changed-steps.js'
import { copiesOf } from './copies.js'
import { storedIn } from './refs.js'
import { nodeOf, ROOT, scopeAt, type State } from './state.js'
import type { Fork, Path } from './stored.js'

export interface ForkOptions {
  /** The position of the step that is to run again, with all that follows it. */
  from?: number
  /** The program of the newest revisions, when the fork is to use them. */
  latest?: Program
  /** The source's inputs and the fork's, when their defaults were filled in anew. */
  inputs?: InputChange
  /** By the path of each `for_each` that has its list but no identities for the items: those identities. */
  identities?: Map<Path, string[]>
  /** For the calls that release 1.0.0 handed to the source by position: their paths by value, where they were made. */
  inheritedAt?: Map<Path, Path>
}

/** The path of the root's step that `path` is, or is part of. */
export const stepOf = (path: Path): Path => /^\/[^/]*/.exec(path)?.[0] ?? ROOT

/** A view of `source`, which is shared and must not change. */
export function withIdentities(source: State, identities: ForkOptions['identities']): State {
  const runs = { ...source.runs }
  for (const [path, ofItems] of identities ?? []) {
    const run = runs[path]
    if (run?.loop) runs[path] = { ...run, loop: { ...run.loop, identities: ofItems } }
  }
  return { ...source, runs }
}

function callsOf(source: State, inheritedAt: ForkOptions['inheritedAt']): [Path, Fork['calls'][Path]][] {
  const inherited = Object.entries(source.setup.fork?.calls ?? {}).map(([path, call]) => ({
    path,
    ...call,
    at: inheritedAt?.get(path) ?? path,
  }))
  const made = Object.values(source.runs)
    .filter((run) => nodeOf(source, run).type === 'http' && run.prepared)
    .map((run) => {
      const request = run.status === 'completed' ? JSON.stringify(run.prepared) : undefined
      return { ...callOriginOf(source, run), request, at: run.path }
    })
  return [...inherited, ...made].map(({ at: path, ...call }) => [byValue(source, path), call])
}

export function planFork(ended: State, { from, latest, inputs, identities, inheritedAt }: ForkOptions): Fork {
  const source = withIdentities(ended, identities)
  const program = latest ?? source.program
  const { places } = at(program.flows, 0)
  const pathsOf = (positions: Iterable<number>): Set<Path> =>
    new Set([...positions].map((position) => at(places, position).path))
  const downstream = (seeds: number[]): Set<Path> =>
    pathsOf(reachable(seeds, (position) => at(places, position).dependents))

  const asked = downstream(from === undefined ? [] : [from])
  const comparison = latest && compare(source.program, latest)
  const changed = downstream(comparison?.changedSteps ?? [])
  const known = pathsOf(places.keys())
  /** An item stays the same item whatever has changed before its loop, or in the loop's list. */
  function isKept(path: Path): boolean {
    const step = stepOf(path)
    if (!known.has(step) || asked.has(step)) return false
    return !changed.has(step) || comparison?.isInSameItem(path) === true
  }
  const isStale = inputs ? readersOfChange(program, inputs) : () => false

  // The source's own unused copies come along. An approval was given for the old revisions, so new ones ask again.
  const copies = [...Object.entries(source.copies), ...copiesOf(source)]
  // A step that completed and is rerun on purpose makes new calls. Any other call may be one that has already arrived.
  const hasCompleted = (step: Path): boolean =>
    source.runs[step]?.status === 'completed' || (step in source.copies && !source.copies[step]?.remake)
  return {
    from: scopeAt(source, ROOT).executionId,
    rules: RULES,
    copies: Object.fromEntries(
      copies.filter(([path, { isApproved }]) => isKept(path) && !isStale(path) && !(latest && isApproved)),
    ),
    calls: Object.fromEntries(
      callsOf(source, inheritedAt).filter(([path]) => isKept(path) || !hasCompleted(stepOf(path))),
    ),
    signals: mapValues(source.signals, (kept) =>
      kept.map(({ value, to }) => ({ value, to: to && byValue(source, to) })),
    ),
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
