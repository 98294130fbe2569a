// The copies that a fork may take of an execution's completed runs.
import { holdersOf } from '../../workflows/holders.js'
import { isInternal, type Node, RULES } from '../../workflows/program.js'
import { asInSource, basisOf } from './basis.js'
import { bindingsOf } from './bindings.js'
import { byValue, isListItem } from './by-value.js'
import { isLent } from './guarded-calls.js'
import { isLeftOver, isPlaced, lineageOf, nodeOf, type Run, type State } from './state.js'
import type { Copy, Path } from './stored.js'
import type { UndoEffects } from './undone.js'

const namesId = ({ reads: { names } }: Node): boolean => names === 'all' || names.includes('execution')

/** The runs that read `execution.id`: themselves, somewhere inside, or through runs that a fork makes anew with its own. */
function readersOfId(source: State, isFree: (run: Run) => boolean): Set<Path> {
  const readers = new Set<Path>()
  const holders = holdersOf(source.program, namesId)
  if (holders.size === 0) return readers
  /** The runs whose own templates read the id, which may thus be in their list or in their child's inputs. */
  const feeders = new Set<Path>()
  // Runs are in the order in which they were opened, so each comes after those that it reads.
  for (const run of Object.values(source.runs)) {
    if (run.editedBy !== undefined || run.closing) continue
    const node = nodeOf(source, run)
    let readsId = namesId(node) || (feeders.has(run.parent) && node.reads.names.length > 0)
    bindingsOf(source, run, {
      see(read) {
        readsId ||= readers.has(read.path) && isFree(read)
        return read
      },
    })
    if (readsId) feeders.add(run.path)
    if (readsId || holders.has(run.node)) readers.add(run.path)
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

/** `edited` are the `workflow` steps that the fork goes into, for an edit inside. */
export function copiesOf(source: State, edited: Set<Path>, undone: UndoEffects): [Path, Copy][] {
  const entered = new Set([...edited, ...undone.entered])
  const approvals = holdersOf(source.program, ({ type }) => type === 'approval')
  const costly = holdersOf(
    source.program,
    ({ traits, judges, checks = [] }) => !traits.isFree || judges.length + checks.length > 0,
  )
  const isFree = (run: Run): boolean => !costly.has(run.node)
  const readers = readersOfId(source, isFree)

  /**
   * The copy of a completed step stands for its parts, unless it holds an approval and may have to be entered again.
   * A `for_each` item is kept beside it, since this fork or a later one may run its loop over another list.
   */
  function isHidden(run: Run): boolean {
    const lineage = lineageOf(source, run)
    const item = lineage.findIndex((each) => isListItem(source, each))
    const owners = lineage.slice(1, item === -1 ? undefined : item + 1)
    return (
      owners.some(({ status, node, path }) => status === 'completed' && !approvals.has(node) && !entered.has(path)) ||
      lineage.slice(1).some((owner) => ranOutOfRounds(source, owner))
    )
  }

  function contentOf(run: Run): Omit<Copy, 'basis'> | undefined {
    const { path, result, response, verdicts, loop, childId } = run
    const holdsId = readers.has(path) || undefined
    const inputs = holdsId && (run.standsFor?.inputs ?? source.scopes[path]?.inputs)
    const identities = holdsId && (run.standsFor?.identities ?? loop?.identities)
    if (run.status !== 'completed' || undone.entered.has(path) || undone.readers.has(path))
      return (inputs ?? identities) ? { result: null, remake: { inputs, identities } } : undefined
    const isOwed = undone.owed.has(path) || undefined
    if (holdsId && isFree(run) && !isOwed) {
      const { result: was, verdicts: judged, childId: child } = asInSource(run)
      return { result: null, remake: { result: was, verdicts: judged, childId: child, inputs, identities } }
    }
    // A prompt step's messages are kept for a later step's `history`.
    const prepared = nodeOf(source, run).type === 'prompt' && isPlaced(run) ? run.prepared : undefined
    const isApproved = approvals.has(run.node) || undefined
    const extras = { outcome: run.outcome, corrected: run.corrected, isOwed }
    return { result, prepared, response, verdicts, itemErrors: loop?.errors, childId, isApproved, holdsId, ...extras }
  }

  return Object.values(source.runs).flatMap((run): [Path, Copy][] => {
    const isLeftOut =
      run.editedBy !== undefined ||
      run.closing !== undefined ||
      isLent(source, run) ||
      isHidden(run) ||
      isLeftOver(source, run) ||
      isInternal(nodeOf(source, run))
    const content = isLeftOut ? undefined : contentOf(run)
    return content
      ? [[byValue(source, run.path), { ...content, basis: basisOf(source, run, RULES), rules: RULES }]]
      : []
  })
}
