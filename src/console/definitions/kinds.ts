// All kinds have the same operations under different names.
import {
  type CallOptions,
  type ErrorCode,
  type OperationName,
  type Output,
  type Pages,
  StepgateError,
  type SuccessEnvelope,
} from '../../client/index.js'
import { type JsonObject, type Path, valueAt } from '../../kernel/json.js'
import { client } from '../state/session.js'

export interface Kind {
  folder: string
  name: 'Workflow' | 'Gate' | 'Prompt' | 'Envelope' | 'Schema' | 'Suite'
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
  {
    folder: 'suites',
    name: 'Suite',
    title: 'Suites',
    createdBy: 'createSuite',
    bodyKey: 'definition',
    identityPath: [],
    starter:
      "id: my-suite\nworkflowId: my-workflow\ncases:\n  - inputs:\n      content: Tea is a drink.\n    expect: result contains 'Tea'\n",
  },
]

type Row = Output<'listGates'>
export interface Revision {
  id: string
  revision: number
  /** The live revision, if the id has a release. */
  released?: number
  definition: JsonObject
  /** What its templates read, if that was asked for. */
  inputs?: Output<'getWorkflow'>['inputs']
}

export function call<Result>(name: string, input: object, options?: CallOptions): Result {
  return (client[name as OperationName] as unknown as (input: object, options?: CallOptions) => Result)(input, options)
}

export const idParameter = ({ name }: Kind, id: string): JsonObject => ({ [`${name.toLowerCase()}Id`]: id })

type Reply = Promise<SuccessEnvelope<JsonObject>>

export const pathOf = (kind: Kind, id: string): string => `definitions/${kind.folder}/${id}`
/** The name under which the editor keeps its text. A new definition has no id. */
export const editingDraft = (kind: Kind, id = ''): string => `edit ${kind.folder}/${id}`
export const idOf = (kind: Kind, definition: unknown): unknown => valueAt(definition, [...kind.identityPath, 'id'])

export const list = (kind: Kind, page: number, search?: string): Pages<Row> =>
  call(`list${kind.name}s`, { page, per_page: 50, search })
export const revisionsOf = (kind: Kind, id: string, page: number): Pages<Row> =>
  call(`list${kind.name}Revisions`, { ...idParameter(kind, id), page, per_page: 50 })

export async function read(
  kind: Kind,
  id: string,
  query: { revision?: number; inputs?: true } = {},
): Promise<Revision> {
  const { data } = await call<Reply>(`get${kind.name}`, { ...idParameter(kind, id), ...query })
  const { revision, released, inputs } = data as Pick<Revision, 'revision' | 'released' | 'inputs'>
  return { id, revision, released, definition: data[kind.bodyKey] as JsonObject, inputs }
}

/** Refused if the id is taken. */
export const create = (kind: Kind, definition: unknown): Reply =>
  call(kind.createdBy, { [kind.bodyKey]: definition, ifNew: true })

/** Refused unless `base` is still the newest revision. */
export const replace = (kind: Kind, id: string, definition: unknown, base: number): Reply =>
  call(
    `replace${kind.name}`,
    { ...idParameter(kind, id), [kind.bodyKey]: definition },
    { headers: { 'if-match': `"${base}"` } },
  )

export const remove = (kind: Kind, id: string, ifUnused: boolean): Reply =>
  call(`delete${kind.name}`, { ...idParameter(kind, id), ifUnused })

/** For the newest revision: what storing it would warn of today. */
export async function warningsOf(kind: Kind, definition: unknown): Promise<string[]> {
  const { meta } = await call<Reply>(`validate${kind.name}`, { [kind.bodyKey]: definition })
  return meta.warnings?.map((warning) => warning.slice(`/${kind.bodyKey}`.length).replace(/^: /, '')) ?? []
}

export const isRefusal = (error: unknown, code: ErrorCode): boolean =>
  error instanceof StepgateError && error.code === code
