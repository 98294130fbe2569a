import { digest } from '../../kernel/ids.js'
import type { NodeOf } from '../../workflows/program.js'
import type { Outcome } from '../core/inputs.js'
import type { Command } from '../core/pending.js'
import type { Context } from './context.js'
import type { RenderedRequest } from './http-request.js'

export async function request(
  { request: ref, callId }: Command<'request'>,
  context: Context<NodeOf<'http'>>,
): Promise<Outcome> {
  const { node, read, callService, signal, stash } = context
  const { service, method = 'GET', acceptStatus = [], timeoutMs } = node
  const [rendered] = (await read([ref])) as [RenderedRequest]
  const idempotencyKey = rendered.idempotencyKey ?? digest(callId).slice(0, 32)
  const { body, ...response } = await callService(
    { ...rendered, service, method, acceptStatus, idempotencyKey },
    timeoutMs,
    signal,
  )
  return { kind: 'answered', result: stash.put(body), response: stash.put(response) }
}
