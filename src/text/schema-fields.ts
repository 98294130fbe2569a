// How a person gives a value for a JSON Schema, as an option, at a terminal or in a form.
import { isObject, type JsonObject, own } from '../kernel/json.js'
import { type FileRule, fileRuleOf } from './file-rules.js'
import { referredBy } from './subschemas.js'

export interface SchemaField {
  name: string
  /** As it was written. */
  schema: JsonObject
  isRequired: boolean
  title?: string
  description?: string
  default?: unknown
  /** Only `text` is taken as it is typed. */
  takes: 'text' | 'choice' | 'number' | 'list' | 'json'
  /** Empty unless it takes a choice. */
  choices: unknown[]
  /** Present when it is marked as a file, or a list of files. */
  file?: FileRule
}

const asList = (value: unknown): unknown[] => (value === undefined ? [] : [value].flat())

/** The parts that say what a value may be, also behind `anyOf`, `oneOf`, `allOf` and a `$ref` into `root`. */
function alternativesOf(schema: JsonObject, root: JsonObject): JsonObject[] {
  const isExplicit = (part: JsonObject): boolean => ['type', 'enum', 'const'].some((key) => part[key] !== undefined)
  // The loop also visits what is added to the set meanwhile, and a cycle adds nothing.
  const parts = new Set([schema])
  for (const part of parts) {
    if (part.nullable === true) parts.add({ type: 'null' })
    if (isExplicit(part)) continue
    for (const next of [referredBy(part, root), part.anyOf, part.oneOf, part.allOf].flat())
      if (isObject(next)) parts.add(next)
  }
  return [...parts].filter(isExplicit)
}

/** Nothing when its values cannot be listed. */
function valuesOf(part: JsonObject): unknown[] | undefined {
  if ('const' in part) return [part.const]
  if (Array.isArray(part.enum)) return part.enum as unknown[]
  const types = asList(part.type)
  if (!types.every((type) => type === 'boolean' || type === 'null')) return undefined
  return types.flatMap((type) => (type === 'null' ? [null] : [true, false]))
}

function entryOf(schema: JsonObject, root: JsonObject): Pick<SchemaField, 'takes' | 'choices'> {
  const alternatives = alternativesOf(schema, root)
  // With no type stated, a default shows the one that the templates expect.
  if (alternatives.length === 0)
    return { takes: typeof (schema.default ?? '') === 'string' ? 'text' : 'json', choices: [] }
  const unlisted = alternatives.filter((part) => valuesOf(part) === undefined)
  if (unlisted.length === 0) return { takes: 'choice', choices: alternatives.flatMap((part) => valuesOf(part) ?? []) }

  const types = unlisted.flatMap((part) => asList(part.type)).filter((type) => type !== 'null')
  if (types.includes('string')) return { takes: 'text', choices: [] }
  if (types.every((type) => type === 'number' || type === 'integer')) return { takes: 'number', choices: [] }
  return { takes: types.every((type) => type === 'array') ? 'list' : 'json', choices: [] }
}

function fieldOf(name: string, schema: JsonObject, root: JsonObject, isRequired: boolean): SchemaField {
  const { title, description } = schema as Pick<SchemaField, 'title' | 'description'>
  const entry = entryOf(schema, root)
  const file = entry.takes === 'choice' ? undefined : fileRuleOf(schema, root)
  return { name, schema, isRequired, title, description, default: schema.default, ...entry, ...(file && { file }) }
}

/** One for each property. A name that is required and not described is one too, or no answer could ever fit. */
export function fieldsOf(root: JsonObject = {}): SchemaField[] {
  // Pydantic writes a model that refers to itself as a `$ref` at the root.
  const referred = referredBy(root, root)
  const schema = isObject(referred) ? { ...referred, ...root } : root
  const described = isObject(schema.properties) ? schema.properties : {}
  const required = new Set(asList(schema.required).map(String))
  return [...new Set([...Object.keys(described), ...required])].map((name) => {
    const property = own(described, name)
    return fieldOf(name, isObject(property) ? property : {}, root, required.has(name))
  })
}

/** For a schema without properties, whose value is given all at once. */
export const wholeFieldOf = (name: string, schema: JsonObject): SchemaField => fieldOf(name, schema, schema, true)

/** The value that some data URLs give to a field, which need not be declared. */
export function valueOfFiles(field: SchemaField | undefined, urls: string[]): string | string[] | undefined {
  const isList = field?.takes === 'list' || (field?.takes === 'json' && field.file?.takesSeveral)
  return urls.length > 1 || (isList && urls.length > 0) ? urls : urls[0]
}

/** What a field takes, in words that follow "Must be". */
export const WANTED: Record<SchemaField['takes'], string> = {
  text: 'text',
  choice: 'one of the choices',
  number: 'a number, such as 12.5',
  list: 'a JSON list, such as ["a", "b"]',
  json: 'JSON',
}

/** What a field holds at first, so that it gives `value` if it is left alone. */
export function toTyped({ takes }: SchemaField, value: unknown): string | undefined {
  if (takes !== 'text') return value === undefined ? undefined : JSON.stringify(value)
  return typeof value === 'string' ? value : undefined
}
