// The copies that a fork may take of an execution's completed runs.
import { at, invert, reachable } from '../../workflows/graph.js'
import { isInternal, isLoop, type Node, type Program, RULES } from '../../workflows/program.js'
import { asInSource, basisOf } from './basis.js'
import { bindingsOf } from './bindings.js'
import { byValue } from './by-value.js'
import { isLeftOver, lineageOf, nodeOf, type Run, type State } from './state.js'
import type { Copy, Path } from './stored.js'

/** The nodes that pass `test`, or have one that does somewhere inside. */
function holdersOf({ nodes, flows }: Program, test: (node: Node) => boolean): Set<number> {
  const parts = nodes.map((node) => {
    if (node.type === 'workflow') return at(flows, node.child).places.map((place) => place.node)
    return isLoop(node) ? [node.body] : []
  })
  const holders = invert(parts)
  return reachable(
    nodes.flatMap((node, index) => (test(node) ? index : [])),
    (index) => at(holders, index),
  )
}

const namesId = ({ reads: { names } }: Node): boolean => names === 'all' || names.includes('execution')

/** The runs that read `execution.id`, themselves or through runs that a fork makes anew with its own. */
function readersOfId(source: State, isFree: (run: Run) => boolean): Set<Path> {
  const readers = new Set<Path>()
  if (!source.program.nodes.some(namesId)) return readers
  // Runs are in the order in which they were opened, so each comes after those that it reads.
  for (const run of Object.values(source.runs)) {
    const node = nodeOf(source, run)
    let readsId = namesId(node) || (readers.has(run.scope) && node.reads.names.length > 0)
    bindingsOf(source, run, {
      see(read) {
        readsId ||= readers.has(read.path) && isFree(read)
        return read
      },
    })
    if (readsId) readers.add(run.path)
  }
  return readers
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

/** `mayRunAgain` tells the completed loops whose own copy may not be taken, and whose items are then wanted. */
export function copiesOf(source: State, mayRunAgain: (loop: Run) => boolean): [Path, Copy][] {
  const approvals = holdersOf(source.program, ({ type }) => type === 'approval')
  const costly = holdersOf(source.program, ({ traits, judges }) => !traits.isFree || judges.length > 0)
  const isFree = (run: Run): boolean => !costly.has(run.node)
  const readers = readersOfId(source, isFree)
  // A step that holds an approval may have to be entered again, so its parts are kept too.
  const hidesItsParts = (run: Run): boolean =>
    ranOutOfRounds(source, run) ||
    (run.status === 'completed' && !approvals.has(run.node) && !(run.loop?.identities && mayRunAgain(run)))

  function contentOf(run: Run): Omit<Copy, 'basis'> | undefined {
    const { path, result, response, verdicts, loop, childId } = run
    const holdsId = readers.has(path) || undefined
    const inputs = holdsId && (run.standsFor?.inputs ?? source.scopes[path]?.inputs)
    if (run.status !== 'completed') return inputs ? { result: null, remake: { inputs } } : undefined
    if (holdsId && isFree(run)) {
      const { result: was, verdicts: judged, childId: child } = asInSource(run)
      return { result: null, remake: { result: was, verdicts: judged, childId: child, inputs } }
    }
    // A prompt step's messages are kept for a later step's `history`.
    const prepared = nodeOf(source, run).type === 'prompt' ? run.prepared : undefined
    const isApproved = approvals.has(run.node) || undefined
    return { result, prepared, response, verdicts, itemErrors: loop?.errors, childId, isApproved, holdsId }
  }

  return Object.values(source.runs).flatMap((run): [Path, Copy][] => {
    const isHidden = lineageOf(source, run).slice(1).some(hidesItsParts) || isLeftOver(source, run)
    const content = isHidden || isInternal(nodeOf(source, run)) ? undefined : contentOf(run)
    return content
      ? [[byValue(source, run.path), { ...content, basis: basisOf(source, run, RULES), rules: RULES }]]
      : []
  })
}
