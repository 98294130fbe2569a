import { base64Of } from '../monitoring/schema.js'
import { createRedact, type Redact } from '../tools/secrets.js'
import type { Configuration } from './schema.js'

/** Blots out every secret that the configuration holds. */
export function redactorOf({
  providers,
  services,
  mcpServers,
  auth,
  webhooks,
  database,
  temporal,
}: Configuration): Redact {
  const password = database.url && URL.canParse(database.url) ? new URL(database.url).password : undefined
  const keys = typeof auth === 'object' ? (auth.keys ?? []) : []
  return createRedact([
    ...[providers, services, mcpServers].flatMap((each) => Object.values(each) as object[]),
    ...[...keys.map(({ key }) => key), ...webhooks.map(base64Of), password, temporal?.apiKey].map((apiKey) => ({
      apiKey,
    })),
  ])
}
