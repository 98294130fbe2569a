import { Fault } from '../../kernel/faults.js'
import { digest } from '../../kernel/ids.js'
import type { Outcome } from '../core/inputs.js'
import type { Command } from '../core/pending.js'
import { nodeTypeOf } from '../steps/index.js'
import { boundsOf, type Context } from './context.js'

/** Calls a service or a tool. */
export async function request(command: Command<'request'>, context: Context): Promise<Outcome> {
  const { node, read } = context
  const { send } = nodeTypeOf(node)
  if (!send) throw new Error(`A ${node.type} step has nothing to send`)
  const [prepared] = await read([command.request])
  let isSent = false
  const bounds = { ...boundsOf(context, command.timeoutMs), onSent: (): void => void (isSent = true) }
  const idempotencyKey = digest(command.callId).slice(0, 32)
  try {
    return {
      kind: 'answered',
      ...(await send(node, Object.assign(context, { request: prepared, idempotencyKey, bounds }))),
    }
  } catch (error) {
    if (error instanceof Fault && (!isSent || error.kind === 'tool_error')) error.details.hadNoEffect = true
    throw error
  }
}
