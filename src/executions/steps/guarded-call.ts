import { type JsonObject, toText } from '../../kernel/json.js'
import { quote } from '../../kernel/wording.js'
import { nameOfCall } from '../../tools/toolbox.js'
import type { Approval } from '../../workflows/tool-entries.js'
import { GUARDING } from '../core/guarding.js'
import type { GuardedCall } from '../core/stored.js'
import type { NodeType } from './step-type.js'
import { sendToolCall } from './tool-call.js'

/** What an object among a prompt step's `tools` says. Its `gates`, and its approval's `when`, are where any node has them. */
export interface Guard {
  /** `server` or `server/tool`, unless it lends a workflow. */
  tool?: string
  /** The flow of the workflow that it lends, and what the model is told of that. */
  child?: number
  lent?: { name: string; description: string }
  /** A value template of the arguments that the model cannot set. */
  fixed?: unknown
  approval?: Omit<Approval, 'when'>
  /** Its step's own variables. */
  inputs?: JsonObject
}

/** One call that a prompt step's model makes, of a tool that has a guard. */
export const guardedCall: NodeType<'guarded_call', Guard> = {
  type: 'guarded_call',
  traits: { isInternal: true, isRetried: false, hasEffects: true, isTransparent: false, isFree: false, facts: [] },
  /** Renders the message of its approval. */
  async prepare({ approval }, { command, read, render, stash }) {
    if (approval?.message !== undefined) return { value: stash.put(toText(await render(approval.message))) }
    const [call] = (await read([command.given ?? null])) as [GuardedCall]
    return { value: stash.put(`Let the model call ${quote(nameOfCall(call))}?`) }
  },
  send: sendToolCall,
  rules: GUARDING,
}
