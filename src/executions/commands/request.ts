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
  const bounds = boundsOf(context, command.timeoutMs)
  const idempotencyKey = digest(command.callId).slice(0, 32)
  return { kind: 'answered', ...(await send(node, { ...context, request: prepared, idempotencyKey, bounds })) }
}
