import Type, { type Static } from 'typebox'
import { Auth, type AuthMethods, RateLimitSettings } from '../access/schema.js'
import { DropInSettings } from '../drop-in/schema.js'
import { Hook } from '../hooks/schema.js'
import { POSTGRES_URL } from '../kernel/database-url.js'
import { mapValues } from '../kernel/json.js'
import { DEFAULT_LIMITS, type Limits } from '../kernel/limits.js'
import { Choice, Dictionary, Either, Form, Id, ModelId, Strict } from '../kernel/shapes.js'
import { ModelFacts, Provider } from '../models/schema.js'
import { AlertSettings, Webhook } from '../monitoring/schema.js'
import type { Proxies } from '../tools/proxies.js'
import { BreakerSettings, HttpUrl, McpServer, Service } from '../tools/schema.js'

const LogLevel = Choice(['silent', 'fatal', 'error', 'warn', 'info', 'debug', 'trace'])
const Path = Type.String({ minLength: 1 })
const Name = Type.String({ minLength: 1 })
const Origin = Form(
  '^[a-z][a-z0-9+.-]*://[^/*A-Z\\s]+$',
  'an origin in lower case with no path, such as https://app.example',
)

const TemporalSettings = Strict({
  address: Type.Optional(Name),
  namespace: Type.Optional(Name),
  taskQueue: Type.Optional(Name),
  apiKey: Type.Optional(Name),
  tls: Type.Optional(
    Either(
      Type.Boolean(),
      Strict({
        ca: Type.Optional(Path),
        cert: Type.Optional(Path),
        key: Type.Optional(Path),
        serverName: Type.Optional(Name),
      }),
    ),
  ),
})
export type TemporalSettings = Static<typeof TemporalSettings> & {
  address: string
  namespace: string
  taskQueue: string
}

export const ConfigurationFile = Strict({
  server: Type.Optional(
    Strict({
      host: Type.Optional(Type.String({ minLength: 1 })),
      port: Type.Optional(Type.Integer({ minimum: 0, maximum: 65535 })),
      publicUrl: Type.Optional(HttpUrl),
      trustProxy: Type.Optional(Either(Type.Boolean(), Type.Array(Type.String()))),
    }),
  ),
  database: Type.Optional(
    Strict({
      path: Type.Optional(Path),
      backups: Type.Optional(Path),
      url: Type.Optional(Form(POSTGRES_URL, 'a URL that starts with postgres://')),
    }),
  ),
  temporal: Type.Optional(TemporalSettings),
  log: Type.Optional(Strict({ level: Type.Optional(LogLevel) })),
  definitions: Type.Optional(Type.Array(Path)),
  providers: Type.Optional(Dictionary(Provider, { propertyNames: Id })),
  defaultModel: Type.Optional(ModelId),
  models: Type.Optional(Dictionary(ModelFacts, { propertyNames: Form('^[^/]+/.+$', '"provider/model"') })),
  services: Type.Optional(Dictionary(Service, { propertyNames: Id })),
  mcpServers: Type.Optional(Dictionary(McpServer, { propertyNames: Id })),
  mcp: Type.Optional(
    Strict({
      trusted: Type.Optional(Type.Boolean()),
      tools: Type.Optional(Type.Array(Type.String())),
      origins: Type.Optional(Type.Array(Origin)),
    }),
  ),
  dropIn: Type.Optional(DropInSettings),
  auth: Type.Optional(Auth),
  rateLimit: Type.Optional(RateLimitSettings),
  breaker: Type.Optional(BreakerSettings),
  hooks: Type.Optional(Dictionary(Hook, { propertyNames: Id })),
  webhooks: Type.Optional(Type.Array(Webhook)),
  alerts: Type.Optional(AlertSettings),
  retention: Type.Optional(Strict({ days: Type.Number({ exclusiveMinimum: 0, maximum: 36_500 }) })),
  limits: Type.Optional(
    Strict(mapValues(DEFAULT_LIMITS, () => Type.Optional(Type.Integer({ minimum: 1, maximum: 2 ** 31 - 1 })))),
  ),
})
export type ConfigurationFile = Static<typeof ConfigurationFile>

/** The file with its defaults filled, the environment applied, and its paths made absolute. */
export interface Configuration {
  server: { host: string; port: number; publicUrl?: string; trustProxy: string[] }
  /** With a `url`, the other two are not used. */
  database: { path: string; backups: string; url?: string }
  temporal?: TemporalSettings
  log: { level: Static<typeof LogLevel> }
  definitions: string[]
  providers: Record<string, Provider>
  defaultModel: string
  models: Record<string, ModelFacts>
  services: Record<string, Service>
  mcpServers: Record<string, McpServer>
  mcp: { trusted: boolean; tools?: string[]; origins?: string[] }
  dropIn: DropInSettings
  auth?: AuthMethods | 'none'
  rateLimit?: RateLimitSettings
  breaker: BreakerSettings
  hooks: Record<string, Hook>
  webhooks: Webhook[]
  alerts: AlertSettings
  retention?: { days: number }
  /** From the `OTEL_` variables. */
  tracing?: { protocol: 'http/protobuf' | 'http/json'; proxy?: string }
  /** From `HTTP_PROXY`, `HTTPS_PROXY` and `NO_PROXY`. */
  proxies: Proxies
  limits: Limits
  /** The values of the variables that the file reads and that are named like secrets, wherever it puts them. */
  secrets: string[]
}
