// How a request that has been seen before is known.
import { ServiceError } from '../kernel/errors.js'
import { digest } from '../kernel/ids.js'
import { canonicalJson } from '../kernel/json.js'
import type { Call } from '../kernel/operation.js'
import type { Idempotency } from './core/stored.js'
import type { ExecutionStore } from './store.js'

export interface Repeatable extends Pick<Call, 'actor'> {
  /** Of a hook's delivery. The execution's first commit redeems it, and is not made unless it is still open. */
  ticketId?: string
  /** The `Idempotency-Key` header, and what it was sent to. */
  idempotency?: { key: string; target: string; body: unknown }
}

export function idempotencyOf({ actor, idempotency, ticketId }: Repeatable): Idempotency | undefined {
  if (ticketId) return { key: ticketId, request: '' }
  if (!idempotency) return undefined
  const { key, target, body } = idempotency
  return { key: digest(JSON.stringify([actor.credentialId, target, key])), request: digest(canonicalJson(body)) }
}

/** The id of the execution that the key has started, if any. */
export async function findEarlier(store: ExecutionStore, { key, request }: Idempotency): Promise<string | undefined> {
  const earlier = await store.findByIdempotencyKey(key)
  if (!earlier || earlier.request === request) return earlier?.id
  throw new ServiceError(
    'CONFLICT',
    `This Idempotency-Key started ${earlier.id} with another body. Send that body, or a new key.`,
  )
}
