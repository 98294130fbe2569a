// The items and rounds of loops.
import { nodeOf, openRunsUnder, type Run, type Scope, scopeAt, type State } from '../core/state.js'
import type { Event, Path } from '../core/stored.js'
import type { LoopItem } from '../schema.js'
import { describeStep, stepStatusOf } from './execution.js'

export interface ItemFilter {
  path?: string
  status?: LoopItem['status']
  item?: string
}

/** One execution's items, in the order in which they began. */
interface Items {
  byLoop: Map<Path, Path[]>
  /** By loop and by status: those that have ended. */
  ended: Map<Path, Partial<Record<string, Path[]>>>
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
  items.ended.delete(loop)
}

const ENDINGS = new Set<Event['type']>([
  'step.completed',
  'step.copied',
  'step.failed',
  'step.skipped',
  'step.cancelled',
])

/** Items end nearly in the order in which they began, so an item's place is looked for from the end. */
function noteEnd(state: State, { ended }: Items, { path, parent, status, index = 0 }: Run): void {
  const byStatus = ended.get(parent) ?? {}
  const list = (byStatus[status] ??= [])
  list.splice(list.findLastIndex((other) => (state.runs[other]?.index ?? 0) < index) + 1, 0, path)
  ended.set(parent, byStatus)
}

/** Follows a log from its start. A loop that starts over, as after a repair, loses its earlier items. */
export class ItemIndex {
  readonly byExecution = new Map<string, Items>()

  /** `state` has just had `event` applied. */
  see(state: State, { type, path }: Event): void {
    const startsOver = type === 'step.opened' || type === 'step.reset' || type === 'step.prepared'
    const run = startsOver || ENDINGS.has(type) ? state.runs[path] : undefined
    if (!run) return
    const { executionId } = scopeAt(state, run.scope)
    let items = this.byExecution.get(executionId)
    if (items && startsOver) forgetLoop(items, path)
    else if (items && run.part === 'item') noteEnd(state, items, run)
    if (type !== 'step.opened' || run.part !== 'item') return

    if (!items) this.byExecution.set(executionId, (items = { byLoop: new Map(), ended: new Map(), all: new Set() }))
    if (!items.byLoop.has(run.parent)) items.byLoop.set(run.parent, [])
    items.byLoop.get(run.parent)?.push(path)
    items.all.add(path)
    items.listed?.push(path)
  }

  /** The items of the loop at `path`, or of all loops. Within one loop, `status` scans only the items under way. */
  of(state: State, scope: Scope, { path, status, item }: ItemFilter): readonly Path[] {
    const items = this.byExecution.get(scope.executionId)
    if (!items) return []
    const fits = (each: Path): boolean => stepStatusOf(state, scope, state.runs[each]) === status
    if (item !== undefined) {
      const one = `${scope.path}/${item}`
      const isInLoop = path === undefined || state.runs[one]?.parent === `${scope.path}/${path}`
      return items.all.has(one) && isInLoop && (!status || fits(one)) ? [one] : []
    }
    if (path === undefined) {
      items.listed ??= [...items.all]
      return status ? items.listed.filter(fits) : items.listed
    }
    const loop = `${scope.path}/${path}`
    if (!status) return items.byLoop.get(loop) ?? []
    const underWay = openRunsUnder(state, loop).filter(({ part }) => part === 'item')
    return items.ended.get(loop)?.[status] ?? underWay.map((run) => run.path).filter(fits)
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
