// The commands that render a step's templates.
import { Fault } from '../../kernel/faults.js'
import { checkStorable } from '../../kernel/validation.js'
import { conditionJob, renderJob } from '../../text/jobs.js'
import { at } from '../../workflows/graph.js'
import { recallAnswer } from '../cache/recall.js'
import { recallTurns } from '../conversations/recall.js'
import type { Outcome } from '../core/inputs.js'
import type { Command } from '../core/pending.js'
import type { Ref } from '../core/stored.js'
import { nodeTypeOf } from '../steps/index.js'
import type { Preparation } from '../steps/step-type.js'
import { identitiesOf } from '../values.js'
import type { Context } from './context.js'
import { messagesOf } from './conversation.js'
import { loadOwnVariables } from './variables.js'

/** Checks the depth, since a loop that wraps its last result in each round would otherwise nest without end. */
function storeChecked(value: unknown, { stash, limits }: Context): Ref {
  const [problem] = checkStorable(value, limits)
  if (problem) throw new Fault('limit_exceeded', `The value cannot be stored. ${problem.message}`)
  return stash.put(value)
}

export async function prepare(command: Command<'prepare'>, context: Context): Promise<Outcome> {
  const { node, run, program } = context
  const { prepare: prepareNode } = nodeTypeOf(node)
  if (!prepareNode) throw new Error(`A ${node.type} step has nothing to prepare`)
  const variables = await loadOwnVariables(command.bindings, context)
  const own: Omit<Preparation, keyof Context> = {
    command,
    variables,
    stepId: at(at(program.flows, node.flow).places, node.position).stepId,
    render: (template) => run(renderJob, { template, variables }),
    identify: identitiesOf,
    store: (value) => storeChecked(value, context),
  }
  // The context is this command's own. A spread of it, with more keys after, took a tenth of a simple step's time.
  const preparation = Object.assign(context, own)
  const prepared = await prepareNode(node, preparation)
  const { recall } = command
  if (recall && node.type === 'prompt') {
    const messages = await messagesOf(
      { history: recall.history, messages: prepared.value, turns: [] },
      undefined,
      (refs) => context.stash.read(refs, context.read),
    )
    prepared.recalled = {
      conversation: recall.conversation && (await recallTurns(node, messages, recall.conversation, preparation)),
      cache: recall.cache && (await recallAnswer(node, messages, recall.cache, preparation)),
    }
  }
  return { kind: 'prepared', ...prepared }
}

export async function test({ bindings, result }: Command<'test'>, context: Context): Promise<Outcome> {
  const { node, run, read } = context
  const variables = await loadOwnVariables(bindings, context, node.when?.ownInputs ?? [])
  const isUntil = result !== undefined && node.type === 'repeat'
  if (isUntil) [variables.result] = await read([result])
  return {
    kind: 'tested',
    holds: await run(conditionJob, { condition: isUntil ? node.until : (node.when?.condition ?? ''), variables }),
  }
}
