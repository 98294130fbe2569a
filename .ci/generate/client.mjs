// The client's routes and types, from the OpenAPI document.
import openapiTS, { astToString } from 'openapi-typescript'

const camelCase = (name) => name.replace(/_(.)/g, (_whole, letter) => letter.toUpperCase())

function describe(path, method, { summary, parameters, requestBody, responses }) {
  const body = requestBody?.content['application/json'].schema
  const reply = (responses[200] ?? responses[201] ?? responses[202]).content['application/json']?.schema.properties
  const envelope = reply?.success && reply
  const given = parameters.filter((each) => each.in !== 'header')
  const route = {
    method: method.toUpperCase(),
    path,
    query: given.filter((each) => each.in === 'query').map(({ name }) => name),
    body: body && (body.properties ? 'fields' : 'whole'),
    isKeyed: parameters.some(({ name }) => name === 'idempotency-key') || undefined,
    hasMinimal: parameters.some(({ name }) => name === 'prefer') || undefined,
    replies: envelope ? (envelope.pagination ? 'page' : 'data') : 'file',
  }
  const input = {
    type: 'object',
    properties: {
      ...Object.fromEntries(given.map(({ name, schema, description }) => [name, { ...schema, description }])),
      ...(body && (body.properties ?? { body })),
    },
    required: [...given.filter(({ required }) => required).map(({ name }) => name), ...(body?.required ?? [])],
  }
  const output = envelope?.data.items ?? envelope?.data ?? {}
  return {
    route,
    types: { description: summary, type: 'object', properties: { input, output }, required: ['input', 'output'] },
  }
}

export async function clientSource({ openapi, info, paths, components }) {
  const described = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({
      name: camelCase(operation.operationId),
      ...describe(path, method, operation),
    })),
  )
  const { ErrorEnvelope: _written, ...named } = components.schemas
  const Operations = {
    type: 'object',
    properties: Object.fromEntries(described.map(({ name, types }) => [name, types])),
    required: described.map(({ name }) => name),
  }
  const options = { rootTypes: true, rootTypesNoSchemaPrefix: true, defaultNonNullable: false }
  const types = await openapiTS({ openapi, info, components: { schemas: { ...named, Operations } } }, options)
  const routes = described.map(({ name, route }) => `    ${name}: ${JSON.stringify(route)},\n`).join('')
  const head = '// Generated from openapi/openapi.json by `npm run generate`.'
  return `${head}\nexport const ROUTES = {\n${routes}} as const;\n${astToString(types)}`
}
