// Which case of a suite a run belongs to. A suite's run has a loop for each variant, and an item for each try at a case.
import type { SuiteCase, SuiteDefinition } from '../../suites/schema.js'
import { at } from '../../workflows/graph.js'
import type { Program } from '../../workflows/program.js'
import { isPlaced, lineageOf, placeOf, type Run, type State } from './state.js'
import type { Work } from './stored.js'

export interface SuiteTrial {
  suite: SuiteDefinition
  given: SuiteCase
}

/** `item` is the index in a variant's loop. */
export function trialAt({ suite: linked }: Program, item: number): SuiteTrial {
  if (!linked) throw new Error('The program runs no suite')
  return { suite: linked.definition, given: at(linked.definition.cases, Math.floor(item / linked.repeat)) }
}

/** The item that the run is, or is inside. A variant's loop and the final result have none. */
export const itemAround = (state: State, run: Run): Run | undefined => lineageOf(state, run).at(-2)

/** The ids of the steps that lead to the run inside its case, as a mock's key has them. */
export function keyOfStep(state: State, run: Run): string {
  const steps = lineageOf(state, run).slice(0, -2).filter(isPlaced).reverse()
  return steps.map((step) => placeOf(state, step).stepId).join('/')
}

export function usesOf(state: State, run: Run, key: string): number {
  return itemAround(state, run)?.mockUses?.[`/${key}`] ?? 0
}

export function countMockUse(state: State, run: Run, { key, serial, round }: Work & { kind: 'mock' }): void {
  if (round !== undefined) return
  const item = itemAround(state, run)
  // A command that a crash cut off is ordered again with its old serial.
  if (item && key !== undefined) (item.mockUses ??= {})[`/${key}`] = Math.max(usesOf(state, run, key), serial + 1)
}
