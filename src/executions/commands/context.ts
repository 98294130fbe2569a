import type { Clock } from '../../kernel/clock.js'
import type { Fault } from '../../kernel/faults.js'
import type { RunJob } from '../../kernel/job.js'
import type { Limits } from '../../kernel/limits.js'
import type { Runtime, Usage } from '../../kernel/shapes.js'
import type { Models } from '../../models/models.js'
import type { McpServers } from '../../tools/mcp-servers.js'
import type { CallService } from '../../tools/services.js'
import type { Node, Program } from '../../workflows/program.js'
import type { Failed, Outcome } from '../core/inputs.js'
import type { ReadValues, Stash } from '../values.js'

/** What commands work with, whichever execution they are for. */
export interface Facilities {
  run: RunJob
  models: Models
  callService: CallService
  mcpServers: McpServers
  clock: Clock
  limits: Limits
}

/** What one command is run with. */
export interface Occasion {
  program: Program
  read: ReadValues
  stash: Stash
  /** It aborts when the outcome is no longer wanted. Most commands never ask, and making one is not free. */
  signal: () => AbortSignal
  onText: (text: string) => void
}

export interface Context<Own extends Node = Node> extends Facilities, Occasion {
  node: Own
}

export interface Performed {
  outcome: Outcome
  usage?: Usage
}

export function toFailed(fault: Fault, runtime: Runtime | undefined): Failed & { kind: 'failed' } {
  const message = runtime === 'desktop' ? fault.message : fault.fullMessage
  return { kind: 'failed', failure: { kind: fault.kind, message }, retryAfterMs: fault.details.retryAfterMs }
}

/** The outcome of a command that threw. */
export const DEFECT: Performed = {
  outcome: {
    kind: 'failed',
    failure: { kind: 'crashed', message: 'The step met an error in Stepgate itself. The log has the details.' },
  },
}
