import type { Clock } from '../../kernel/clock.js'
import type { Fault } from '../../kernel/faults.js'
import type { RunJob } from '../../kernel/job.js'
import type { Limits } from '../../kernel/limits.js'
import type { Runtime, Usage } from '../../kernel/shapes.js'
import type { Models } from '../../models/models.js'
import type { Bounds, Caller } from '../../tools/caller.js'
import type { McpServers } from '../../tools/mcp-servers.js'
import type { Service } from '../../tools/schema.js'
import type { CallService } from '../../tools/services.js'
import { at } from '../../workflows/graph.js'
import type { Node, Program } from '../../workflows/program.js'
import type { CacheStore } from '../cache/store.js'
import type { ConversationStore } from '../conversations/store.js'
import type { Failed, Outcome } from '../core/inputs.js'
import type { Command } from '../core/pending.js'
import type { ReadValues, Stash, Values } from '../values.js'

/** What earlier executions have left, and the values that it refers to. */
export interface Memory {
  conversations: ConversationStore
  cache: CacheStore
  values: Values
}

/** What commands work with, whichever execution they are for. */
export interface Facilities {
  run: RunJob
  models: Models
  services: Record<string, Service>
  callService: CallService
  mcpServers: McpServers
  clock: Clock
  limits: Limits
  memory: Memory
}

/** What one command is run with. */
export interface Environment {
  program: Program
  read: ReadValues
  stash: Stash
  /** Gives a signal that aborts when the outcome is no longer wanted. It is made on demand, since most commands need none. */
  signal: () => AbortSignal
  onText: (text: string) => void
  /** For a command that reaches outside. */
  caller?: Caller
}

export interface Context<Own extends Node = Node> extends Facilities, Environment {
  node: Own
  /** For the command's calls to the outside. */
  traceparent?: string
}

/** What it takes to render a node's templates. */
export type Rendering = Pick<Context, 'node' | 'read' | 'run'>

export interface Performed {
  outcome: Outcome
  usage?: Usage
}

/** How a driver hears what the queue does with a command's call. */
export type QueueListener = Pick<Caller, 'onHeld' | 'beforeSend'>

/** A driver's `beforeSend` rejects with this error, to keep a call from being sent. */
export class Withdrawn extends Error {}

export function callerOf(command: Command, rootId: string, program: Program, queue: QueueListener): Caller | undefined {
  const { standing } = command
  return standing && { workflowId: at(program.flows, 0).id, executionId: rootId, ...standing, ...queue }
}

export function boundsOf({ signal, caller, traceparent }: Context, timeoutMs: number): Bounds {
  return { timeoutMs, signal: signal(), caller, traceparent }
}

export function toFailed(fault: Fault, runtime: Runtime | undefined): Failed & { kind: 'failed' } {
  const message = runtime === 'desktop' ? fault.message : fault.fullMessage
  const { retryAfterMs, cost, hadNoEffect } = fault.details
  return { kind: 'failed', failure: { kind: fault.kind, message }, retryAfterMs, cost, hadNoEffect }
}

/** The outcome of a command that threw. */
export const DEFECT: Performed = {
  outcome: {
    kind: 'failed',
    failure: { kind: 'crashed', message: 'The step met an error in Stepgate itself. The log has the details.' },
  },
}
