import Type from 'typebox'
import { describeProblem } from '../kernel/errors.js'
import { type Operation, operation } from '../kernel/operation.js'
import { Choice, Id, Strict } from '../kernel/shapes.js'
import { identityOf, type Kind, schemaOf, verbatimPaths } from './kind.js'
import type { DefinitionService, Member } from './service.js'

const Problems = Type.Array(Strict({ path: Type.String({ description: 'A JSON pointer.' }), message: Type.String() }))

/** By folder. */
type Sent = Record<string, unknown[] | undefined>

/** For definitions of any kinds that belong together, as a folder's do. */
export function batchOperations(kinds: Kind[], service: DefinitionService): Operation[] {
  const membersOf = (body: Sent): Member[] =>
    kinds.flatMap((kind) =>
      (body[kind.folder] ?? []).map((definition, index) => ({ kind, definition, path: `/${kind.folder}/${index}` })),
    )
  const sending = {
    method: 'POST' as const,
    tag: 'Definitions',
    role: 'editor' as const,
    body: Strict(Object.fromEntries(kinds.map((kind) => [kind.folder, Type.Optional(Type.Array(schemaOf(kind)))]))),
    verbatim: kinds.flatMap((kind) => verbatimPaths(kind, [kind.folder, '*'])),
    errors: ['PROCESSING_FAILED' as const],
    example: { body: Object.fromEntries(kinds.slice(0, 2).map((kind) => [kind.folder, [kind.examples.scratch]])) },
  }
  return [
    operation({
      ...sending,
      name: 'validate_definitions',
      path: '/definitions/validate',
      summary: 'Check several definitions together, storing nothing',
      description: 'Definitions that fit their schemas get a 200, with all else that is wrong under `problems`.',
      isReadOnly: true,
      output: Strict({ valid: Type.Boolean(), problems: Problems, warnings: Problems }),
      async handle({ body }) {
        const found = await service.reviewAll(membersOf(body))
        return { data: { valid: found.problems.length === 0, ...found } }
      },
    }),
    operation({
      ...sending,
      name: 'apply_definitions',
      path: '/definitions',
      summary: 'Store several definitions, all or none',
      description: 'Each that differs from the newest revision of its id becomes a new one.',
      output: Strict({
        definitions: Type.Array(
          Strict({
            kind: Choice(kinds.map(({ name }) => name)),
            id: Id,
            revision: Type.Integer(),
            changed: Type.Boolean(),
          }),
        ),
      }),
      needsTrust: () => 'revise definitions',
      isClosedToModels: ({ body }) => membersOf(body as Sent).some(({ kind }) => kind.isClosedToModels),
      async handle({ body }, { audit = {} }) {
        const members = membersOf(body)
        const paths = members.map(({ kind, definition }) => `${kind.collection}/${identityOf(kind, definition).id}`)
        audit.detail = paths.join(' ')
        const { definitions, warnings } = await service.applyAll(members)
        return { data: { definitions }, warnings: warnings.map(describeProblem) }
      },
    }),
  ]
}
