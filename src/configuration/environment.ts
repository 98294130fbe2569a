import { whyUnfitAsKey } from '../access/schema.js'
import { type Problem, StartupError } from '../kernel/errors.js'
import { isObject, type JsonObject, mapValues, own, type Path, toPointer } from '../kernel/json.js'
import { quote } from '../kernel/wording.js'
import type { Provider } from '../models/schema.js'
import { chooseProxy, type Proxies } from '../tools/proxies.js'
import type { Configuration } from './schema.js'

export type Environment = Record<string, string | undefined>

const OVERRIDES: Record<string, [string] | [string, string]> = {
  STEPGATE_HOST: ['server', 'host'],
  STEPGATE_PORT: ['server', 'port'],
  STEPGATE_DATABASE: ['database', 'path'],
  STEPGATE_MODEL: ['defaultModel'],
  STEPGATE_LOG_LEVEL: ['log', 'level'],
}

const PROVIDER_KEYS = { openai: 'OPENAI_API_KEY', anthropic: 'ANTHROPIC_API_KEY', gemini: 'GEMINI_API_KEY' } as const

interface Expansion {
  value: unknown
  problems: Problem[]
  /** The places whose text came from the environment, and so may stand for a number or a flag. */
  expanded: Path[]
  /** Those that were read, by name. */
  variables: Map<string, string>
}

function whyUnread(name: string): string {
  if (/^\w+$/.test(name)) return `The environment variable ${name} is not set.`
  const typed = `\${${name}}`
  return `${typed} does not name an environment variable. Write \${NAME}, or $${typed} for this very text.`
}

/** Replaces each `${NAME}` in the text of a parsed file, so that a value can never add to the file's structure. */
export function expandVariables(file: unknown, environment: Environment): Expansion {
  const expansion: Omit<Expansion, 'value'> = { problems: [], expanded: [], variables: new Map() }
  function expand(value: unknown, path: Path): unknown {
    if (Array.isArray(value)) return value.map((each, index) => expand(each, [...path, index]))
    if (isObject(value)) return mapValues(value, (each, key) => expand(each, [...path, key]))
    if (typeof value !== 'string') return value
    return value.replace(/\$(\$?)\{([^{}]*)\}/g, (whole, escape: string, name: string) => {
      if (escape) return whole.slice(1)
      const text = own(environment, name)
      if (text === undefined) {
        expansion.problems.push({ path: toPointer(path), message: whyUnread(name) })
        return ''
      }
      expansion.expanded.push(path)
      expansion.variables.set(name, text)
      return text
    })
  }
  return { value: expand(file, []), ...expansion }
}

/** Writes the `STEPGATE_` variables into `file`, and tells which one each place came from. */
export function applyOverrides(file: JsonObject, environment: Environment): Map<string, Path> {
  const applied = new Map<string, Path>()
  for (const [variable, path] of Object.entries(OVERRIDES)) {
    const text = environment[variable]
    if (!text) continue
    const [key, innerKey] = path
    const section = file[key] ?? {}
    if (innerKey === undefined) file[key] = text
    else if (isObject(section)) file[key] = { ...section, [innerKey]: text }
    applied.set(variable, path)
  }
  return applied
}

export function providersFromKeys(environment: Environment): Record<string, Provider> {
  const types = Object.keys(PROVIDER_KEYS) as (keyof typeof PROVIDER_KEYS)[]
  const set = types.filter((type) => environment[PROVIDER_KEYS[type]])
  return Object.fromEntries(set.map((type) => [type, { type, apiKey: environment[PROVIDER_KEYS[type]] }]))
}

/** The key adds an admin to those of the file, and turns checking on even where the file says `auth: none`. */
export function withAdminKey(
  auth: Configuration['auth'],
  key: string | undefined,
  name = 'admin',
): Configuration['auth'] {
  if (!key) return auth
  const unfit = whyUnfitAsKey(key)
  if (unfit) throw new StartupError(`STEPGATE_ADMIN_KEY: ${unfit}`)
  const { keys = [], ...methods } = typeof auth === 'object' ? auth : {}
  const isListed = keys.some((each) => each.key.trim() === key.trim())
  return { ...methods, keys: isListed ? keys : [...keys, { name, key, role: 'admin' }] }
}

/** The lower-case name wins, and a proxy without a scheme is `http`, as for curl. */
export function proxiesOf(environment: Environment): Proxies {
  const read = (name: string): string => (environment[name.toLowerCase()] || environment[name] || '').trim()
  function urlIn(name: string): string | undefined {
    const text = read(name).replace(/^socks5h:/, 'socks5:')
    if (!text) return undefined
    const url = text.includes('://') ? text : `http://${text}`
    if (/^(?:https?|socks5?):/i.test(url) && URL.canParse(url)) return new URL(url).href
    // The value is not quoted, since it may hold a password.
    throw new StartupError(`${name}: Must be an http, https or socks5 URL, such as http://proxy.example:3128.`)
  }
  return {
    http: urlIn('HTTP_PROXY'),
    https: urlIn('HTTPS_PROXY'),
    exceptions: read('NO_PROXY').match(/[^,\s]+/g) ?? [],
  }
}

export function tracingOf(environment: Environment): Configuration['tracing'] {
  const read = (name: string): string | undefined =>
    environment[`OTEL_EXPORTER_OTLP_TRACES_${name}`] || environment[`OTEL_EXPORTER_OTLP_${name}`]
  const endpoint = read('ENDPOINT')
  if (!endpoint || environment.OTEL_SDK_DISABLED?.toLowerCase() === 'true') return undefined
  const protocol = read('PROTOCOL') || 'http/protobuf'
  const proxy = URL.canParse(endpoint) ? chooseProxy(proxiesOf(environment))(endpoint) : undefined
  if (protocol === 'http/protobuf' || protocol === 'http/json') return { protocol, ...(proxy && { proxy }) }
  throw new StartupError(
    `OTEL_EXPORTER_OTLP_PROTOCOL: Must be "http/protobuf" or "http/json", not ${quote(protocol)}. Collectors take those on port 4318.`,
  )
}
