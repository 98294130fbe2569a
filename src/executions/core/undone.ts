// What undos mean for a fork: what it must run anew, and what it may come to undo in its source's place.
import { bindingsOf } from './bindings.js'
import { byValue } from './by-value.js'
import { lineageOf, ROOT, type Run, scopeAt, type State } from './state.js'
import type { Path } from './stored.js'

export interface UndoEffects {
  /** By value: the runs that were undone. Nothing at or below them is copied, and their calls are new ones. */
  reversed: Set<Path>
  /** By value: the calls that may have arrived and could not be undone. They keep their keys. */
  unknown: Set<Path>
  /** The runs that still stand only because their execution was cancelled without undos. */
  owed: Set<Path>
  /** The completed steps around those of both kinds. A fork goes into them, and copies their parts one by one. */
  entered: Set<Path>
  /** The runs that read a result which no longer stands. */
  readers: Set<Path>
}

/** The run, and the steps around it whose results rest on its own. */
function restingOn(state: State, run: Run): Run[] {
  const lineage = lineageOf(state, run)
  // The call of a lent workflow that failed has completed, with the news of that.
  const broken = lineage.findIndex(
    ({ status, path }) => status !== 'completed' || state.scopes[path]?.end?.status === 'failed',
  )
  return broken === -1 ? lineage : lineage.slice(0, broken)
}

function readersOf(state: State, gone: Set<Path>): Set<Path> {
  const readers = new Set<Path>()
  for (const reader of gone.size > 0 ? Object.values(state.runs) : []) {
    if (reader.closing || reader.status !== 'completed') continue
    bindingsOf(state, reader, {
      see(read) {
        if (gone.has(read.path)) readers.add(reader.path)
        return read
      },
    })
  }
  return readers
}

const withDebts = ({ runs }: State): Run[] => Object.values(runs).filter(({ debt, closing }) => debt && !closing)

export function failedUndosOf(source: State): Path[] {
  return withDebts(source).flatMap(({ debt, path }) => (debt?.undo === 'failed' ? path : []))
}

export function findUndone(source: State): UndoEffects {
  const debtors = withDebts(source)
  const stands = scopeAt(source, ROOT).end?.status === 'completed'
  const reversed = debtors.filter(({ debt }) => debt?.undo === 'completed')
  const owed = debtors.filter(({ debt }) => !debt?.undo && !stands)
  const pathsOf = (runs: Run[]): Set<Path> => new Set(runs.map(({ path }) => path))
  const named = (runs: Run[]): Set<Path> => new Set(runs.map(({ path }) => byValue(source, path)))
  return {
    reversed: named(reversed),
    unknown: named(debtors.filter(({ debt }) => debt?.result === undefined)),
    owed: pathsOf(owed),
    entered: pathsOf([...reversed, ...owed].flatMap((run) => restingOn(source, run).slice(1))),
    readers: readersOf(source, pathsOf(reversed.flatMap((run) => restingOn(source, run)))),
  }
}
