// A hook's configuration, and what it answers.
import Type, { type Static } from 'typebox'
import { type ErrorCode, ERRORS, type Problem } from '../kernel/errors.js'
import { Choice, Form, Id, Strict } from '../kernel/shapes.js'
import { whyNotStandard } from '../monitoring/schema.js'
import { TriggerId } from '../triggers/schema.js'

export const SCHEME_NAMES = ['standard', 'github', 'stripe', 'hmac', 'bearer'] as const

export const Hook = Strict({
  scheme: Choice(SCHEME_NAMES),
  secret: Type.String(),
  header: Type.Optional(Form("^[\\w!#$%&'*+.^`|~-]+$", "a header's name", 'For `hmac`: where the signature is.')),
  workflows: Type.Optional(Type.Array(Id, { description: 'The only workflows that may listen.' })),
})
export type Hook = Static<typeof Hook>

export function mayListen({ workflows }: Hook, workflowId: string): boolean {
  return workflows?.includes(workflowId) ?? true
}

function whyUnusable(hook: Hook): string | undefined {
  if (hook.scheme === 'standard') return whyNotStandard(hook)
  const secret = hook.secret.trim()
  if (!secret) return 'Must not be empty. To make one: openssl rand -hex 32'
  return hook.scheme === 'bearer' && /[^ -~]/.test(secret) ? 'Must be ASCII, since it is sent in a header.' : undefined
}

/** The messages leave the secrets out. */
export function* inspectHooks(hooks: Record<string, Hook>): Generator<Problem> {
  for (const [name, hook] of Object.entries(hooks)) {
    const path = `/hooks/${name}`
    const message = whyUnusable(hook)
    if (message) yield { path: `${path}/secret`, message }
    if (hook.scheme === 'hmac' && hook.header === undefined)
      yield { path, message: 'The scheme "hmac" needs `header`, the name of the header that holds the signature.' }
    if (hook.scheme !== 'hmac' && hook.header !== undefined)
      yield { path: `${path}/header`, message: `Only "hmac" takes one. "${hook.scheme}" has headers of its own.` }
  }
}

export const TriggerOutcome = Strict({
  workflowId: Id,
  triggerId: TriggerId,
  executionId: Type.Optional(Type.String()),
  error: Type.Optional(
    Strict(
      { code: Choice(Object.keys(ERRORS) as ErrorCode[]), message: Type.String() },
      { description: 'In place of `executionId`: why the trigger could not start its workflow.' },
    ),
  ),
})
export type TriggerOutcome = Static<typeof TriggerOutcome>
