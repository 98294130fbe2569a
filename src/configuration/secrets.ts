import { base64Of } from '../monitoring/schema.js'
import { createRedact, type Redact } from '../tools/secrets.js'
import type { Configuration } from './schema.js'

/** Where a complaint about the file must not quote what it found. The whole file counts, as it may be another one. */
export const SECRET_PLACES = /^$|^\/(?:auth|database|temporal|providers|services|mcpServers|hooks|webhooks)\b/

/** A variable is secret by the end of its name alone, since AUTH_URL and KEY_FILE hold no secret. */
const SECRET_VARIABLE = /(?:key|token|secret|password)$/i

export function secretsAmong(variables: Map<string, string>): string[] {
  return [...variables].filter(([name]) => SECRET_VARIABLE.test(name)).map(([, text]) => text)
}

/** Blots out every secret that the configuration holds. */
export function redactorOf(configuration: Configuration): Redact {
  const { providers, services, mcpServers, auth, hooks, webhooks, database, temporal, proxies } = configuration
  const peers = [providers, services, mcpServers].flatMap((each) => Object.values(each) as object[])
  const urls = [database.url, proxies.http, proxies.https]
  const keys = typeof auth === 'object' ? (auth.keys ?? []) : []
  const secrets = [
    ...configuration.secrets,
    ...keys.map(({ key }) => key),
    ...[...Object.values(hooks), ...webhooks].map(base64Of),
    ...urls.map((url) => (url && URL.canParse(url) ? new URL(url).password : undefined)),
    temporal?.apiKey,
  ]
  return createRedact([...peers, ...secrets.map((apiKey) => ({ apiKey }))])
}
