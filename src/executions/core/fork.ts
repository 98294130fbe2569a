// What a fork keeps of the execution that it comes from.
import { canonicalJson, own } from '../../kernel/json.js'
import { at, reachable } from '../../workflows/graph.js'
import { type Flow, isInternal, isLoop, type Node, type Program } from '../../workflows/program.js'
import type { Copy, Path, Setup } from './events.js'
import { flowOf, lineageOf, nodeOf, pathOf, ROOT, type Run, scopeAt, type State } from './state.js'

/** All that decides what a step gives. How often it is retried, and for how long, does not. */
function describe(program: Program, flow: Flow, position: number, seen: Set<Flow>): unknown {
  function describeNode(node: Node): unknown {
    const {
      flow: _flow,
      position: _position,
      reads: _reads,
      judges: _judges,
      retry: _retry,
      timeoutMs: _timeoutMs,
      ...essence
    } = node
    if (isLoop(node)) return { ...essence, body: describeNode(at(program.nodes, node.body)) }
    if (essence.type === 'gate')
      return { ...essence, reach: essence.reach.repairs.map((each) => at(flow.places, each).stepId) }
    if (essence.type !== 'workflow') return essence
    const child = at(program.flows, essence.child)
    const steps = seen.has(child)
      ? []
      : (seen.add(child), child.places.map((_place, each) => describe(program, child, each, seen)))
    return { ...essence, child: [child.id, child.inputSchema, steps] }
  }
  const { stepId, join, dependencies, node } = at(flow.places, position)
  const output = Object.keys(flow.outputs).find((name) => flow.outputs[name]?.includes(position))
  return [
    stepId,
    join,
    output,
    dependencies.map((each) => at(flow.places, each).stepId),
    describeNode(at(program.nodes, node)),
  ]
}

function changedSteps(before: Program, after: Program): number[] {
  const [oldFlow, newFlow] = [at(before.flows, 0), at(after.flows, 0)]
  const textOf = (program: Program, flow: Flow, position: number): string =>
    canonicalJson(describe(program, flow, position, new Set()))
  return [...newFlow.places.keys()].filter((position) => {
    const oldPosition = own(oldFlow.positions, at(newFlow.places, position).stepId)
    return oldPosition === undefined || textOf(before, oldFlow, oldPosition) !== textOf(after, newFlow, position)
  })
}

function copyOf(state: State, run: Run): Copy {
  const { result, response, verdicts, loop, childId } = run
  // A prompt step's messages are kept for a later step's `history`.
  const prepared = nodeOf(state, run).type === 'prompt' ? run.prepared : undefined
  return { result, prepared, response, verdicts, itemErrors: loop?.errors, childId }
}

function holdsApproval(program: Program, node: number): boolean {
  const nested = reachable([node], (each) => {
    const found = at(program.nodes, each)
    if (found.type === 'workflow') return at(program.flows, found.child).places.map((place) => place.node)
    return isLoop(found) ? [found.body] : []
  })
  return [...nested].some((each) => at(program.nodes, each).type === 'approval')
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

/** The completed runs that are not already part of a larger one that is copied. */
function copiesOf(source: State, isCopied: (run: Run) => boolean, stale: Set<Path>): Record<Path, Copy> {
  const isLeftOver = (run: Run): boolean => {
    // After a repair, an earlier round of a loop's items is still there, beyond those opened since.
    const loop = run.index === undefined ? undefined : source.runs[run.parent]?.loop
    return run.index !== undefined && run.index >= (loop?.opened ?? 0)
  }
  const kept = Object.values(source.runs).filter((run) => {
    const lineage = lineageOf(source, run)
    const isCovered = (each: Run): boolean => each !== run && (isCopied(each) || ranOutOfRounds(source, each))
    return isCopied(run) && !lineage.some((each) => stale.has(each.path) || isLeftOver(each) || isCovered(each))
  })
  // What the source was to copy in its turn, and never reached.
  const unused = Object.entries(source.copies).filter(([path]) => !stale.has(/^\/[^/]*/.exec(path)?.[0] ?? ROOT))
  return Object.fromEntries([...unused, ...kept.map((run) => [run.path, copyOf(source, run)] as const)])
}

/** `latest` is the program of the newest revisions, when the fork is to use them. */
export function planFork(
  source: State,
  fromPosition: number | undefined,
  latest?: Program,
): NonNullable<Setup['fork']> {
  const root = scopeAt(source, ROOT)
  const program = latest ?? source.program
  const { places } = at(program.flows, 0)
  const seeds = [
    ...(fromPosition === undefined ? [] : [fromPosition]),
    ...(latest ? changedSteps(source.program, latest) : []),
  ]
  const stale = new Set(
    [...reachable(seeds, (position) => at(places, position).dependents)].map((position) =>
      pathOf(root, at(places, position)),
    ),
  )
  const present = new Set(places.map((place) => pathOf(root, place)))
  for (const place of flowOf(source, root).places) if (!present.has(pathOf(root, place))) stale.add(pathOf(root, place))

  // A failure that `onError` excused is run again. A gate or a person that saw its null has not seen its new result.
  const excused = [...places.keys()].filter(
    (position) => source.runs[pathOf(root, at(places, position))]?.status === 'failed',
  )
  for (const position of reachable(excused, (each) => at(places, each).dependents)) {
    const place = at(places, position)
    if (['gate', 'approval'].includes(at(program.nodes, place.node).type)) stale.add(pathOf(root, place))
  }

  // An approval was given for the old revisions, so with new ones it is asked for again.
  const approvals = new Map<number, boolean>()
  const needsApproval = (node: number): boolean =>
    approvals.get(node) ?? (approvals.set(node, holdsApproval(source.program, node)), needsApproval(node))
  const isCopied = (run: Run): boolean =>
    run.status === 'completed' && !isInternal(nodeOf(source, run)) && !(latest && needsApproval(run.node))
  const copies = copiesOf(latest ? { ...source, copies: {} } : source, isCopied, stale)

  // A call that completed and is run again on purpose is a new call. Any other may be one that already arrived.
  const isNewCall = (path: Path): boolean =>
    stale.has(path) && (source.runs[path]?.status === 'completed' || path in source.copies)
  const keyOwners = [...present]
    .filter((path) => !isNewCall(path))
    .map((path) => [path, source.setup.fork?.keyOwners[path] ?? root.executionId])
  return { from: root.executionId, copies, keyOwners: Object.fromEntries(keyOwners) as Record<Path, string> }
}
