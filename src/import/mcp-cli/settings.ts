// Models, limits and the handling of failure, which a file states for all its steps and a step for itself.
import { LONGEST_DURATION_MS } from '../../kernel/shapes.js'
import { quote } from '../../kernel/wording.js'
import type { Config } from '../../workflows/step-schemas.js'
import type { Entry } from '../entry.js'
import { unlessEmpty } from '../imported.js'

/** The name and the model are each inherited on their own. */
export interface Provider {
  name?: string
  model?: string
}

export interface FailurePolicy {
  retries?: number
  onError?: 'continue'
}

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 }
/** What Stepgate does unasked: it retries, and then stops. */
const USUAL_FAILURES = ['stop', 'halt', 'fail', 'retry']

/** Reads a duration as Go writes it, such as `1m30s`. A bare number is seconds. */
function readDuration(entry: Entry): number | undefined {
  const text = entry.text()
  if (text === undefined) return undefined
  const written = text.trim().replace(/\d$/, '$&s')
  const parts = [...written.matchAll(/(\d+(?:\.\d+)?)(ms|s|m|h)/gy)]
  const totalMs = Math.round(
    parts.reduce((sum, [, amount, unit = '']) => sum + Number(amount) * (UNIT_MS[unit] ?? 0), 0),
  )
  const isWhole = parts.map(([part]) => part).join('') === written
  if (isWhole && totalMs >= 1 && totalMs <= LONGEST_DURATION_MS) return totalMs
  return entry.leaveOut(`the timeout ${quote(text)}`, 'It is not a duration such as "90s" or "1m30s".')
}

/** A model belongs to its provider, so it is not inherited by a step that names another. */
export function readProvider(entry: Entry, inherited: Provider = {}): Provider {
  const name = entry.at('provider').text() ?? inherited.name
  return { name, model: entry.at('model').text() ?? (name === inherited.name ? inherited.model : undefined) }
}

function readModel(entry: Entry, inherited: Provider): string | undefined {
  if (!entry.has('provider') && !entry.has('model')) return undefined
  const { name, model } = readProvider(entry, inherited)
  if (model === undefined) return entry.at('provider').leaveOut(`the provider ${quote(name ?? '')}`, 'It has no model.')
  if (name === undefined) return entry.at('model').leaveOut(`the model ${quote(model)}`, 'It has no provider.')
  const id = `${name}/${model}`
  return /^[^/\s]+\/\S+$/.test(id)
    ? id
    : entry.at('model').leaveOut(`the model ${quote(id)}`, 'That is not a valid name.')
}

function readServers(servers: Entry): string[] {
  return servers.list().flatMap((server) => {
    const name = server.text()
    return (
      (name?.includes('/') ? server.leaveOut(`the server ${quote(name)}`, 'That is not a valid name.') : name) ?? []
    )
  })
}

/** Only the settings that `entry` has, so that the result can be spread over others. */
export function readSettings(entry: Entry, inherited: Provider, defaults: Config<'prompt'> = {}): Config<'prompt'> {
  const models = unlessEmpty(
    entry
      .at('providers')
      .list()
      .flatMap((each) => readModel(each, inherited) ?? []),
  )
  const servers = readServers(entry.at('servers'))
  const settings = {
    model: models ?? readModel(entry, inherited),
    temperature: entry.at('temperature').number(0, 2, 'number'),
    maxTokens: entry.at('max_tokens').number(1, 1e9),
    timeout: readDuration(entry.at('timeout')),
    // An empty list matters only where it takes the file's servers away.
    tools: entry.at('servers').isPresent && defaults.tools ? servers : unlessEmpty(servers),
  }
  return Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined))
}

export function readFailurePolicy(entry: Entry, inherited: FailurePolicy = {}): FailurePolicy {
  const setting = (key: string): Entry => (entry.has(key) ? entry : entry.at('error_handling')).at(key)
  const action = setting('on_failure').text()
  if (action !== undefined && action !== 'continue' && !USUAL_FAILURES.includes(action))
    setting('on_failure').leaveOut(
      `"on_failure: ${action}"`,
      'A step that fails stops the workflow, or lets it continue.',
    )
  return {
    retries: setting('max_retries').number(0, 1000) ?? inherited.retries,
    onError: action === undefined ? inherited.onError : action === 'continue' ? action : undefined,
  }
}
