// The results that a person gives to steps in a fork: which steps they set off, and which a later fork keeps.
import { own } from '../../kernel/json.js'
import { quote } from '../../kernel/wording.js'
import { at, reachable } from '../../workflows/graph.js'
import type { Flow, Program } from '../../workflows/program.js'
import { nodesAlong } from './by-value.js'
import { nodeOf, ROOT, type State } from './state.js'
import type { Edit, Path } from './stored.js'

export type NewEdits = Record<Path, Pick<Edit, 'by' | 'result'>>

/** `/a/b` gives `/a` and `/a/b`. */
export function pathsDownTo(path: Path): Path[] {
  const names = path.split('/')
  return names.slice(1).map((_name, index) => names.slice(0, index + 2).join('/'))
}

/**
 * `anew` has the edited steps and their descendants, in each workflow on the way. `entered` has the `workflow` steps
 * on that way, whose other steps may be copied.
 */
export function reachOfEdits(program: Program, paths: Path[]): { anew: Set<Path>; entered: Set<Path> } {
  const entered = new Set(paths.flatMap((path) => pathsDownTo(path).slice(0, -1)))
  const seeds = new Map<Path, { flow: Flow; positions: number[] }>()
  for (const path of [...paths, ...entered]) {
    const node = nodesAlong(program, path)?.at(-1)
    if (!node) throw new Error(`The program has no step at "${path}"`)
    const scope = pathsDownTo(path).at(-2) ?? ROOT
    if (!seeds.has(scope)) seeds.set(scope, { flow: at(program.flows, node.flow), positions: [] })
    seeds.get(scope)?.positions.push(node.position)
  }
  const anew = new Set(paths)
  for (const [scope, { flow, positions }] of seeds) {
    const dependentsOf = (position: number): number[] => at(flow.places, position).dependents
    for (const position of reachable(positions.flatMap(dependentsOf), dependentsOf))
      anew.add(scope + at(flow.places, position).path)
  }
  return { anew, entered }
}

/** The source's edits, but for those that a person has corrected since. */
export function standingEditsOf({ setup, runs }: State): [Path, Edit][] {
  return Object.entries(setup.fork?.edits ?? {}).filter(
    ([path]) => runs[path]?.status !== 'completed' || runs[path].editedBy !== undefined,
  )
}

/** Adds what later steps may read of a step besides its result, as the source had it. */
export function completeEdit(source: State, program: Program, path: Path, edit: NewEdits[Path]): Edit {
  const type = nodesAlong(program, path)?.at(-1)?.type
  const run = source.runs[path]
  const left = run ? nodeOf(source, run).type === type && run : own(source.copies, path)
  const { prepared, response } = left || {}
  if (type !== 'prompt') return { ...edit, response }
  // An answer needs a question before it, and a step that was never rendered has none.
  const standIn = [{ role: 'user', content: `Give the result of the step ${quote(path.split('/').at(-1) ?? '')}.` }]
  return { ...edit, prepared: prepared ?? { value: standIn } }
}
