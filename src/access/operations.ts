import Type from 'typebox'
import { ANONYMOUS, Role } from '../kernel/actor.js'
import type { Limits } from '../kernel/limits.js'
import { type Operation, operation } from '../kernel/operation.js'
import { PageQuery } from '../kernel/paging.js'
import { Id, Runtime, Strict } from '../kernel/shapes.js'
import type { Audit } from './audit.js'
import { mayCall } from './authorize.js'
import type { KeyService } from './key-service.js'
import { AuditEntry, Grant, STORED_KEY, StoredKey } from './schema.js'

const ADMIN = { tag: 'Access', role: 'admin' as const }
const LISTING = {
  ...ADMIN,
  method: 'GET' as const,
  query: PageQuery,
  replies: 'page' as const,
  errors: [],
  example: {},
}

export function accessOperations(
  keys: KeyService,
  audit: Audit,
  { bodyBytes }: Limits,
  allOperations: () => Operation[],
): Operation[] {
  return [
    operation({
      name: 'get_identity',
      method: 'GET',
      path: '/me',
      tag: ADMIN.tag,
      summary: 'See who you are, and which operations you may call',
      role: 'viewer',
      output: Strict({
        name: Type.String(),
        roles: Type.Array(Role),
        runtime: Type.Optional(Runtime),
        workflows: Type.Optional(Type.Array(Id)),
        operations: Type.Array(Type.String()),
        bodyBytes: Type.Optional(Type.Integer({ description: 'The size of the largest request that you may send.' })),
      }),
      errors: [],
      example: {},
      workflowsOf: () => [],
      handle(_input, { actor }) {
        const { name, roles, runtime, workflows } = actor
        const operations = allOperations()
          .filter((each) => mayCall(each, actor))
          .map((each) => each.name)
        return Promise.resolve({ data: { name, roles, runtime, workflows, operations, bodyBytes } })
      },
    }),
    operation({
      ...ADMIN,
      name: 'create_key',
      method: 'POST',
      path: '/keys',
      summary: 'Make an API key',
      description: 'Only its hash is stored, so this is the one time that the key is shown.',
      body: Grant,
      output: Strict({ ...STORED_KEY, key: Type.String() }),
      statuses: { 201: 'The key works from now on.' },
      errors: [],
      example: { body: { name: 'billing-service', role: 'runner', workflows: ['ticket-triage'] } },
      async handle({ body }, call) {
        const warnings = call.actor === ANONYMOUS ? ['No `auth` is configured, so no key is checked yet.'] : []
        return { data: await keys.create(body, call), status: 201, warnings }
      },
    }),
    operation({
      ...LISTING,
      name: 'list_keys',
      path: '/keys',
      summary: 'List the keys that were made here, oldest first',
      output: StoredKey,
      handle: async ({ query }) => ({ page: await keys.list(query) }),
    }),
    operation({
      ...ADMIN,
      name: 'revoke_key',
      method: 'DELETE',
      path: '/keys/{keyId}',
      summary: 'Revoke a key, and end its open streams',
      isUrgent: true,
      params: Strict({ keyId: Type.String({ description: 'From an earlier call. It is not the key itself.' }) }),
      output: StoredKey,
      errors: ['NOT_FOUND'],
      example: { params: { keyId: 'the-keyId-of-an-earlier-call' } },
      handle: async ({ params }) => ({ data: await keys.revoke(params.keyId) }),
    }),
    operation({
      ...LISTING,
      name: 'list_audit',
      path: '/audit',
      summary: 'List every change, decision and refusal, newest first',
      output: AuditEntry,
      handle: async ({ query }) => ({ page: await audit.list(query) }),
    }),
  ]
}
