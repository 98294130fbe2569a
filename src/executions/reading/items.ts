// The items and rounds of loops.
import { isInternal } from '../../workflows/program.js'
import { isPlaced, nodeOf, type Run, type Scope, scopeAt, type State } from '../core/state.js'
import type { Event, Path } from '../core/stored.js'
import type { LoopItem } from '../schema.js'
import { describeStep } from './execution.js'

/** One execution's items, in the order in which they began. */
interface Items {
  byLoop: Map<Path, Path[]>
  all: Set<Path>
  /** `all` as a list. It is made again, when next asked for, after a loop has started over. */
  listed?: Path[]
}

function forgetLoop(items: Items, loop: Path): void {
  for (const path of items.byLoop.get(loop) ?? []) {
    items.all.delete(path)
    items.listed = undefined
    forgetLoop(items, path)
  }
  items.byLoop.delete(loop)
}

/** Follows a log from its start. A loop that starts over, as after a repair, loses its earlier items. */
export class ItemIndex {
  readonly byExecution = new Map<string, Items>()

  /** `state` has just had `event` applied. */
  see(state: State, { type, path }: Event): void {
    const run =
      type === 'step.opened' || type === 'step.reset' || type === 'step.prepared' ? state.runs[path] : undefined
    if (!run) return
    const { executionId } = scopeAt(state, run.scope)
    let items = this.byExecution.get(executionId)
    if (items) forgetLoop(items, path)
    if (type !== 'step.opened' || isPlaced(run) || isInternal(nodeOf(state, run))) return

    if (!items) this.byExecution.set(executionId, (items = { byLoop: new Map(), all: new Set() }))
    if (!items.byLoop.has(run.parent)) items.byLoop.set(run.parent, [])
    items.byLoop.get(run.parent)?.push(path)
    items.all.add(path)
    items.listed?.push(path)
  }

  /** Of the loop at `path`, or of all. */
  of(scope: Scope, path: string | undefined): readonly Path[] {
    const items = this.byExecution.get(scope.executionId)
    if (!items) return []
    return path === undefined ? (items.listed ??= [...items.all]) : (items.byLoop.get(`${scope.path}/${path}`) ?? [])
  }
}

export function describeItem(state: State, scope: Scope, item: Run, now: number): LoopItem {
  const { result: _result, ...facts } = describeStep(state, scope, item, now)
  return {
    path: item.path.slice(scope.path.length + 1),
    index: item.index ?? 0,
    type: nodeOf(state, item).type,
    ...facts,
  }
}
