// Loads what planning a fork needs, and what the fork takes over.
import { ServiceError } from '../kernel/errors.js'
import type { RunJob } from '../kernel/job.js'
import type { JsonObject } from '../kernel/json.js'
import { quote } from '../kernel/wording.js'
import { byValue } from './core/by-value.js'
import { type ForkOptions, keysKeptBy, planFork, stepOf, withIdentities } from './core/fork.js'
import { nodeOf, ROOT, scopeAt, type State } from './core/state.js'
import type { Defaulted, Fork, Path } from './core/stored.js'
import { type Inputs, refillInputs } from './inputs.js'
import type { LogStore } from './log-store.js'
import type { Readings } from './readings.js'
import { identitiesOf, type ReadValues, Stash, type Values } from './values.js'

interface Dependencies {
  log: LogStore
  readings: Readings
  values: Values
  run: RunJob
}

export async function inputsOf(state: State, values: Values): Promise<Inputs> {
  const { executionId, inputs } = scopeAt(state, ROOT)
  const [given, defaulted] = await values.readerFor(executionId)([inputs, state.setup.defaulted ?? null])
  return { values: given as JsonObject, defaulted: (defaulted ?? []) as Defaulted }
}

async function identitiesIn(source: State, read: ReadValues): Promise<Map<Path, string[]>> {
  const loops = Object.values(source.runs).filter(
    (run) => run.prepared && !run.loop?.identities && nodeOf(source, run).type === 'for_each',
  )
  const lists = (await read(loops.map(({ prepared = null }) => prepared))) as unknown[][]
  return new Map(loops.map(({ path }, index) => [path, identitiesOf(lists[index] ?? [])]))
}

/**
 * A fork that release 1.0.0 made knows the calls that it inherited by position. Only the execution that made a call
 * can say which item it was for. If that one has been erased, the position is all there is.
 */
async function placeInherited(source: State, { readings, values }: Dependencies): Promise<Map<Path, Path>> {
  const { calls = {}, rules = 1 } = source.setup.fork ?? {}
  const positional = rules === 1 ? Object.entries(calls) : []
  const places = new Map<Path, Path>()
  for (const executionId of new Set(positional.map(([, { owner }]) => owner))) {
    const ended = await readings
      .read(executionId, ({ state }) => state)
      .catch((error: unknown) => {
        if (!(error instanceof ServiceError && error.code === 'NOT_FOUND')) throw error
      })
    if (!ended) continue
    const maker = withIdentities(ended, await identitiesIn(ended, values.readerFor(executionId)))
    for (const [path, { owner }] of positional) if (owner === executionId) places.set(path, byValue(maker, path))
  }
  return places
}

export function warningsOf({ copies }: Fork): string[] {
  const steps = new Set(Object.entries(copies).flatMap(([path, { holdsId }]) => (holdsId ? stepOf(path) : [])))
  return [...steps].map(
    (step) =>
      `What the step ${quote(step.slice(1))} completed is copied, and holds the \`execution.id\` of an earlier execution. Name it as \`fromStep\` to run it again.`,
  )
}

export async function prepareFork(
  source: State,
  { from, latest }: Pick<ForkOptions, 'from' | 'latest'>,
  dependencies: Dependencies,
): Promise<{ fork: Fork; inputs: Inputs; stash: Stash }> {
  const { log, values, run } = dependencies
  const { executionId } = scopeAt(source, ROOT)
  const before = await inputsOf(source, values)
  const inputs = latest ? await refillInputs(latest, before, run) : before
  const change = latest && { before: before.values, after: inputs.values }
  const identities = await identitiesIn(source, values.readerFor(executionId))
  const inheritedAt = await placeInherited(source, dependencies)
  const fork = planFork(source, { from, latest, inputs: change, identities, inheritedAt })
  // The values are copied, so that erasing either execution leaves the other whole.
  const stash = new Stash()
  for (const [key, body] of await log.loadBodies(executionId, keysKeptBy(fork))) stash.adopt(key, body)
  return { fork, inputs, stash }
}
