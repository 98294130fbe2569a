export type Redact = (text: string) => string

/** A placeholder such as Ollama's "ollama" is no secret, and would blot out ordinary words. */
const SHORTEST_SECRET = 8
const SECRET_NAME = /auth|key|token|secret|cookie|signature|password/i

interface Credentials {
  apiKey?: string
  headers?: Record<string, string>
  env?: Record<string, string>
}

function secretsOf({ apiKey, headers, env }: Credentials): string[] {
  const values = Object.entries({ ...headers, ...env }).flatMap(([name, value]) =>
    SECRET_NAME.test(name) ? value : [],
  )
  return [apiKey ?? '', ...values].map((value) => value.trim().replace(/^(?:Bearer|Basic|Token) +/i, ''))
}

/** Blots out configured credentials in what the outside sends back, since some servers quote the key they refuse. */
export function createRedact(holders: Credentials[]): Redact {
  const secrets = holders.flatMap(secretsOf).filter((secret) => secret.length >= SHORTEST_SECRET)
  const spellings = [...new Set(secrets.flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1)]))]
  spellings.sort((a, b) => b.length - a.length)
  return (text) => spellings.reduce((redacted, secret) => redacted.replaceAll(secret, '[redacted]'), text)
}
