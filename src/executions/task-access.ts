// Who may answer which task.
import { type Actor, hasRole } from '../kernel/actor.js'
import type { Privilege } from '../kernel/operation.js'
import { quote, quoteAll } from '../kernel/wording.js'
import type { Task } from './schema.js'

/** A verdict is for an approver, and the rest for whoever runs the workflow. */
export const PRIVILEGES: Record<Task['kind'], Privilege> = {
  approval: { role: 'approver', action: 'answer an approval' },
  escalation: { role: 'approver', action: 'answer an escalation' },
  confirmation: { role: 'runner', action: 'answer a confirmation task' },
  prompt: { role: 'runner', action: 'answer a prompt task' },
}

export function kindsAnsweredBy(actor: Actor): string[] {
  return Object.entries(PRIVILEGES).flatMap(([kind, { role }]) => (hasRole(actor, role) ? kind : []))
}

export function whyNotAnswerable(
  { kind, approvers }: Pick<Task, 'kind' | 'approvers'>,
  actor: Actor,
): string | undefined {
  const { role } = PRIVILEGES[kind]
  if (!hasRole(actor, role)) return `Answering this takes the role ${role}.`
  if (!approvers || approvers.includes(actor.name)) return undefined
  return `Only ${quoteAll(approvers)} may answer this task, and you are ${quote(actor.name)}.`
}
