import Type, { type Static, type TObject, type TProperties, type TSchema } from 'typebox'
import type { Problem } from '../kernel/errors.js'
import { type Path, toPointer, valueAt } from '../kernel/json.js'
import type { Limits } from '../kernel/limits.js'
import { Choice, Id, OpenObject, Strict } from '../kernel/shapes.js'
import type { FileDocument } from './documents.js'
import type { KindName, Mention, Resolved, Revision } from './references.js'

/** These are the ends of routes. */
export const RESERVED_IDS = ['schemas', 'validate']

/** Stands for the workflow of a definition that belongs to none. No key reaches it. */
export const NO_WORKFLOW = ''

/** What every definition says about itself. */
export const IDENTITY = {
  id: Id,
  name: Type.Optional(Type.String()),
  description: Type.Optional(Type.String()),
  version: Type.Optional(Type.String({ description: 'Your own label. `POST` takes a new one as a new revision.' })),
}
export type Identity = Static<TObject<typeof IDENTITY>>

export const Metadata = OpenObject('Your own data.')

export const InputRead = Strict({
  name: Type.String(),
  takes: Choice(['text', 'json'], { description: '`json` if it is looped over, or a member of it is read.' }),
  isOptional: Type.Boolean({ description: 'It is only an optional argument of a prompt.' }),
})
export type InputRead = Static<typeof InputRead>

export interface Review<Findings = object> {
  /** Why it cannot be stored, and its caveats, with paths that start at the definition. */
  problems: Problem[]
  /** What will not work until something else is registered or configured. */
  warnings: Problem[]
  /** What the reply adds to the id and the revision. */
  findings?: Findings
}

/** What sets one kind apart. The lifecycle is the same for all. */
export interface Kind<Definition = unknown, Findings extends TProperties = TProperties> {
  name: KindName
  collection: string
  /** The name of its folder under each of the configuration's `definitions`. */
  folder: string
  bodyKey: string
  /** The name of the operation that creates one. */
  createdBy: string
  /** The name under which its schema is a component. */
  component: string
  findings: Findings
  /** Where the id and the version are. */
  identityPath: Path
  /** The ids of its parts, whose text a YAML file keeps as typed. */
  partIds: Path[]
  /** Of a kind whose file may keep a part of it in a second file: the document with that part brought in. */
  withCompanion?(document: FileDocument, path: string, limits: Limits): FileDocument
  /** For editors, where a file may say more than a request. */
  fileSchema?: TSchema
  /** For Swagger UI: one to create, and another to replace and delete, so that no other example loses its subject. */
  examples: { created: Definition; scratch: Definition }
  /** What reading one gives besides the definition itself. */
  derived?: { shape: TProperties; from(definition: Definition): object }
  /** What a row of a list has besides the identity. */
  listed?: { shape: TProperties; from(definition: Definition): object }
  /** Of a kind that can be executed: the inputs that its templates read. */
  inputsOf?(found: Revision<Definition>, resolved: Resolved): Promise<InputRead[]>
  /** Of a kind that a confined key may reach: the workflow that one belongs to, by its definition or its row in a list. */
  workflowOf?(definition: Definition): string | undefined
  /** A name besides its id that no other of its kind may have, by its definition or its row in a list. */
  exclusiveName?: { path: string; of(definition: Definition): string | undefined }
  /** What storing it would do that an untrusted model may not. */
  whyUntrusted?(definition: Definition): string | undefined
  /** No model over MCP may store or delete one, however trusted. */
  isClosedToModels?: boolean
  /** What in it a key that is confined to some workflows may not store, with paths that start at the definition. */
  barredIfConfined?(definition: Definition): Problem[]
  /** What `DefinitionStore.idsEverUnder` finds it by. */
  lookupKeys?(definition: Definition): string[]
  mentions(definition: Definition): Mention[]
  /** `resolved` holds all that the definition leads to. `baseUrl` is the service's own address. */
  review(definition: Definition, resolved: Resolved, baseUrl: string): Promise<Review<Static<TObject<Findings>>>>
}

/** What it takes to read a kind's files, with no service at hand. */
export type KindOfFile<Definition = unknown> = Pick<
  Kind<Definition>,
  'name' | 'folder' | 'component' | 'identityPath' | 'partIds' | 'mentions' | 'withCompanion' | 'fileSchema'
>

export function identityOf(kind: KindOfFile, definition: unknown): Identity {
  const { id, name, description, version } = valueAt(definition, kind.identityPath) as Identity
  return { id, name, description, version }
}

/** The places whose text YAML keeps as typed, in a definition that lies at `within`. */
export function verbatimPaths(kind: KindOfFile, within: Path = []): Path[] {
  const paths = [[...kind.identityPath, 'id'], [...kind.identityPath, 'version'], ...kind.partIds]
  return paths.map((path) => [...within, ...path])
}

/** A JSON pointer to the id, from the definition. */
export function idPointerOf(kind: KindOfFile): string {
  return toPointer([...kind.identityPath, 'id'])
}

const references = new WeakMap<KindOfFile, TSchema>()

/** Always the same object, by which Ajv finds what it compiled. */
export function schemaOf(kind: KindOfFile): TSchema {
  const schema = references.get(kind) ?? Type.Ref(kind.component)
  references.set(kind, schema)
  return schema
}
