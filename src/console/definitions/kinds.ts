// The five kinds have the same operations under different names.
import type { CallOptions, OperationName, Output, Pages, SuccessEnvelope } from '../../client/index.js'
import type { JsonObject, Path } from '../../kernel/json.js'
import { client } from '../state/session.js'

export interface Kind {
  folder: string
  name: 'Workflow' | 'Gate' | 'Prompt' | 'Envelope' | 'Schema'
  title: string
  bodyKey: string
  createdBy: OperationName
  /** Where its id and version are. */
  identityPath: Path
  /** What the editor starts a new one with. */
  starter: string
}

export const KINDS: Kind[] = [
  {
    folder: 'workflows',
    name: 'Workflow',
    title: 'Workflows',
    createdBy: 'createWorkflow',
    bodyKey: 'definition',
    identityPath: [],
    starter:
      "id: my-workflow\nsteps:\n  - id: draft\n    type: prompt\n    config:\n      prompt: 'Summarize this: {{ content }}'\n",
  },
  {
    folder: 'gates',
    name: 'Gate',
    title: 'Gates',
    createdBy: 'registerGate',
    bodyKey: 'definition',
    identityPath: [],
    starter:
      'id: my-gate\nfailureAction: retry\nrequirements:\n  - type: content_length\n    criteria:\n      minLength: 40\n',
  },
  {
    folder: 'prompts',
    name: 'Prompt',
    title: 'Prompts',
    createdBy: 'registerPrompt',
    bodyKey: 'definition',
    identityPath: [],
    starter:
      "id: my-prompt\narguments:\n  - name: content\n    required: true\ntemplate: 'Summarize this: {{ content }}'\n",
  },
  {
    folder: 'envelopes',
    name: 'Envelope',
    title: 'Envelopes',
    createdBy: 'createEnvelope',
    bodyKey: 'envelope',
    identityPath: ['metadata'],
    starter:
      "metadata:\n  id: my-envelope\nsections:\n  system:\n    content: Answer briefly.\n  user:\n    content: '{{ prompt }}'\n",
  },
  {
    folder: 'schemas',
    name: 'Schema',
    title: 'Response schemas',
    createdBy: 'defineSchema',
    bodyKey: 'schema',
    identityPath: [],
    starter: 'id: my-schema\nfields:\n  - name: summary\n    type: string\n    required: true\n',
  },
]

type Row = Output<'listGates'>
export interface Revision {
  id: string
  revision: number
  definition: JsonObject
}

function call<Reply>(name: string, input: object, options?: CallOptions): Reply {
  return (client[name as OperationName] as unknown as (input: object, options?: CallOptions) => Reply)(input, options)
}

const named = ({ name }: Kind, id: string): JsonObject => ({ [`${name.toLowerCase()}Id`]: id })

export const list = (kind: Kind, page: number): Pages<Row> => call(`list${kind.name}s`, { page, per_page: 50 })
export const revisionsOf = (kind: Kind, id: string): Pages<Row> =>
  call(`list${kind.name}Revisions`, { ...named(kind, id), per_page: 200 })

export async function read(kind: Kind, id: string, revision?: number): Promise<Revision> {
  const { data } = await call<Promise<SuccessEnvelope<JsonObject>>>(`get${kind.name}`, { ...named(kind, id), revision })
  return { id, revision: data.revision as number, definition: data[kind.bodyKey] as JsonObject }
}

/** Refused if someone else has stored a revision since `from`, or with no `from` if the id is taken. Gives the id. */
export async function save(kind: Kind, definition: unknown, from?: Revision): Promise<string> {
  const body = { [kind.bodyKey]: definition }
  const { data } = await (from
    ? call<Promise<SuccessEnvelope<JsonObject>>>(
        `replace${kind.name}`,
        { ...named(kind, from.id), ...body },
        { headers: { 'if-match': `"${from.revision}"` } },
      )
    : call<Promise<SuccessEnvelope<JsonObject>>>(kind.createdBy, body))
  return data[`${kind.name.toLowerCase()}Id`] as string
}
