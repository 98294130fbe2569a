// Loads what planning a fork needs, and what the fork takes over.
import { refuseIfAny, ServiceError } from '../kernel/errors.js'
import type { RunJob } from '../kernel/job.js'
import { type JsonObject, own } from '../kernel/json.js'
import { quote } from '../kernel/wording.js'
import { at } from '../workflows/graph.js'
import { noSuchStep } from '../workflows/plan.js'
import type { Program } from '../workflows/program.js'
import { byValue, nodesAlong } from './core/by-value.js'
import { keysKeptBy, planFork, stepOf, unsettledUndoOf, withIdentities } from './core/fork.js'
import { nodeOf, ROOT, scopeAt, type State } from './core/state.js'
import type { Defaulted, Fork, Path } from './core/stored.js'
import { type Inputs, refillInputs } from './inputs.js'
import { withForkMemory } from './fork-memory.js'
import type { LogStore } from './log-store.js'
import type { Readings } from './readings.js'
import { identitiesOf, type ReadValues, Stash, type Values } from './values.js'

interface Dependencies {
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

/** A warning for each edited step that a gate step would otherwise repair. */
function gateWarningsOf(edits: Path[], program: Program): string[] {
  const gateSteps = program.nodes.filter((node) => node.type === 'gate').filter(({ gates }) => gates.length > 0)
  const repairers = new Map(
    gateSteps.flatMap((gate) => gate.reach.repairs.map((position) => [`${gate.flow} ${position}`, gate])),
  )
  return edits.flatMap((path) => {
    const node = nodesAlong(program, path)?.at(-1)
    const gate = node && repairers.get(`${node.flow} ${node.position}`)
    if (!gate) return []
    const { stepId } = at(at(program.flows, gate.flow).places, gate.position)
    return `The gate step ${quote(stepId)} still judges the result given for ${quote(path.slice(1))}, and will not repair it.`
  })
}

export function warningsOf({ setup: { fork }, program }: Pick<State, 'setup' | 'program'>): string[] | undefined {
  if (!fork) return undefined
  const { copies, edits = {}, undone = [] } = fork
  const steps = new Set(Object.entries(copies).flatMap(([path, { holdsId }]) => (holdsId ? stepOf(path) : [])))
  return [
    ...[...steps].map(
      (step) =>
        `What the step ${quote(step.slice(1))} completed is copied, and holds the \`execution.id\` of an earlier execution. Name it as \`fromStep\` to run it again.`,
    ),
    ...undone.map((path) => `The result that was given for ${quote(path.slice(1))} in an earlier fork is not kept.`),
    ...gateWarningsOf(Object.keys(edits), program),
  ]
}

export interface ForkRequest {
  fromStep?: string
  useLatest?: boolean
  results?: JsonObject
  /** Refuse with `AlreadyForked` if the source ever had a fork. */
  mustBeFirst?: boolean
}

export class AlreadyForked extends Error {}

interface Choices extends Omit<ForkRequest, 'useLatest'> {
  latest?: Program
  /** Who gives the `results`. */
  by: string
}

/** The stash has the given results, which have been checked or are stand-ins for a plan. */
export async function prepareFork(
  source: State,
  { fromStep, latest, results = {}, by }: Choices,
  dependencies: Dependencies,
): Promise<{ fork: Fork; inputs: Inputs; stash: Stash }> {
  const { values, run } = dependencies
  const { positions, plan } = at((latest ?? source.program).flows, 0)
  const from = fromStep === undefined ? undefined : own(positions, fromStep)
  if (fromStep !== undefined && from === undefined)
    refuseIfAny([{ path: '/fromStep', message: noSuchStep(fromStep, plan.topologicalOrder) }])
  const unsettled = unsettledUndoOf(source, { from, latest })
  if (unsettled !== undefined) {
    throw new ServiceError(
      'INVALID_OPERATION',
      `The undo of ${quote(unsettled.slice(1))} failed, so what it did may still stand. Put that right, then fork with \`fromStep\` at ${quote(stepOf(unsettled).slice(1))} or a step before it.`,
    )
  }
  const stash = new Stash()
  const edits = Object.fromEntries(
    Object.entries(results).map(([name, value]) => [`/${name}`, { by, result: stash.put(value) }]),
  )
  const before = await inputsOf(source, values)
  const inputs = latest ? await refillInputs(latest, before, run) : before
  const change = latest && { before: before.values, after: inputs.values }
  const identities = await identitiesIn(source, values.readerFor(scopeAt(source, ROOT).executionId))
  const inheritedAt = await placeInherited(source, dependencies)
  const fork = planFork(source, { from, edits, latest, inputs: change, identities, inheritedAt })
  return { fork: withForkMemory(fork, withIdentities(source, identities)), inputs, stash }
}

/** The values are copied, so that erasing either execution leaves the other whole. */
export async function takeOverValues(fork: Fork, stash: Stash, log: LogStore): Promise<void> {
  const keys = keysKeptBy(fork).filter((key) => !stash.bodies.has(key))
  for (const [key, body] of await log.loadBodies(fork.from, keys)) stash.adopt(key, body)
}
