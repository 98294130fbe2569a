import Type, { type Static } from 'typebox'
import type { Problem } from '../kernel/errors.js'
import { toPointer } from '../kernel/json.js'
import { Dictionary, Duration, Form, OpenObject, Strict } from '../kernel/shapes.js'

export const HttpUrl = Form('^https?://', 'a URL that starts with http:// or https://')
export const HEADER_NAME = "^[\\w!#$%&'*+.^`|~-]+$"
export const HeaderName = Form(HEADER_NAME, 'the name of a header')
export const Headers = Dictionary(Type.String(), { propertyNames: HeaderName })

export const Service = Strict({ baseUrl: HttpUrl, headers: Type.Optional(Headers) })
export type Service = Static<typeof Service>

export const McpServer = Strict({
  command: Type.Optional(Type.String({ minLength: 1 })),
  args: Type.Optional(Type.Array(Type.String())),
  env: Type.Optional(Dictionary(Type.String())),
  cwd: Type.Optional(Type.String()),
  url: Type.Optional(HttpUrl),
  headers: Type.Optional(Headers),
})
export type McpServer = Static<typeof McpServer>

export const BreakerSettings = Strict({
  failures: Type.Optional(Type.Integer({ minimum: 1 })),
  // To the engine, a longer delay means that a quota has run out.
  cooldown: Type.Optional(Type.Integer({ minimum: 1, maximum: 3_600_000 })),
  patience: Type.Optional(Duration('How long a call waits for an open breaker; an hour by default.')),
})
export type BreakerSettings = Required<Static<typeof BreakerSettings>>

export const Tool = Strict({
  server: Type.String(),
  name: Type.String(),
  description: Type.String(),
  inputSchema: OpenObject('A JSON Schema.'),
})
export type Tool = Static<typeof Tool>

export const DEFAULT_TOOL_ROUNDS = 10
export const ToolName = Form('^[^/]+(/.+)?$', '"server" or "server/tool"')
export const AllowedTools = Type.Array(ToolName, {
  description: 'What the model may call: each `server` or `server/tool`.',
})

export function inspectMcpServers(servers: Record<string, McpServer>): Problem[] {
  return Object.entries(servers).flatMap(([name, { url, headers = {}, command, args, env }]) => {
    const path = `/mcpServers/${name}`
    const isLocal = command !== undefined && url === undefined && Object.keys(headers).length === 0
    const isRemote = url !== undefined && URL.canParse(url) && (command ?? args ?? env) === undefined
    if (!isLocal && !isRemote)
      return { path, message: 'Give either `command`, with `args` and `env`, or a valid `url`, with `headers`.' }
    return inspectHeaders(headers, path)
  })
}

export function inspectUrl(text: string | undefined, path: string): Problem[] {
  if (text === undefined) return []
  if (!URL.canParse(text)) return [{ path, message: 'Not a valid URL.' }]
  const { username, password, search, hash } = new URL(text)
  const isBare = !(username || password || search || hash)
  return isBare ? [] : [{ path, message: 'Must be a URL without credentials, query or fragment.' }]
}

/** The message leaves the value out, since it is likely a secret. */
export function inspectHeaderValue(value: string | undefined, path: string): Problem[] {
  const isSendable = /^[\t\x20-\x7e]*$/.test(value?.trim() ?? '')
  return isSendable ? [] : [{ path, message: 'Holds a line break or a character that a header cannot carry.' }]
}

export function inspectHeaders(headers: Record<string, string>, holder: string): Problem[] {
  return Object.entries(headers).flatMap(([name, value]) =>
    inspectHeaderValue(value, holder + toPointer(['headers', name])),
  )
}

export function inspectServices(services: Record<string, Service>): Problem[] {
  return Object.entries(services).flatMap(([name, { baseUrl, headers = {} }]) => [
    ...inspectUrl(baseUrl, `/services/${name}/baseUrl`),
    ...inspectHeaders(headers, `/services/${name}`),
  ])
}
