import { dirname, join, resolve } from 'node:path'
import envPaths from 'env-paths'
import { isLoopback } from '../access/loopback.js'
import { inspectAuth, inspectGateways } from '../access/schema.js'
import { readDocument } from '../definitions/documents.js'
import { inspectDropIn } from '../drop-in/model-names.js'
import { inspectHooks } from '../hooks/schema.js'
import { isPostgresUrl } from '../kernel/database-url.js'
import { describeProblem, type Problem, StartupError } from '../kernel/errors.js'
import { isObject, type JsonObject, mapValues, type Path, toPointer, valueAt } from '../kernel/json.js'
import { DEFAULT_LIMITS } from '../kernel/limits.js'
import { packagePath } from '../kernel/package.js'
import { Strict } from '../kernel/shapes.js'
import { checkShape, coerceText } from '../kernel/validation.js'
import { inspectModels } from '../models/schema.js'
import { inspectWebhooks } from '../monitoring/schema.js'
import { inspectMcpServers, inspectServices, inspectUrl } from '../tools/schema.js'
import {
  applyOverrides,
  type Environment,
  expandVariables,
  providersFromKeys,
  proxiesOf,
  tracingOf,
  withAdminKey,
} from './environment.js'
import { type Configuration, ConfigurationFile } from './schema.js'
import { SECRET_PLACES, secretsAmong } from './secrets.js'

/** Under `definitions`, the name of the package's own config/, whose path depends on the installation. */
const SHIPPED_NAME = 'stepgate:shipped'

/** `port: ${PORT}` is a number, though the environment holds only text. Nothing typed in the file is coerced. */
function typeExpandedText(file: JsonObject, places: Path[]): void {
  // Only the sections with such text, since their schemas have to be compiled.
  const sections = <Value>(whole: Record<string, Value>): Record<string, Value> =>
    Object.fromEntries(Object.entries(whole).filter(([name]) => places.some(([first]) => first === name)))
  const typed = structuredClone(sections(file))
  coerceText(Strict(sections(ConfigurationFile.properties)), typed)
  for (const path of places) {
    const [parent, key = ''] = [valueAt(file, path.slice(0, -1)) as JsonObject | undefined, path.at(-1)]
    if (typeof parent === 'object') parent[key] = valueAt(typed, path)
  }
}

function temporalOf(
  { tls, ...given }: NonNullable<ConfigurationFile['temporal']>,
  folder: string,
): Configuration['temporal'] {
  const files =
    typeof tls === 'object' ? mapValues(tls, (each, key) => (key === 'serverName' ? each : resolve(folder, each))) : tls
  return { address: '127.0.0.1:7233', namespace: 'default', taskQueue: 'stepgate', ...given, tls: files }
}

function* inspectCluster({ database, temporal }: ConfigurationFile): Generator<Problem> {
  if (isPostgresUrl(database?.path ?? ''))
    yield { path: '/database/path', message: "Must be a SQLite file's path. PostgreSQL's URL goes in `database.url`." }
  if (database?.url && database.path)
    yield { path: '/database/url', message: 'Give either `path` (or STEPGATE_DATABASE) or `url`, not both.' }
  if (database?.url && !temporal)
    yield { path: '/database/url', message: 'PostgreSQL goes with `temporal`, which runs the executions. Add it.' }
  if (temporal && !database?.url)
    yield { path: '/temporal', message: 'Temporal goes with PostgreSQL. Set `database.url`.' }
  if (typeof temporal?.tls === 'object' && !temporal.tls.cert !== !temporal.tls.key)
    yield { path: '/temporal/tls', message: 'A client certificate needs both `cert` and `key`.' }
}

function withDefaults(
  file: ConfigurationFile,
  folder: string,
  environment: Environment,
  secrets: string[],
): Configuration {
  const givenPath = file.database?.path ?? join(envPaths('stepgate', { suffix: '' }).data, 'stepgate.db')
  const path = resolve(environment.STEPGATE_DATABASE ? '' : folder, givenPath)
  const { host = '127.0.0.1', port = 3000, publicUrl, trustProxy } = file.server ?? {}
  return {
    server: {
      host,
      port,
      publicUrl: publicUrl?.replace(/\/+$/, ''),
      trustProxy: Array.isArray(trustProxy) ? trustProxy : [],
    },
    database: {
      path,
      backups: resolve(folder, file.database?.backups ?? join(dirname(path), 'backups')),
      url: file.database?.url,
    },
    temporal: file.temporal && temporalOf(file.temporal, folder),
    log: { level: file.log?.level ?? 'info' },
    definitions: (file.definitions ?? [SHIPPED_NAME]).map((each) =>
      each === SHIPPED_NAME ? packagePath('config') : resolve(folder, each),
    ),
    providers: { ...providersFromKeys(environment), ...file.providers },
    defaultModel: file.defaultModel ?? 'caller',
    models: file.models ?? {},
    services: file.services ?? {},
    mcpServers: mapValues(file.mcpServers ?? {}, (server) => ({ ...server, cwd: resolve(folder, server.cwd ?? '') })),
    mcp: { trusted: false, ...file.mcp },
    dropIn: file.dropIn ?? {},
    auth: withAdminKey(file.auth as Configuration['auth'], environment.STEPGATE_ADMIN_KEY),
    rateLimit: file.rateLimit,
    breaker: { failures: 10, cooldown: 30_000, patience: 3_600_000, ...file.breaker },
    hooks: file.hooks ?? {},
    webhooks: file.webhooks ?? [],
    alerts: file.alerts ?? {},
    retention: file.retention,
    tracing: tracingOf(environment),
    proxies: proxiesOf(environment),
    limits: { ...DEFAULT_LIMITS, ...file.limits },
    secrets,
  }
}

function inspect(configuration: Configuration): Problem[] {
  const { server, auth, services } = configuration
  const problems = [
    ...inspectModels(configuration),
    ...inspectDropIn(configuration),
    ...inspectServices(services),
    ...inspectMcpServers(configuration.mcpServers),
    ...inspectUrl(server.publicUrl, '/server/publicUrl'),
    ...(typeof auth === 'object' ? inspectAuth(auth) : []),
    ...inspectHooks(configuration.hooks),
    ...inspectWebhooks(configuration.webhooks),
  ]
  if (auth === undefined && !isLoopback(server.host)) {
    const cure =
      'Set STEPGATE_ADMIN_KEY or `auth`, listen on 127.0.0.1, or set `auth: none` if a gateway does the checking.'
    problems.push({
      path: '/server/host',
      message: `Anyone who can reach ${server.host} could do anything here. ${cure}`,
    })
  }
  return problems
}

/** Throws a `StartupError` that gives each problem with its file and line. */
export function loadConfiguration(givenPath: string | undefined, environment: Environment): Configuration {
  const path = givenPath ?? (environment.STEPGATE_CONFIG || undefined)
  const document = path === undefined ? undefined : readDocument(path, [], DEFAULT_LIMITS)
  if (document?.complaints.length) throw new StartupError(document.complaints.join('\n'))

  const { value, problems, expanded, variables } = expandVariables(document?.value ?? {}, environment)
  const overrides = isObject(value) ? applyOverrides(value, environment) : new Map<string, Path>()
  function refuseIfAny(found: Problem[]): void {
    const lines = found.map((problem) => {
      const [variable] = [...overrides].find(([, place]) => toPointer(place) === problem.path) ?? []
      return variable ? `${variable}: ${problem.message}` : (document?.locate(problem) ?? describeProblem(problem))
    })
    if (lines.length > 0) throw new StartupError(lines.join('\n'))
  }

  refuseIfAny(problems)
  if (isObject(value)) typeExpandedText(value, [...expanded, ...overrides.values()])
  refuseIfAny(checkShape(ConfigurationFile, value, SECRET_PLACES))
  const file = value as ConfigurationFile
  refuseIfAny([...inspectGateways(file.server?.trustProxy), ...inspectCluster(file)])
  const configuration = withDefaults(file, dirname(path ?? '.'), environment, secretsAmong(variables))
  refuseIfAny(inspect(configuration))
  return configuration
}
