// The messages that a prompt step is given, beside those that it renders.
import { Fault } from '../kernel/faults.js'
import { isObject, toText } from '../kernel/json.js'
import type { Message } from '../kernel/shapes.js'
import { describeValue } from '../kernel/wording.js'
import { attachmentsIn, withAttachments } from '../models/attachments.js'

/** Other keys, such as a time, are left out. */
function toMessage(given: unknown, index: number): Message {
  const refuse = (cause: string): Fault => new Fault('template_error', `Item ${index + 1} of \`messages\` ${cause}.`)
  if (!isObject(given)) throw refuse(`must be an object with a role and content, not ${describeValue(given)}`)
  const { role, content, attachments } = given
  if (role !== 'user' && role !== 'assistant')
    throw refuse(`must have the role "user" or "assistant", not ${describeValue(role)}`)
  if (content === undefined || content === null) throw refuse('has no content')
  const files = attachmentsIn(attachments)
  if (role === 'assistant' && files.length > 0) throw refuse("is an assistant's, and cannot have attachments")
  return withAttachments({ role, content: toText(content) }, files)
}

export function messagesIn(given: unknown): Message[] {
  if (given === null || Array.isArray(given)) return (given ?? []).map(toMessage)
  throw new Fault('template_error', `\`messages\` must be a list, not ${describeValue(given)}.`)
}

/** The files go with the user's last message. */
export function attachToLast(messages: Message[], files: string[]): Message[] {
  if (files.length === 0) return messages
  const last = messages.at(-1)
  return last?.role === 'user'
    ? messages.with(-1, withAttachments(last, files))
    : [...messages, withAttachments({ role: 'user', content: '' }, files)]
}
