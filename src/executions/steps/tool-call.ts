import { type Fault, mayHaveArrived } from '../../kernel/faults.js'
import { answerCall } from '../../tools/toolbox.js'
import { CALLING } from '../core/calling.js'
import type { Answered } from '../core/inputs.js'
import type { Dispatchable, GuardedCall, ToolReply } from '../core/stored.js'
import type { NodeType, Sending } from './step-type.js'

export async function sendToolCall(_node: unknown, { mcpServers, request, bounds, stash }: Sending): Promise<Answered> {
  let sentAt: number | undefined
  let isCutOff: boolean | undefined
  const onSent = (): void => void (sentAt = performance.now())
  function onFault({ kind, details }: Fault): void {
    isCutOff = sentAt !== undefined && !details.hadNoEffect && mayHaveArrived(kind)
  }
  const queuedAt = performance.now()
  const reply: ToolReply = await answerCall(mcpServers, request as Dispatchable, { ...bounds, onSent }, onFault)
  reply.note = (request as Partial<GuardedCall>).note
  // The step's `timeout` does not count the time in the server's queue.
  return { result: stash.put(reply), elapsedMs: Math.ceil(performance.now() - (sentAt ?? queuedAt)), isCutOff }
}

/** One call that a prompt step's model makes, of a tool that has no guard. */
export const toolCall: NodeType<'tool_call'> = {
  type: 'tool_call',
  traits: { isInternal: true, isRetried: false, hasEffects: true, isTransparent: false, isFree: false, facts: [] },
  prepare: null,
  send: sendToolCall,
  rules: CALLING,
}
