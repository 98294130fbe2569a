import { digest } from '../../kernel/ids.js'
import type { JsonObject } from '../../kernel/json.js'
import { answerCall, type Dispatchable } from '../../tools/toolbox.js'
import type { NodeOf } from '../../workflows/program.js'
import type { Outcome } from '../core/inputs.js'
import type { Command } from '../core/pending.js'
import type { Context } from './context.js'
import type { RenderedRequest } from './http-request.js'

async function callHttp(
  { request: ref, callId, timeoutMs }: Command<'request'>,
  context: Context<NodeOf<'http'>>,
): Promise<Outcome> {
  const { node, read, callService, signal, stash } = context
  const { service, method = 'GET', acceptStatus = [] } = node
  const [rendered] = (await read([ref])) as [RenderedRequest]
  const idempotencyKey = rendered.idempotencyKey ?? digest(callId).slice(0, 32)
  const { body, ...response } = await callService(
    { ...rendered, service, method, acceptStatus, idempotencyKey },
    timeoutMs,
    signal(),
  )
  return { kind: 'answered', result: stash.put(body), response: stash.put(response) }
}

export async function request(command: Command<'request'>, context: Context): Promise<Outcome> {
  const { node, read, mcpServers, signal, stash } = context
  if (node.type === 'http') return callHttp(command, context as Context<NodeOf<'http'>>)
  const [prepared] = await read([command.request])
  const bounds = { timeoutMs: command.timeoutMs, signal: signal() }
  if (node.type === 'tool') {
    const result = await mcpServers.call(node.server, node.tool, prepared as JsonObject, bounds)
    return { kind: 'answered', result: stash.put(result) }
  }
  const startedAt = performance.now()
  const reply = await answerCall(mcpServers, prepared as Dispatchable, bounds)
  return { kind: 'answered', result: stash.put(reply), elapsedMs: Math.ceil(performance.now() - startedAt) }
}
