// What a fork would do with each step of its root.
import Type, { type Static } from 'typebox'
import { Choice, Strict } from '../../kernel/shapes.js'
import { at } from '../../workflows/graph.js'
import type { Program } from '../../workflows/program.js'
import { advance } from '../core/advance.js'
import { stepOf } from '../core/fork.js'
import { initialState, type State } from '../core/state.js'
import type { Fork, Path, Setup } from '../core/stored.js'
import { whyUneditableIn, schemaOf } from '../given-results.js'

const PlannedStep = Strict({
  stepId: Type.String(),
  outcome: Choice(['edited', 'runs', 'runs_in_part', 'reconsidered', 'copied_if_same', 'copied'], {
    description:
      '`runs_in_part` may copy some items or steps inside it. `reconsidered` was skipped, and may be again. `copied_if_same` runs only if a result that it reads turns out different.',
  }),
  takes: Choice(['anything', 'json', 'nothing'], {
    description: 'What it can be given in `results`. `json` is a list, or a value that fits its `responseSchema`.',
  }),
})
type PlannedStep = Static<typeof PlannedStep>

export const ForkPlan = Strict({ steps: Type.Array(PlannedStep, { description: 'Each after its dependencies.' }) })
export type ForkPlan = Static<typeof ForkPlan>

/** Starts the fork in the pure core, which takes it as far as it gets without doing any work. */
export function describeFork(source: State, program: Program, setup: Setup & { fork: Fork }): ForkPlan {
  const { copies, edits = {} } = setup.fork
  const state = initialState(program, source.limits, { ...setup, queue: undefined })
  advance(state, { type: 'start', executionId: 'exec-planned', inputs: null, bytes: 0, now: 0, random: 0 })
  const inner = [...Object.keys(copies).filter((path) => !copies[path]?.remake), ...Object.keys(edits)]
  const holders = new Set(inner.filter((path) => path !== stepOf(path)).map(stepOf))

  function outcomeOf(path: Path): PlannedStep['outcome'] {
    const [run, copy] = [state.runs[path], copies[path]]
    if (edits[path]) return 'edited'
    if (run?.isCopy) return 'copied'
    if (copy && !copy.remake && !run) return 'copied_if_same'
    if (source.runs[path]?.status === 'skipped' || run?.status === 'skipped') return 'reconsidered'
    return holders.has(path) ? 'runs_in_part' : 'runs'
  }
  const barOf = whyUneditableIn(program)
  function takenBy(index: number): PlannedStep['takes'] {
    const node = at(program.nodes, index)
    if (barOf(index)) return 'nothing'
    return node.type === 'for_each' || schemaOf(program, node) ? 'json' : 'anything'
  }
  const places = at(program.flows, 0).places.slice(0, -1)
  return { steps: places.map(({ stepId, path, node }) => ({ stepId, outcome: outcomeOf(path), takes: takenBy(node) })) }
}
