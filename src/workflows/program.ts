// A workflow and all that it reaches, with every default applied and every reference resolved. It is what the engine
// runs, and it is plain JSON. It is never stored, so its shape is free to change: the log names steps by their ids,
// never by the numbers here. What may not change is the meaning that linking gives to a stored revision.
import type { Revision } from '../definitions/references.js'
import type { LinkedGate } from '../gates/link.js'
import type { GateUse } from '../gates/schema.js'
import type { FaultKind } from '../kernel/faults.js'
import type { JsonObject } from '../kernel/json.js'
import type { Runtime } from '../kernel/shapes.js'
import type { Price } from '../models/directory.js'
import type { Wording } from '../prompts/compose.js'
import type { ResponseSchema } from '../templates/schema.js'
import type { Bits } from './graph.js'
import type { Budget, ExecutionPlan, RetryPolicy } from './schema.js'
import type { Config } from './step-schemas.js'

export interface Program {
  /** The first is the root's. */
  flows: Flow[]
  nodes: Node[]
  prices: Record<string, Price>
}

export interface Flow {
  id: string
  revision: number
  /** The steps in topological order, then one more place, whose node makes the final result. */
  places: Place[]
  /** By step id. */
  positions: Record<string, number>
  /** The positions that give each `output` name, the latest first. */
  outputs: Record<string, number[]>
  plan: ExecutionPlan
  inputSchema?: JsonObject
  budget?: Budget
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
}

/** What a node's templates read, so that nothing else is loaded for them. */
export interface Reads {
  /** Top-level variables, or all of them when a name is computed. */
  names: string[] | 'all'
  steps: number[] | 'all'
}

export interface Retry extends Required<Pick<RetryPolicy, 'maxRetries' | 'retryDelay' | 'backoffStrategy'>> {
  kinds: FaultKind[]
}

export interface GateCheck extends Omit<GateUse, 'gateId'> {
  gate: LinkedGate
  passThreshold?: number | string
}

interface Common {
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
  /** The node of each call that its model makes, if it may make any. */
  toolCall?: number
  reads: Reads
}

export interface Asking {
  models: string[]
  temperature?: number
  maxTokens?: number
  jsonSchema?: JsonObject
}

interface Tooling {
  tools: string[]
  maxToolRounds: number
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

export type Particulars =
  | ({ type: 'prompt'; wording: Wording; inputs?: JsonObject; history: boolean } & Asking & Tooling)
  | { type: 'tool_call' }
  | ({ type: 'tool' } & Omit<Config<'tool'>, 'timeout'>)
  | ({ type: 'judge' } & Asking)
  | { type: 'gate'; reach: Reach }
  | ({ type: 'transform' } & Config<'transform'>)
  | ({ type: 'http' } & Omit<Config<'http'>, 'timeout'>)
  | ({ type: 'approval' } & Config<'approval'>)
  | ({ type: 'signal' } & Config<'signal'>)
  | ({ type: 'wait' } & Config<'wait'>)
  | ({ type: 'workflow'; child: number } & Pick<Config<'workflow'>, 'inputs'>)
  | ({ type: 'for_each'; body: number } & Required<Omit<Config<'for_each'>, 'step'>>)
  | ({ type: 'repeat'; body: number } & Required<Omit<Config<'repeat'>, 'step'>>)
  | { type: 'result'; template?: unknown; responseSchema?: Revision<ResponseSchema> }

export type Node = Common & Particulars
export type NodeOf<Type extends Node['type']> = Extract<Node, { type: Type }>

/** No step's id can start with a tilde. */
export const RESULT_STEP = '~result'

/** A judge, a model's tool call or the final result: run like a step, but not one that the author wrote. */
export function isInternal({ type }: Node): boolean {
  return type === 'judge' || type === 'tool_call' || type === 'result'
}

export function isLoop(node: Node): node is NodeOf<'for_each' | 'repeat'> {
  return node.type === 'for_each' || node.type === 'repeat'
}

/** `previous` looks through these to what they depend on. */
export function isTransparent({ type }: { type: string }): boolean {
  return type === 'gate' || type === 'approval' || type === 'wait'
}
