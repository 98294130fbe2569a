// The sending side of hooks.
import { createHmac } from 'node:crypto'
import type { TriggerOutcome } from '#src/hooks/schema.js'
import type { Api, Json, Reply } from './api.js'

export type Answer = Reply<{ executions: TriggerOutcome[] }>

const KEY = Buffer.from('thirty-two bytes for a test hook')
/** The configuration of a hook that `deliver` can sign for. */
export const STANDARD = { scheme: 'standard', secret: `whsec_${KEY.toString('base64')}` }

export function standardHeaders(id: string, body: string, now = Date.now()): Record<string, string> {
  const timestamp = String(Math.floor(now / 1000))
  const signature = createHmac('sha256', KEY).update(`${id}.${timestamp}.${body}`).digest('base64')
  return { 'webhook-id': id, 'webhook-timestamp': timestamp, 'webhook-signature': `v1,${signature}` }
}

export function deliver(api: Api, id: string, sent: Json, { hook = 'desk', now = Date.now() } = {}): Promise<Answer> {
  const body = JSON.stringify(sent)
  return api.post(`/hooks/${hook}`, body, standardHeaders(id, body, now))
}

/** A trigger on the hook `desk`. */
export const onDesk = (id: string, more?: Json): Json => ({ id, hook: 'desk', ...more })
