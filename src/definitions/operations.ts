import Type from 'typebox'
import { under } from '../kernel/errors.js'
import { type JsonObject, valueAt } from '../kernel/json.js'
import { type Operation, operation, type RawInput, type Reply } from '../kernel/operation.js'
import { PAGE_QUERY, PageQuery } from '../kernel/paging.js'
import { Form, Id, Strict, Time } from '../kernel/shapes.js'
import { IDENTITY, identityOf, InputRead, type Kind, NO_WORKFLOW, schemaOf, verbatimPaths } from './kind.js'
import { KIND_LABELS, parseReference } from './references.js'
import type { DefinitionService, Stored } from './service.js'

export const Revision = Type.Integer({ minimum: 1, maximum: 1e9 })
const RELEASED = { released: Type.Optional(Type.Integer({ description: 'The live revision, if it has a release.' })) }
const IfMatch = Form(
  '^(\\*|(W/)?"?\\d+"?(\\s*,\\s*(W/)?"?\\d+"?)*)$',
  'a revision in quotes, such as "3"',
  'Store only if this is the newest revision, as in `"3"`.',
)

const Flag = (description: string) => Type.Optional(Type.Boolean({ description }))
const ListQuery = Strict({
  search: Type.Optional(Type.String({ maxLength: 200, description: 'Words in the id, name or description.' })),
  ...PAGE_QUERY,
})

/** The seven operations of a kind's lifecycle. The first creates one. */
export function lifecycleOperations(kind: Kind, service: DefinitionService): [Operation, ...Operation[]] {
  const { name, collection, bodyKey, examples } = kind
  const label = KIND_LABELS[name]
  const one = `${label.startsWith('e') ? 'an' : 'a'} ${label}`
  const idKey = `${name}Id`
  const tag = `${label.charAt(0).toUpperCase()}${label.slice(1)}s`

  const RevisionRow = Strict({ ...IDENTITY, ...kind.listed?.shape, revision: Revision, registeredAt: Time })
  const idIn = (params: Record<string, string>): string => params[idKey] ?? ''
  const isConfinable = kind.workflowOf !== undefined
  const byId = {
    tag,
    path: `${collection}/{${idKey}}`,
    params: Strict({ [idKey]: Id }),
    workflowsOf: isConfinable
      ? ({ params }: { params: Record<string, string> }) => service.workflowsOf(kind, idIn(params))
      : undefined,
  }
  /** Includes the workflows that the definition calls, since a confined editor could reach any through its own. */
  async function workflowsIn({ body }: { body: JsonObject }): Promise<string[]> {
    const definition = body[bodyKey]
    const called = kind.mentions(definition).filter((each) => each.kind === 'workflow')
    return [
      kind.workflowOf?.(definition) ?? NO_WORKFLOW,
      ...(await service.workflowsOf(kind, identityOf(kind, definition).id)),
      ...called.map(({ reference }) => parseReference(reference).id),
    ]
  }
  function pathOfSent({ body }: RawInput): string | undefined {
    const id = valueAt(body, [bodyKey, ...kind.identityPath, 'id'])
    return typeof id === 'string' ? `${collection}/${id}` : undefined
  }
  const idOf = (definition: unknown): Record<string, string> => ({ [idKey]: identityOf(kind, definition).id })
  const sending = {
    tag,
    role: 'editor' as const,
    barredIfConfined: ({ body }: { body: JsonObject }) =>
      under(`/${bodyKey}`, kind.barredIfConfined?.(body[bodyKey]) ?? []),
    workflowsOf: isConfinable ? workflowsIn : undefined,
    body: Strict({ [bodyKey]: schemaOf(kind) }),
    verbatim: verbatimPaths(kind, [bodyKey]),
    output: Strict({
      [idKey]: Id,
      revision: Revision,
      version: IDENTITY.version,
      registeredAt: Time,
      ...kind.findings,
    }),
  }
  function replyOf({ row, findings, warnings }: Stored, status: number): Reply<never> {
    const data = {
      [idKey]: row.id,
      revision: row.revision,
      version: row.version,
      registeredAt: row.registeredAt,
      ...findings,
    }
    return { data: data as never, status, warnings, etag: `"${row.revision}"` }
  }

  return [
    operation({
      ...sending,
      name: kind.createdBy,
      method: 'POST',
      path: collection,
      summary: `Register ${one}`,
      description: 'The same content again changes nothing. Other content needs a `version` that the id never had.',
      query: Strict({ ifNew: Flag('Refuse an id that is taken.') }),
      statuses: { 201: 'Stored as a new revision.', 200: 'Already stored with this content.' },
      errors: ['ALREADY_EXISTS', 'PROCESSING_FAILED'],
      example: { body: { [bodyKey]: examples.created } },
      targetOf: pathOfSent,
      needsTrust: ({ body }) => service.whyUntrusted(kind, body[bodyKey]),
      isClosedToModels: kind.isClosedToModels,
      async handle({ query, body }, { baseUrl }) {
        const stored = await service.create(kind, body[bodyKey], baseUrl, query.ifNew)
        return replyOf(stored, stored.isChanged ? 201 : 200)
      },
    }),
    operation({
      name: `list_${name}s`,
      method: 'GET',
      path: collection,
      tag,
      summary: `List the ${label}s, by id`,
      role: 'viewer',
      query: ListQuery,
      replies: 'page',
      output: Strict({ ...RevisionRow.properties, ...RELEASED }),
      errors: [],
      example: {},
      workflowsOf: () => [],
      handle: async ({ query }, { actor: { workflows } }) => ({
        page: await service.list(kind, query, {
          ids: workflows && (await service.idsWithin(kind, workflows)),
          search: query.search,
        }),
      }),
    }),
    operation({
      ...sending,
      name: `validate_${name}`,
      method: 'POST',
      path: `${collection}/validate`,
      summary: `Check ${one} without storing it`,
      isReadOnly: true,
      errors: ['ALREADY_EXISTS', 'PROCESSING_FAILED'],
      example: { body: { [bodyKey]: examples.created } },
      handle: async ({ body }, { baseUrl }) => replyOf(await service.validate(kind, body[bodyKey], baseUrl), 200),
    }),
    operation({
      ...byId,
      name: `get_${name}`,
      method: 'GET',
      summary: `Read ${one} as it was sent`,
      role: 'viewer',
      query: Strict({
        revision: Type.Optional(Revision),
        ...(kind.inputsOf && { inputs: Flag('Also list the inputs that its templates read.') }),
      }),
      output: Strict({
        id: Id,
        revision: Revision,
        ...RELEASED,
        [bodyKey]: schemaOf(kind),
        ...kind.derived?.shape,
        ...(kind.inputsOf && { inputs: Type.Optional(Type.Array(InputRead)) }),
      }),
      errors: ['NOT_FOUND'],
      example: { params: idOf(examples.created) },
      async handle({ params, query }) {
        const found = await service.get(kind, idIn(params), query.revision)
        const { id, revision, released, definition } = found
        const read = 'inputs' in query && query.inputs ? { inputs: await service.inputsOf(kind, found) } : {}
        const data = { id, revision, released, [bodyKey]: definition, ...kind.derived?.from(definition), ...read }
        return { data: data as never, etag: `"${revision}"` }
      },
    }),
    operation({
      ...byId,
      ...sending,
      name: `replace_${name}`,
      method: 'PUT',
      summary: `Store a new revision of ${one}`,
      headers: Strict({ 'if-match': Type.Optional(IfMatch) }),
      statuses: { 200: 'Stored, or unchanged.', 201: 'Stored under a new id.' },
      errors: ['CONFLICT', 'PROCESSING_FAILED'],
      example: { params: idOf(examples.scratch), body: { [bodyKey]: examples.scratch } },
      needsTrust: () => `revise ${one}`,
      isClosedToModels: kind.isClosedToModels,
      async handle({ params, headers, body }, { baseUrl }) {
        const stored = await service.replace(kind, idIn(params), body[bodyKey], baseUrl, headers['if-match'])
        return replyOf(stored, stored.isFirst ? 201 : 200)
      },
    }),
    operation({
      ...byId,
      name: `delete_${name}`,
      method: 'DELETE',
      summary: `Delete ${one}`,
      description: 'Hides the id. Executions that used it stay whole. A warning names the definitions that use it.',
      role: 'editor',
      query: Strict({ ifUnused: Flag('Refuse if another definition uses it.') }),
      output: Strict({ id: Id, revision: Revision }),
      errors: ['NOT_FOUND', 'CONFLICT'],
      example: { params: idOf(examples.scratch) },
      needsTrust: () => `delete ${one}`,
      isClosedToModels: kind.isClosedToModels,
      async handle({ params, query: { ifUnused } }, { actor }) {
        const { revision, warnings } = await service.delete(kind, idIn(params), { ifUnused, actor })
        return { data: { id: idIn(params), revision }, warnings }
      },
    }),
    operation({
      ...byId,
      name: `list_${name}_revisions`,
      method: 'GET',
      path: `${byId.path}/revisions`,
      summary: `List the revisions of ${one}, newest first`,
      role: 'viewer',
      query: PageQuery,
      replies: 'page',
      output: RevisionRow,
      errors: ['NOT_FOUND'],
      example: { params: idOf(examples.created) },
      handle: async ({ params, query }) => ({ page: await service.listRevisions(kind, idIn(params), query) }),
    }),
  ]
}
