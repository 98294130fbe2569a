// What a fork keeps of the execution that it comes from.
import { at, invert, reachable } from '../../workflows/graph.js'
import { isInternal, isLoop, type Program } from '../../workflows/program.js'
import { basisOf } from './basis.js'
import { changedSteps } from './changed-steps.js'
import type { Copy, Fork, Path } from './events.js'
import { storedIn } from './refs.js'
import { isLeftOver, lineageOf, nodeOf, pathOf, ROOT, type Run, scopeAt, type State } from './state.js'

/** The execution whose idempotency key a call carries. A completed call that now says something else is a new one. */
export function callOwnerOf(state: State, run: Run): string {
  const earlier = state.setup.fork?.calls[run.path]
  const isSameCall = earlier && (earlier.request === undefined || earlier.request === JSON.stringify(run.prepared))
  return isSameCall ? earlier.owner : scopeAt(state, ROOT).executionId
}

/** The nodes that are an approval, or have one somewhere inside. */
function approvalHolders({ nodes, flows }: Program): Set<number> {
  const parts = nodes.map((node) => {
    if (node.type === 'workflow') return at(flows, node.child).places.map((place) => place.node)
    return isLoop(node) ? [node.body] : []
  })
  const holders = invert(parts)
  return reachable(
    nodes.flatMap(({ type }, index) => (type === 'approval' ? index : [])),
    (index) => at(holders, index),
  )
}

/** Copying every round of a `repeat` that ran out of them would only make it run out again. */
function ranOutOfRounds(state: State, run: Run): boolean {
  const node = nodeOf(state, run)
  return (
    node.type === 'repeat' &&
    run.status === 'failed' &&
    run.loop?.opened === node.maxIterations &&
    run.loop.unexcused.length === 0
  )
}

function copiesOf(source: State): [Path, Copy][] {
  const holders = approvalHolders(source.program)
  // A step that holds an approval may have to be entered again, so its parts are kept too.
  const hidesItsParts = (run: Run): boolean =>
    (run.status === 'completed' && !holders.has(run.node)) || ranOutOfRounds(source, run)
  return Object.values(source.runs).flatMap((run): [Path, Copy][] => {
    const node = nodeOf(source, run)
    if (
      run.status !== 'completed' ||
      isInternal(node) ||
      lineageOf(source, run).slice(1).some(hidesItsParts) ||
      isLeftOver(source, run)
    )
      return []
    const { result, response, verdicts, loop, childId } = run
    // A prompt step's messages are kept for a later step's `history`.
    const kept = {
      result,
      prepared: node.type === 'prompt' ? run.prepared : undefined,
      response,
      verdicts,
      itemErrors: loop?.errors,
      childId,
    }
    return [[run.path, { ...kept, basis: basisOf(source, run), isApproved: holders.has(run.node) || undefined }]]
  })
}

function callsOf(source: State): [Path, Fork['calls'][Path]][] {
  const made = Object.values(source.runs).filter((run) => nodeOf(source, run).type === 'http' && run.prepared)
  return made.map((run) => [
    run.path,
    {
      owner: callOwnerOf(source, run),
      request: run.status === 'completed' ? JSON.stringify(run.prepared) : undefined,
    },
  ])
}

/** `latest` is the program of the newest revisions, when the fork is to use them. */
export function planFork(source: State, fromPosition: number | undefined, latest?: Program): Fork {
  const root = scopeAt(source, ROOT)
  const { places } = at((latest ?? source.program).flows, 0)
  const seeds = [
    ...(fromPosition === undefined ? [] : [fromPosition]),
    ...(latest ? changedSteps(source.program, latest) : []),
  ]
  const rerun = reachable(seeds, (position) => at(places, position).dependents)
  const untouched = new Set(
    places.filter((_place, position) => !rerun.has(position)).map((place) => pathOf(root, place)),
  )
  const stepOf = (path: Path): Path => /^\/[^/]*/.exec(path)?.[0] ?? ROOT

  // The source's own unused copies come along. An approval was given for the old revisions, so new ones ask again.
  const copies = [...Object.entries(source.copies), ...copiesOf(source)].filter(
    ([path, copy]) => untouched.has(stepOf(path)) && !(latest && copy.isApproved),
  )
  // A step that completed and is rerun on purpose makes new calls. Any other call may be one that has already arrived.
  const isRedone = (step: Path): boolean =>
    !untouched.has(step) && (source.runs[step]?.status === 'completed' || step in source.copies)
  const calls = [...Object.entries(source.setup.fork?.calls ?? {}), ...callsOf(source)].filter(
    ([path]) => !isRedone(stepOf(path)),
  )
  return {
    from: root.executionId,
    copies: Object.fromEntries(copies),
    calls: Object.fromEntries(calls),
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
