import { Fault } from '../../kernel/faults.js'
import { spanKeyOf } from '../../kernel/span.js'
import { readTraceparent, traceparentOf } from '../../kernel/traceparent.js'
import type { Caller } from '../../tools/caller.js'
import { at } from '../../workflows/graph.js'
import type { NodeOf } from '../../workflows/program.js'
import type { Outcome } from '../core/inputs.js'
import type { Command } from '../core/pending.js'
import { ask, measure } from './ask.js'
import { check, conclude } from './check.js'
import { type Context, type Facilities, type Environment, type Performed, toFailed } from './context.js'
import { mock } from './mock.js'
import { prepare, test } from './prepare.js'
import { request } from './request.js'

/** Rejects only on a fault of ours or of the database. A step's own failure is an outcome. */
export type Perform = (command: Command, occasion: Environment) => Promise<Performed>

const withoutUsage = (outcome: Outcome): Performed => ({ outcome })

function carryOut(command: Command, context: Context): Promise<Performed> {
  const asking = context as Context<NodeOf<'prompt' | 'judge'>>
  switch (command.kind) {
    case 'test':
      return test(command, context).then(withoutUsage)
    case 'prepare':
      return prepare(command, context).then(withoutUsage)
    case 'measure':
      return measure(command, asking).then(withoutUsage)
    case 'ask':
      return ask(command, asking)
    case 'request':
      return request(command, context).then(withoutUsage)
    case 'check':
      return check(command, context).then(withoutUsage)
    case 'mock':
      return mock(command, context).then(withoutUsage)
    case 'conclude':
      return conclude(command, context).then(withoutUsage)
  }
}

const NO_PREVIOUS = new Fault(
  'template_error',
  '`previous` is not defined: no step before this one gives a result, and there is no input named "content".',
)

/** While no span is exported, a call's parent is that of its execution, so that the caller's trace has no gap. */
function traceparentFor({ traceparent, epoch }: Command, caller: Caller, isTraced: boolean): string | undefined {
  if (!isTraced) return readTraceparent(traceparent)
  return traceparentOf({ rootId: caller.executionId, key: spanKeyOf('call', epoch), traceparent })
}

export function createPerform(facilities: Facilities, isTraced: boolean): Perform {
  const { run, models, services, callService, mcpServers, clock, limits, memory } = facilities
  return async (command, { program, read, stash, signal, onText, caller }) => {
    const node = at(program.nodes, command.node)
    const context = {
      run,
      models,
      services,
      callService,
      mcpServers,
      clock,
      limits,
      memory,
      program,
      read,
      stash,
      signal,
      onText,
      caller,
      node,
      traceparent: caller && traceparentFor(command, caller, isTraced),
    }
    try {
      return await carryOut(command, context)
    } catch (error) {
      if (!(error instanceof Fault)) throw error
      return { outcome: toFailed(error.details.variable === 'previous' ? NO_PREVIOUS : error, command.runtime) }
    }
  }
}
