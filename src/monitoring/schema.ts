import Type, { type Static } from 'typebox'
import { ANNOUNCED_TYPES } from '../kernel/announcement.js'
import type { Problem } from '../kernel/errors.js'
import { Choice, Dictionary, Share, Strict, Time } from '../kernel/shapes.js'
import { HttpUrl } from '../tools/schema.js'

export const Webhook = Strict({
  url: HttpUrl,
  secret: Type.String(),
  events: Type.Optional(Type.Array(Choice(ANNOUNCED_TYPES), { minItems: 1 })),
})
export type Webhook = Static<typeof Webhook>

export function base64Of({ secret }: { secret: string }): string {
  return secret.trim().replace(/^whsec_/, '')
}

/** Why a secret is not one of Standard Webhooks. */
export function whyNotStandard(holder: { secret: string }): string | undefined {
  if (/^[A-Za-z\d+/]{2,}={0,2}$/.test(base64Of(holder))) return undefined
  return 'Must be "whsec_" and then base64. To make one: echo whsec_$(openssl rand -base64 32)'
}

/** The messages leave the values out, since both may be secret. */
export function* inspectWebhooks(webhooks: Webhook[]): Generator<Problem> {
  for (const [index, webhook] of webhooks.entries()) {
    const url = URL.canParse(webhook.url) ? new URL(webhook.url) : undefined
    if (!url || url.username || url.password)
      yield { path: `/webhooks/${index}/url`, message: 'Must be a valid URL, without a user or password.' }
    const message = whyNotStandard(webhook)
    if (message) yield { path: `/webhooks/${index}/secret`, message }
  }
}

export const AlertSettings = Strict({
  failureRate: Type.Optional(Type.Number({ exclusiveMinimum: 0, maximum: 1 })),
  lagMs: Type.Optional(Type.Integer({ minimum: 1 })),
  diskBytes: Type.Optional(Type.Integer({ minimum: 0 })),
  memoryShare: Type.Optional(Share),
})
export type AlertSettings = Static<typeof AlertSettings>

export const ALERT_NAMES = [
  'breaker_open',
  'failure_rate',
  'event_loop_lag',
  'low_disk',
  'low_memory',
  'temporal_unreachable',
  'trigger_failed',
] as const
export const Alert = Strict({
  alert: Choice(ALERT_NAMES),
  subject: Type.Optional(
    Type.String({ description: 'A breaker, as `provider/openai`, or a trigger, as `workflowId/triggerId`.' }),
  ),
  message: Type.String(),
  since: Time,
})
export type Alert = Static<typeof Alert>

export const Announced = Type.Object({ type: Choice(ANNOUNCED_TYPES), time: Time }, { additionalProperties: true })

const status = Choice(['healthy', 'degraded', 'unhealthy'])
const Peers = Dictionary(Strict({ status }))

export const SystemStatus = Strict({
  status,
  components: Strict({
    database: Strict({ status, free_bytes: Type.Optional(Type.Integer()) }),
    ai_service: Strict({ status, model: Type.String(), providers: Peers }),
    services: Strict({ status, services: Peers }),
    mcp_servers: Strict({ status, servers: Peers }),
    engine: Strict({ status, running_executions: Type.Integer(), event_loop_lag_ms: Type.Number() }),
    memory: Strict({ status, used_bytes: Type.Integer(), limit_bytes: Type.Integer(), resident_bytes: Type.Integer() }),
  }),
  metrics: Strict(
    {
      active_requests: Type.Integer(),
      avg_response_time_ms: Type.Number(),
      requests_per_minute: Type.Integer(),
      error_rate: Type.Number({ description: 'The share of replies that were 5xx.' }),
    },
    { description: 'Over the last minute.' },
  ),
  version: Strict({ api_version: Type.String(), server_version: Type.String(), build_timestamp: Time }),
  capabilities: Dictionary(Type.Boolean(), { description: 'Which of the optional parts are configured.' }),
  alerts: Type.Array(Alert),
})
export type SystemStatus = Static<typeof SystemStatus>
