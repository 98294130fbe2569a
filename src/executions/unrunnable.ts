// What keeps a program that is sound in itself from being run with the options that it is given.
import { refuseIfAny, ServiceError } from '../kernel/errors.js'
import { quote, quoteAll } from '../kernel/wording.js'
import { CALLER } from '../models/directory.js'
import { at, reachable } from '../workflows/graph.js'
import { childOf, type Node, type Program } from '../workflows/program.js'
import type { Budget } from '../workflows/schema.js'
import type { Setup } from './core/stored.js'

/** The nodes of those flows, and of every workflow that they call. */
function nodesUnder({ nodes }: Program, flows: number[]): Node[] {
  const calls = nodes.filter((node) => childOf(node) !== undefined)
  const reached = reachable(flows, (caller) =>
    calls.flatMap((node) => (node.flow === caller ? (childOf(node) ?? []) : [])),
  )
  return nodes.filter(({ flow }) => reached.has(flow))
}

function refuseUnpricedUnder(program: Program, flows: number[], path: string): void {
  if (flows.length === 0) return
  const models = new Set(nodesUnder(program, flows).flatMap((node) => ('models' in node ? node.models : [])))
  const unpriced = [...models].filter((model) => model !== CALLER && !program.prices[model])
  const message = `\`maxCost\` needs a price for ${quoteAll(unpriced)}. Set one under \`models\` in the configuration.`
  if (unpriced.length > 0) refuseIfAny([{ path, message }])
}

/** `budget` is the root's, and `path` where it was given. */
export function refuseUnpriced(program: Program, budget: Budget | undefined, path: string): void {
  if (budget?.maxCost !== undefined) refuseUnpricedUnder(program, [0], path)
}

export function refuseUnrunnable(program: Program, { runtime = 'server', budget }: Setup): void {
  const { flows } = program
  const barred = flows.find(({ runtimes }) => runtimes && !runtimes.includes(runtime))
  if (barred)
    throw new ServiceError(
      'FORBIDDEN',
      `The workflow ${quote(barred.id)} runs only in ${quoteAll(barred.runtimes ?? [])}, and this is "${runtime}".`,
    )
  refuseUnpriced(program, budget, '/executionOptions/budget/maxCost')
  const cappedChildren = [...flows.keys()].filter((flow) => flow > 0 && at(flows, flow).budget?.maxCost !== undefined)
  refuseUnpricedUnder(program, cappedChildren, '')
}
