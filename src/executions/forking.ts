// Loads what planning a fork needs, and what the fork takes over.
import { isDeepStrictEqual } from 'node:util'
import type { RunJob } from '../kernel/job.js'
import { type JsonObject, own } from '../kernel/json.js'
import { quote } from '../kernel/wording.js'
import { type ForkOptions, keysKeptBy, planFork, stepOf } from './core/fork.js'
import { nodeOf, ROOT, scopeAt, type State } from './core/state.js'
import type { Defaulted, Fork, Path } from './core/stored.js'
import { type Inputs, refillInputs } from './inputs.js'
import type { LogStore } from './log-store.js'
import { identitiesOf, type ReadValues, Stash, type Values } from './values.js'

interface Dependencies {
  log: LogStore
  values: Values
  run: RunJob
}

export async function inputsOf(state: State, values: Values): Promise<Inputs> {
  const { executionId, inputs } = scopeAt(state, ROOT)
  const [given, defaulted] = await values.readerFor(executionId)([inputs, state.setup.defaulted ?? null])
  return { values: given as JsonObject, defaulted: (defaulted ?? []) as Defaulted }
}

async function identitiesIn(source: State, read: ReadValues): Promise<Map<Path, string[]>> {
  const loops = Object.values(source.runs).filter((run) => run.prepared && nodeOf(source, run).type === 'for_each')
  const lists = (await read(loops.map(({ prepared = null }) => prepared))) as unknown[][]
  return new Map(loops.map(({ path }, index) => [path, identitiesOf(lists[index] ?? [])]))
}

function warningsOf({ copies, from }: Fork): string[] {
  const steps = new Set(Object.entries(copies).flatMap(([path, { holdsId }]) => (holdsId ? stepOf(path) : [])))
  return [...steps].map(
    (step) =>
      `What the step ${quote(step.slice(1))} completed is copied, and holds the \`execution.id\` of the source, ${from}. Name it as \`fromStep\` to run it again.`,
  )
}

export async function prepareFork(
  source: State,
  { from, latest }: Pick<ForkOptions, 'from' | 'latest'>,
  { log, values, run }: Dependencies,
): Promise<{ fork: Fork; inputs: Inputs; stash: Stash; warnings: string[] }> {
  const { executionId } = scopeAt(source, ROOT)
  const before = await inputsOf(source, values)
  const inputs = latest ? await refillInputs(latest, before, run) : before
  const changedInputs = Object.keys(latest ? inputs.values : {}).filter(
    (name) => !isDeepStrictEqual(own(before.values, name), inputs.values[name]),
  )
  const identities = await identitiesIn(source, values.readerFor(executionId))
  const fork = planFork(source, { from, latest, changedInputs, identities })
  // The values are copied, so that erasing either execution leaves the other whole.
  const stash = new Stash()
  for (const [key, body] of await log.loadBodies(executionId, keysKeptBy(fork))) stash.adopt(key, body)
  return { fork, inputs, stash, warnings: warningsOf(fork) }
}
