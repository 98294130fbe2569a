import { answerCall } from '../../tools/toolbox.js'
import { CALLING } from '../core/calling.js'
import type { Dispatchable } from '../core/stored.js'
import type { NodeType } from './step-type.js'

/** One call that a prompt step's model makes. */
export const toolCall: NodeType<'tool_call'> = {
  type: 'tool_call',
  traits: { isInternal: true, isRetried: false, hasEffects: true, isTransparent: false, isFree: false, facts: [] },
  prepare: null,
  async send(_node, { mcpServers, request, bounds, stash }) {
    // The step's `timeout` does not count the time in the server's queue.
    let sentAt = performance.now()
    const onSent = (): void => void (sentAt = performance.now())
    const reply = await answerCall(mcpServers, request as Dispatchable, { ...bounds, onSent })
    return { result: stash.put(reply), elapsedMs: Math.ceil(performance.now() - sentAt) }
  },
  rules: CALLING,
}
