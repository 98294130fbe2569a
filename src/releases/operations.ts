import Type from 'typebox'
import { identityOf, type Kind } from '../definitions/kind.js'
import { KIND_LABELS } from '../definitions/references.js'
import type { DefinitionService } from '../definitions/service.js'
import { type Operation, operation } from '../kernel/operation.js'
import { Id, Strict } from '../kernel/shapes.js'
import { Released, ReleaseReport, ReleaseRequest } from './schema.js'
import type { ReleaseService } from './service.js'
import type { Target } from './store.js'

type Params = Record<string, string>

const RELEASING = { tag: 'Releases', role: 'editor' as const, isClosedToModels: true }

function describeRequest({ revision, canary, suiteId }: ReleaseRequest): string {
  const parts = [`revision ${revision}`]
  if (canary) parts.push(`canary ${canary.revision} at ${canary.share}`)
  if (suiteId !== undefined) parts.push(suiteId === null ? 'no suite' : `suite ${suiteId}`)
  return parts.join(', ')
}

/** The three operations on the release of one kind. */
export function releaseOperations(
  kind: Kind,
  releases: ReleaseService,
  { definitions, suites }: { definitions: DefinitionService; suites: Kind },
): Operation[] {
  const { name, collection } = kind
  const label = KIND_LABELS[name]
  const one = `${label.startsWith('e') ? 'an' : 'a'} ${label}`
  const idKey = `${name}Id`
  const targetIn = (params: Params): Target => ({ kind: name, id: params[idKey] ?? '' })

  async function workflowsOf({ params, body }: { params: Params; body?: Partial<ReleaseRequest> }): Promise<string[]> {
    const { id } = targetIn(params)
    const named = [body?.revision, body?.canary?.revision].map((revision) => (revision ? `${id}@${revision}` : id))
    const reached = named.map((reference) => definitions.workflowsOf(kind, reference))
    if (body?.suiteId) reached.push(definitions.workflowsOf(suites, body.suiteId))
    return (await Promise.all(reached)).flat()
  }
  const byId = {
    path: `${collection}/{${idKey}}/release`,
    params: Strict({ [idKey]: Id }),
    output: ReleaseReport,
    workflowsOf: kind.workflowOf === undefined ? undefined : workflowsOf,
    example: { params: { [idKey]: identityOf(kind, kind.examples.created).id } },
  }
  return [
    operation({
      ...byId,
      ...RELEASING,
      name: `release_${name}`,
      method: 'PUT',
      summary: `Say which revision of ${one} is live`,
      description: 'From then on a bare id means that revision, and storing another changes nothing that runs.',
      body: ReleaseRequest,
      errors: ['NOT_FOUND', 'INVALID_OPERATION', 'PROCESSING_FAILED'],
      example: { ...byId.example, body: { revision: 1 } },
      async handle({ params, body }, { actor, audit = {} }) {
        audit.detail = describeRequest(body)
        const warnings = await releases.release(targetIn(params), body, actor)
        return { data: await releases.get(targetIn(params)), warnings }
      },
    }),
    operation({
      ...byId,
      name: `get_${name}_release`,
      method: 'GET',
      tag: RELEASING.tag,
      summary: `See which revision of ${one} is live, and how it fares`,
      role: 'viewer',
      errors: ['NOT_FOUND'],
      handle: async ({ params }) => ({ data: await releases.get(targetIn(params)) }),
    }),
    operation({
      ...byId,
      ...RELEASING,
      name: `delete_${name}_release`,
      method: 'DELETE',
      summary: `Make the newest revision of ${one} live again`,
      description: 'Where releases must pass a suite, this takes an admin.',
      errors: ['NOT_FOUND'],
      async handle({ params }, { actor }) {
        await releases.withdraw(targetIn(params), actor)
        return { data: await releases.get(targetIn(params)) }
      },
    }),
  ]
}

export function runReleaseOperation(releases: ReleaseService): Operation {
  return operation({
    ...RELEASING,
    name: 'release_suite_run',
    method: 'POST',
    path: '/suite-runs/{runId}/release',
    summary: "Release the revisions that a passed run's last variant used, all or none",
    params: Strict({ runId: Type.String({ description: 'From an earlier call.' }) }),
    output: Strict({ released: Type.Array(Released) }),
    errors: ['NOT_FOUND', 'INVALID_OPERATION', 'PROCESSING_FAILED'],
    example: { params: { runId: 'the-runId-of-an-earlier-call' } },
    workflowsOf: ({ params }) => releases.workflowsOfRun(params.runId),
    async handle({ params }, { audit = {} }) {
      const { released, warnings } = await releases.releaseRun(params.runId, audit)
      return { data: { released }, warnings }
    },
  })
}
