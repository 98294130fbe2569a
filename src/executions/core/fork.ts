// What a fork keeps of the execution that it comes from.
import { mapValues } from '../../kernel/json.js'
import { at, reachable } from '../../workflows/graph.js'
import { type Program, RULES } from '../../workflows/program.js'
import { byValue, callOriginOf } from './by-value.js'
import { type InputChange, readersOfChange } from './changed-inputs.js'
import { compare } from './changed-steps.js'
import { copiesOf } from './copies.js'
import { completeEdit, type NewEdits, pathsDownTo, reachOfEdits, standingEditsOf } from './edits.js'
import { isLent } from './guarded-calls.js'
import { storedIn } from './refs.js'
import { nodeOf, ROOT, scopeAt, type State } from './state.js'
import type { Edit, Fork, ForkMemory, Path } from './stored.js'
import { failedUndosOf, findUndone } from './undone.js'

export interface ForkOptions {
  /** The position of the step that is to run again, with all that follows it. */
  from?: number
  /** The results that a person gives, by the paths of their steps. */
  edits?: NewEdits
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
    .filter((run) => nodeOf(source, run).type === 'http' && run.prepared && !run.closing)
    .map((run) => {
      const request = run.status === 'completed' || isLent(source, run) ? JSON.stringify(run.prepared) : undefined
      return { ...callOriginOf(source, run), request, at: run.path }
    })
  return [...inherited, ...made].map(({ at: path, ...call }) => [byValue(source, path), call])
}

/** The paths of the root's steps at `seeds`, and of all that follow them. */
function downstreamOf({ flows }: Program, seeds: number[]): Set<Path> {
  const { places } = at(flows, 0)
  const positions = reachable(seeds, (position) => at(places, position).dependents)
  return new Set([...positions].map((position) => at(places, position).path))
}

/** A step whose undo failed, and which the fork would not run again. Nobody can say whether a copy of it would hold. */
export function unsettledUndoOf(source: State, { from, latest }: ForkOptions): Path | undefined {
  const asked = downstreamOf(latest ?? source.program, from === undefined ? [] : [from])
  return failedUndosOf(source).findLast((path) => !asked.has(stepOf(path)))
}

export function planFork(ended: State, options: ForkOptions): Fork {
  const { from, edits: given = {}, latest, inputs, identities, inheritedAt } = options
  const source = withIdentities(ended, identities)
  const program = latest ?? source.program
  const { places } = at(program.flows, 0)
  const asked = downstreamOf(program, from === undefined ? [] : [from])
  const { anew, entered } = reachOfEdits(program, Object.keys(given))
  const comparison = latest && compare(source.program, latest)
  const changed = downstreamOf(program, comparison?.changedSteps ?? [])
  const known = new Set(places.flatMap(({ path, isFinal }) => (isFinal ? [] : path)))
  const undos = findUndone(source)
  const isReversed = (path: Path): boolean =>
    undos.reversed.size > 0 && pathsDownTo(path).some((each) => undos.reversed.has(each))
  /** An item stays the same item whatever has changed before its loop, or in the loop's list. */
  function isKept(path: Path): boolean {
    const step = stepOf(path)
    if (!known.has(step) || asked.has(step) || isReversed(path)) return false
    if (entered.has(path) || (anew.size > 0 && pathsDownTo(path).some((each) => anew.has(each)))) return false
    return !changed.has(step) || comparison?.isInSameItem(path) === true
  }
  const isStale = inputs ? readersOfChange(program, inputs) : () => false

  // The source's own unused copies come along. An approval was given for the old revisions, so new ones ask again.
  const copies = [...Object.entries(source.copies), ...copiesOf(source, entered, undos)]
  // A step that completed and is rerun on purpose makes new calls. Any other call may be one that has already arrived.
  const hasCompleted = (step: Path): boolean =>
    (source.runs[step]?.status === 'completed' && source.runs[step].editedBy === undefined) ||
    (step in source.copies && !source.copies[step]?.remake)
  /** The step of the root that the call is in, or else the step that runs anew in a child that an edit enters. */
  const stepAround = (path: Path): Path => pathsDownTo(path).find((each) => !entered.has(each)) ?? path
  const isNewCall = (path: Path): boolean =>
    isReversed(path) || (!undos.unknown.has(path) && (hasCompleted(stepOf(path)) || hasCompleted(stepAround(path))))

  const earlier = standingEditsOf(source).filter(([path]) => !(path in given))
  const undone = new Set(earlier.map(([path]) => path).filter((path) => !isKept(path) || isStale(path)))
  const edits: [Path, Edit][] = [
    ...earlier.filter(([path]) => !undone.has(path)),
    ...Object.entries(mapValues(given, (edit, path) => completeEdit(source, program, path, edit))),
  ]
  // What an earlier `fromStep` asked for still holds for a step that its fork did not complete.
  const stillAsked = source.setup.fork?.anew?.filter((step) => !hasCompleted(step)) ?? []
  const uncached = program.caches ? [...new Set([...asked, ...stillAsked])] : []
  return {
    from: scopeAt(source, ROOT).executionId,
    rules: RULES,
    copies: Object.fromEntries(
      copies.filter(([path, { isApproved }]) => isKept(path) && !isStale(path) && !(latest && isApproved)),
    ),
    edits: edits.length > 0 ? Object.fromEntries(edits) : undefined,
    undone: undone.size > 0 ? [...undone] : undefined,
    anew: uncached.length > 0 ? uncached : undefined,
    calls: Object.fromEntries(callsOf(source, inheritedAt).filter(([path]) => isKept(path) || !isNewCall(path))),
    signals: mapValues(source.signals, (kept) =>
      kept.map(({ value, to }) => ({ value, to: to && byValue(source, to) })),
    ),
  }
}

/** The keys of the stored values that a fork takes over. */
export function keysKeptBy({ copies, edits = {}, signals }: Fork): string[] {
  const copied = Object.values(copies).flatMap(({ result, prepared, response, verdicts = [] }) => [
    result,
    prepared,
    response,
    ...verdicts.map(({ report }) => report),
  ])
  const early = Object.values(signals).flatMap((kept) => kept.map(({ value }) => value))
  const edited = Object.values(edits).flatMap(({ result, prepared, response }) => [result, prepared, response])
  const turns = [...Object.values(copies), ...Object.values(edits)]
    .flatMap(({ turn, turnsWithin = [] }: ForkMemory) => (turn ? [turn, ...turnsWithin] : turnsWithin))
    .flatMap(({ prepared, rounds, answer }) => [prepared, ...rounds, answer])
  const stored = [...copied, ...edited, ...early, ...turns].flatMap(storedIn)
  return [...new Set(stored.map(({ key }) => key))]
}
