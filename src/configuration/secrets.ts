import { base64Of } from '../monitoring/schema.js'
import { createRedact, type Redact } from '../tools/secrets.js'
import type { Configuration } from './schema.js'

/** Blots out every secret that the configuration holds. */
export function redactorOf({ providers, services, mcpServers, auth, webhooks }: Configuration): Redact {
  const keys = typeof auth === 'object' ? (auth.keys ?? []) : []
  return createRedact([
    ...[providers, services, mcpServers].flatMap((each) => Object.values(each) as object[]),
    ...[...keys.map(({ key }) => key), ...webhooks.map(base64Of)].map((apiKey) => ({ apiKey })),
  ])
}
