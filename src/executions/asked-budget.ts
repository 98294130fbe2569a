// An execution's budget is its workflow's, with the parts that a caller asked for in their place.
import { own } from '../kernel/json.js'
import { at } from '../workflows/graph.js'
import type { Program } from '../workflows/program.js'
import type { Budget } from '../workflows/schema.js'
import { flowOf, ROOT, scopeAt, type State } from './core/state.js'

/** The budget of the program's workflow, with what was `asked` for in place of its parts. */
export function budgetFor(program: Program, asked: Budget | undefined): Budget | undefined {
  const { budget } = at(program.flows, 0)
  return (budget ?? asked) && { ...budget, ...asked }
}

/** The parts of an execution's budget that were asked for, when it was started or resumed. */
export function askedBudgetOf(state: State): Budget | undefined {
  const root = scopeAt(state, ROOT)
  const declared = flowOf(state, root).budget ?? {}
  const asked = Object.entries(root.budget ?? {}).filter(([part, value]) => value !== own(declared, part))
  return asked.length > 0 ? Object.fromEntries(asked) : undefined
}
