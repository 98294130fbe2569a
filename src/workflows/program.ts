// A workflow and all that it reaches, with every default applied and every reference resolved. It is what the engine
// runs, and it is plain JSON. It is never stored, so its shape is free to change: the log names steps by their ids,
// never by the numbers here. What may not change is the meaning that linking gives to a stored revision.
import type { AnyNodeType } from '../executions/steps/index.js'
import type { NodeType } from '../executions/steps/step-type.js'
import type { LinkedGate } from '../gates/link.js'
import type { GateUse } from '../gates/schema.js'
import type { FaultKind } from '../kernel/faults.js'
import type { JsonObject } from '../kernel/json.js'
import type { Runtime } from '../kernel/shapes.js'
import type { Price } from '../models/directory.js'
import type { ModelOptions } from '../models/options.js'
import type { SuiteDefinition } from '../suites/schema.js'
import type { Bits } from './graph.js'
import type { Budget, Concurrency, ExecutionPlan, RetryPolicy } from './schema.js'

/**
 * The version of the rules by which new executions are linked and run. An execution records its own, and none means 1.
 * A release that changes a default, or what an event means, raises it and keeps the old rule for lower versions.
 * - 2: a fork knows a loop's items by their values.
 */
export const RULES = 2

export interface Program {
  /** The first is the root's. */
  flows: Flow[]
  nodes: Node[]
  prices: Record<string, Price>
  /** It has an `undo` or a `finally` somewhere. */
  closes?: boolean
  /** A step has a `conversation`. */
  converses?: boolean
  /** A step has a `cache`. */
  caches?: boolean
  /** What it runs, if it was made to run a suite. */
  suite?: { definition: SuiteDefinition; repeat: number }
}

export interface Flow {
  id: string
  revision: number
  /** The steps in topological order, then the `finally` steps, then a place whose node makes the final result. */
  places: Place[]
  /** The positions of the `finally` steps. */
  finals: number[]
  /** By step id. */
  positions: Record<string, number>
  /** The positions that give each `output` name, the latest first. */
  outputs: Record<string, number[]>
  plan: ExecutionPlan
  inputSchema?: JsonObject
  budget?: Budget
  concurrency?: Concurrency
  runtimes?: Runtime[]
}

/** Where a step stands among the others. All its numbers, except `node`, are positions in the same flow. */
export interface Place {
  /** `/` and the id. Made once, since a string that is new must be hashed anew each time it is a key. */
  path: string
  stepId: string
  node: number
  join: 'any' | 'all' | 'settled'
  dependencies: number[]
  dependents: number[]
  ancestors: Bits
  /** How many steps must settle first: its dependencies, and the gate steps that may still replace their results. */
  blockers: number
  /** The steps of which it is a blocker. */
  unblocks: number[]
  /** A `finally` step. Its turn comes when its execution closes, whatever has settled. */
  isFinal?: boolean
}

/** What a node's templates read, so that nothing else is loaded for them. */
export interface Reads {
  /** Top-level variables, or all of them when a name is computed. */
  names: string[] | 'all'
  steps: number[] | 'all'
  /** The places in the inputs that may be read, each as its keys. No keys stand for all the inputs. */
  inputs: string[][]
}

export interface Retry extends Required<Pick<RetryPolicy, 'maxRetries' | 'retryDelay' | 'backoffStrategy'>> {
  kinds: FaultKind[]
}

export interface GateCheck extends Omit<GateUse, 'gateId'> {
  gate: LinkedGate
  passThreshold?: number | string
}

/** What the engine and the linker treat alike in all types of step that have it. */
export interface Traits {
  /** A failed attempt is followed by another, as far as its `retries` allow. */
  isRetried: boolean
  /** Running it again would repeat something in the world, so no repair may. */
  hasEffects: boolean
  /** `previous` looks through it to what it depends on. */
  isTransparent: boolean
  /** Apart from its parts and its child, it calls nobody and waits for nothing. */
  isFree: boolean
  /** What `steps.<id>` has besides `result`, `status` and `error`. */
  facts: ('response' | 'errors' | 'executionId' | 'gateResults')[]
  /** It waits for a person or a signal, which no undo or `finally` step may. */
  isAttended?: true
  /** It is run like a step, but the author did not write it. */
  isInternal?: true
}

/** What every node has. */
export interface Common {
  traits: Traits
  flow: number
  /** The place of the step that it is, or is part of. */
  position: number
  when?: { condition: string; ownInputs: string[] }
  /** From `onError: continue`. */
  continues: boolean
  retry: Retry
  timeoutMs: number
  /** Empty under `gateValidation: false`. A gate step's one gate is here too. */
  gates: GateCheck[]
  /** A node for each `llm_judge` of `gates`, in order. */
  judges: number[]
  /** A node for each `http` and `tool` requirement of `gates`, in order, if there is any. */
  checks?: number[]
  /** The node of each call that its model makes, if it may make any. */
  toolCall?: number
  /** The node of its `undo`. */
  undo?: number
  /** Only a prompt step has one. */
  cache?: { ttl: number }
  /** A node for each object among its `tools`, in order, if there is any. */
  guards?: number[]
  reads: Reads
}

export interface Asking extends ModelOptions {
  models: string[]
  jsonSchema?: JsonObject
}

/** Whose results a gate step can have replaced. */
export interface Reach {
  /** The prompt steps that it may repair. */
  repairs: number[]
  /** They were named, and are repaired whether or not `previous` is made of them. */
  isNamed: boolean
  /** The steps whose result a person may correct: whichever of them the content came from, if from one alone. */
  corrects: number[]
  /** The content is `previous`, and not one step by name. */
  readsPrevious: boolean
}

type NodeFor<Each> = Each extends NodeType<infer Type, infer Own> ? Common & Own & { type: Type } : never
export type Node = NodeFor<AnyNodeType>
export type NodeOf<Type extends Node['type']> = Extract<Node, { type: Type }>

/**
 * These hide an input of the same name, and no `output` may take one. The list is closed: a later built-in variable
 * must give way to the inputs and outputs that have its name, since workflows may already use it.
 */
export const BUILT_IN_VARIABLES = ['inputs', 'input_data', 'execution', 'steps', 'previous']

export const NAMES_OF_INPUTS = ['inputs', 'input_data']

/** No step's id can start with a tilde. */
export const RESULT_STEP = '~result'

/** A judge, an outside check, a model's tool call or the final result. */
export function isInternal({ traits }: Node): boolean {
  return traits.isInternal === true
}

export function isRelaying(node: Node): boolean {
  return node.type === 'prompt' && node.relays === true
}

export function isLoop(node: Node): node is NodeOf<'for_each' | 'repeat'> {
  return node.type === 'for_each' || node.type === 'repeat'
}

/** The flow that it runs as a child: a `workflow` step's, or a lent workflow's. */
export function childOf(node: Node): number | undefined {
  return node.type === 'workflow' || node.type === 'guarded_call' || node.type === 'case' ? node.child : undefined
}
