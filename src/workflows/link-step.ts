// Makes a step's node: what all steps have, around what its type links.
import { nodeTypeOf, stepTypeOf } from '../executions/steps/index.js'
import { VERDICT_SCHEMA } from '../gates/judge.js'
import { calleeOf } from '../gates/link.js'
import { type GateUse, toGateUse } from '../gates/schema.js'
import { requirementIds } from '../gates/score.js'
import { ALWAYS_RETRIED, RETRIED_BY_DEFAULT } from '../kernel/faults.js'
import type { ResponseSchema } from '../templates/schema.js'
import { at } from './graph.js'
import { linkResultGates } from './link-gates.js'
import type { LinkedGuard } from './link-tools.js'
import type { Linker } from './linker.js'
import type { Common, GateCheck, Node, Retry } from './program.js'
import { ReadCollector } from './reads.js'
import type { WorkflowDefinition } from './schema.js'
import type { InnerStep } from './step-schemas.js'

const DEFAULT_TIMEOUT_MS = 120_000

interface Location {
  linker: Linker
  position: number
  /** A JSON pointer to the step. */
  path: string
  /** The variables that it has from where it stands: those of the loops around it, `outcome`, or an undo's `result`. */
  localNames: string[]
}

/** What a type of step links its config with. */
export interface Site extends Pick<Location, 'linker' | 'path'> {
  step: InnerStep
  configPath: string
  isInLoop: boolean
  reads: ReadCollector
  /** For a config whose every string is a template, or cannot be mistaken for one. Gives it back. */
  withTemplates: <Own>(config: Own) => Own
  /** Adds the node of a loop's step, which sees `index` and `names`, and gives its number. */
  linkBody: (step: object, names: string[]) => number
}

/** What a type's config may say about the fields that all nodes have. */
export interface Settings {
  timeoutMs?: number
  /** In place of the step's `gates`. */
  gates?: GateCheck[]
  /** Before the step's `gates`. */
  promptGates?: GateUse[]
  /** The objects among its `tools`. */
  guarded?: LinkedGuard[]
}

function retryOf({ retryPolicy = {} }: WorkflowDefinition, retries: number | undefined): Retry {
  const {
    maxRetries = 2,
    retryDelay = 1000,
    backoffStrategy = 'exponential',
    retryableErrors = RETRIED_BY_DEFAULT,
  } = retryPolicy
  return {
    maxRetries: retries ?? maxRetries,
    retryDelay,
    backoffStrategy,
    kinds: [...ALWAYS_RETRIED, ...retryableErrors],
  }
}

function siteOf(location: Location, step: InnerStep): Site {
  const { linker, position, path, localNames } = location
  const reads = new ReadCollector(linker, position, localNames)
  const configPath = `${path}/config`
  return {
    linker,
    path,
    step,
    configPath,
    reads,
    isInLoop: localNames.length > 0,
    withTemplates(config) {
      reads.note(config, configPath)
      return config
    },
    linkBody(inner, names) {
      const inside = { ...location, path: `${configPath}/step`, localNames: [...localNames, 'index', ...names] }
      const body = linkStep(inside, inner as InnerStep)
      // A loop's result rests on what its step reads, and a fork must know when that has changed.
      reads.include(at(linker.linkage.nodes, body).reads)
      return body
    },
  }
}

function bareNode<Type extends Node['type']>(linker: Linker, position: number, type: Type): Common & { type: Type } {
  return {
    type,
    traits: nodeTypeOf({ type }).traits,
    flow: linker.index,
    position,
    continues: false,
    timeoutMs: DEFAULT_TIMEOUT_MS,
    retry: retryOf(linker.definition, 0),
    gates: [],
    judges: [],
    reads: { names: [], steps: [], inputs: [] },
  }
}

/** Links an undo or a `finally` step, which sees `name` too. */
export function linkClosingStep(location: Location, step: InnerStep, name: 'result' | 'outcome'): number {
  const { linker, path, localNames } = location
  const node = linkStep({ ...location, localNames: [...localNames, name] }, step)
  linker.linkage.closingSteps.push({ linker, node, path })
  return node
}

function linkUndo(location: Location, { undo }: InnerStep): number | undefined {
  const { linker, position } = location
  const path = `${location.path}/undo`
  if (undo && linker.flow.finals.includes(position))
    linker.refuse(path, 'A `finally` step runs after the undos, and cannot have one.')
  return undo && linkClosingStep({ ...location, path }, undo, 'result')
}

/** Adds a node for each judge and each outside check of `gates`. */
function linkJudgesAndChecks(
  { linker, position }: Location,
  gates: GateCheck[],
  { retry, timeoutMs }: Pick<Common, 'retry' | 'timeoutMs'>,
): Pick<Common, 'judges' | 'checks'> {
  // A judge that gives no verdict is always worth asking again, whatever the step's own type and policy.
  const judging = {
    ...bareNode(linker, position, 'judge'),
    timeoutMs,
    retry: { ...retry, kinds: [...retry.kinds, 'validation_error' as const] },
  }
  const judges = gates
    .flatMap(({ gate }) => gate.judges)
    .map((model) => linker.add({ ...judging, models: [model], jsonSchema: VERDICT_SCHEMA }))
  const checks = gates.flatMap(({ gate: { id: gateId, definition } }) =>
    requirementIds(definition.requirements).flatMap((requirementId, index) => {
      const callee = calleeOf(at(definition.requirements, index))
      if (!callee) return []
      return linker.add({
        ...bareNode(linker, position, 'check'),
        retry: judging.retry,
        timeoutMs: callee.timeoutMs ?? timeoutMs,
        callee,
        gateId,
        requirementId,
      })
    }),
  )
  return { judges, checks: checks.length > 0 ? checks : undefined }
}

/** Adds the step's node, and gives its number. */
export function linkStep(location: Location, step: InnerStep): number {
  const { linker, position, path } = location
  const site = siteOf(location, step)
  const { link, traits } = stepTypeOf(step)
  const linked = link(step.config ?? {}, site)
  const { timeoutMs = DEFAULT_TIMEOUT_MS, promptGates = [], guarded = [], gates: ownGates, ...own } = linked
  const node = { ...bareNode(linker, position, step.type), ...own, timeoutMs } as Node
  const { inputs = {}, tools = [] } = node.type === 'prompt' ? node : {}

  const whenNames = site.reads.note(step.when, `${path}/when`, 'condition').map(({ read }) => read[0])
  const ownInputs = Object.keys(inputs).filter((name) => whenNames.includes(name))
  const gates = ownGates ?? linkResultGates(site, (step.gates ?? []).map(toGateUse), promptGates)
  const retry = retryOf(linker.definition, step.retries)
  const judgesAndChecks = linkJudgesAndChecks(location, gates, { retry, timeoutMs })
  const guards = guarded.map((guard) => {
    const bare = bareNode(linker, position, 'guarded_call')
    return linker.add({
      ...bare,
      ...guard,
      ...linkJudgesAndChecks(location, guard.gates, { retry, timeoutMs }),
      traits: guard.approval ? { ...bare.traits, isAttended: true } : bare.traits,
      timeoutMs,
      reads: site.reads.reads,
    })
  })
  if (step.cache && step.type !== 'prompt') linker.refuse(`${path}/cache`, 'Only a prompt step can have a `cache`.')
  const hasTools = tools.length + guards.length > 0

  return linker.add({
    ...node,
    when: step.when === undefined ? undefined : { condition: step.when, ownInputs },
    continues: step.onError === 'continue',
    retry: traits.isRetried ? retry : { ...retry, maxRetries: 0 },
    gates,
    ...judgesAndChecks,
    guards: guards.length > 0 ? guards : undefined,
    toolCall: hasTools ? linker.add({ ...bareNode(linker, position, 'tool_call'), timeoutMs }) : undefined,
    undo: linkUndo(location, step),
    cache: step.cache,
    reads: site.reads.reads,
  })
}

export function linkResult(linker: Linker, position: number): number {
  const { result: template, responseSchema: reference } = linker.definition
  const reads = new ReadCollector(linker, position, [])
  reads.note(template, '/result')
  const responseSchema = linker.find<ResponseSchema>('schema', reference, '/responseSchema')
  return linker.add({ ...bareNode(linker, position, 'result'), template, responseSchema, reads: reads.reads })
}
