// Reads all that a program can be written against: routes, tools, flags, configuration and exports.
import { readdirSync, readFileSync } from 'node:fs'
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import type { Command } from 'commander'
import type { Test } from 'tap'
import ts from 'typescript'
import { createProgram, type Backend } from '#src/cli/program.js'
import { isObject, mapValues } from '#src/kernel/json.js'
import { packagePath } from '#src/kernel/package.js'
import type { Json } from '../support/api.js'
import { OPENAPI, type Route } from '../support/contract.js'
import { startService } from '../support/service.js'
import type { Surface } from './breaks.js'

type Contracts = Surface['contracts']

const read = (path: string): string => readFileSync(packagePath(path), 'utf8')
const PROSE = new Set(['description', 'title', 'examples', 'deprecated', '$schema', 'x-form'])

/** The keys under `properties` are names, and one of them may well be "description". */
function withoutProse(schema: unknown): unknown {
  if (Array.isArray(schema)) return schema.map(withoutProse)
  if (!isObject(schema)) return schema
  return mapValues(Object.fromEntries(Object.entries(schema).filter(([key]) => !PROSE.has(key))), (value, key) =>
    key === 'properties' ? mapValues(value as Json, withoutProse) : withoutProse(value),
  )
}

function objectOf(fields: [name: string, schema: unknown, isRequired?: boolean][]): Json {
  const required = fields.filter((field) => field[2]).map(([name]) => name)
  const properties = Object.fromEntries(fields.map(([name, schema]) => [name, withoutProse(schema)]))
  return { properties, ...(required.length > 0 && { required }) }
}

function contractOfRoute({ parameters, requestBody, responses, 'x-roles': roles }: Route): Contracts[string] {
  const body = requestBody?.content['application/json']?.schema
  return {
    input: objectOf([
      ...parameters.map((each): [string, unknown, boolean] => [`${each.in} ${each.name}`, each.schema, each.required]),
      ['body', body ?? {}, requestBody?.required],
      ['role', roles ? { enum: roles } : {}],
    ]),
    output: objectOf(
      Object.entries(responses)
        .filter(([status]) => status < '300')
        .flatMap(([status, { content }]) =>
          Object.entries(content).map(([type, { schema }]): [string, unknown] => [`${status} ${type}`, schema]),
        ),
    ),
  }
}

function routes(): Contracts {
  const all = Object.entries(OPENAPI.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, route]) => [
      `${method.toUpperCase()} ${path} (${route.operationId})`,
      contractOfRoute(route),
    ]),
  )
  const error = { input: {}, output: { $ref: 'ErrorEnvelope' } }
  return { ...(Object.fromEntries(all) as Contracts), 'an error': error }
}

async function tools(url: string): Promise<Contracts> {
  const client = new Client({ name: 'test', version: '1.0.0' })
  await client.connect(new StreamableHTTPClientTransport(new URL('/mcp', url)))
  const { tools: listed } = await client.listTools()
  await client.close()
  return Object.fromEntries(
    listed.map(({ name, inputSchema }) => [`tool ${name}`, { input: withoutProse(inputSchema) as Json }]),
  )
}

function contractOfCommand({ registeredArguments, options }: Command): Contracts[string] {
  const count = (isMany: boolean): Json => (isMany ? {} : { maxItems: 1 })
  return {
    input: objectOf([
      ...registeredArguments.map(({ variadic, required }, index): [string, Json, boolean] => [
        `argument ${index + 1}`,
        count(variadic),
        required,
      ]),
      ...options.flatMap(({ long, short, required: takesValue, mandatory }) =>
        [long, short].flatMap((flag): [string, Json, boolean][] =>
          flag ? [[flag, { type: takesValue ? 'string' : 'boolean' }, mandatory]] : [],
        ),
      ),
    ]),
  }
}

function commands(): Contracts {
  const program = createProgram({} as Backend, () => {})
  return Object.fromEntries(
    [program, ...program.commands].map((each) => [`command ${each.name()}`, contractOfCommand(each)]),
  )
}

/** Of `stepgate/client`, types too, each with its own members. */
function clientExports(): string[] {
  const path = packagePath('dist/client/index.d.ts')
  const program = ts.createProgram([path], { module: ts.ModuleKind.NodeNext, lib: ['lib.es2023.d.ts'], types: [] })
  const checker = program.getTypeChecker()
  const entry = checker.getSymbolAtLocation(program.getSourceFile(path) as ts.Node) as ts.Symbol
  return checker.getExportsOfModule(entry).flatMap((alias) => {
    const symbol = checker.getAliasedSymbol(alias)
    const isValue = (symbol.flags & ts.SymbolFlags.Value) !== 0
    const types = [checker.getDeclaredTypeOfSymbol(symbol), checker.getTypeOfSymbol(symbol)]
    const members = types
      .flatMap((type) => checker.getPropertiesOfType(type))
      .filter(
        ({ name, declarations }) =>
          /^\w/.test(name) && !declarations?.[0]?.getSourceFile().fileName.includes('typescript/lib'),
      )
    return [
      `export ${isValue ? 'value' : 'type'} ${alias.name}`,
      ...members.map(({ name }) => `export ${alias.name}.${name}`),
    ]
  })
}

function packageNames(): string[] {
  const { bin, exports } = JSON.parse(read('package.json')) as Record<string, Json>
  const shipped = ['workflows', 'gates', 'prompts', 'schemas', 'suites'].flatMap((kind) =>
    readdirSync(packagePath(`config/${kind}`)).map((name) => `file config/${kind}/${name}`),
  )
  // Another test holds that page against the source.
  const variables = read('docs/configuration.md').match(/\bSTEPGATE_[A-Z_]+|\b[A-Z]+_API_KEY/g) ?? []
  return [
    ...Object.keys({ ...bin, ...exports }).map((name) => `entry ${name}`),
    ...readdirSync(packagePath('openapi')).map((name) => `file openapi/${name}`),
    ...shipped,
    ...variables.map((name) => `variable ${name}`),
  ]
}

export async function readSurface(t: Test): Promise<Surface> {
  const { url } = await startService(t)
  const metrics = (await (await fetch(`${url}/metrics`)).text()).match(/(?<=^# TYPE )stepgate_.*/gm) ?? []
  const configuration = { input: withoutProse(JSON.parse(read('openapi/configuration.schema.json'))) as Json }
  return {
    contracts: { ...routes(), ...(await tools(url)), ...commands(), configuration },
    components: mapValues(OPENAPI.components.schemas, (schema) => withoutProse(schema) as Json),
    names: [...new Set([...clientExports(), ...packageNames(), ...metrics.map((each) => `metric ${each}`)])].sort(),
  }
}
