// The fields of a form for a JSON Schema, and the value that they give.
import type { VNode } from 'preact'
import { type JsonObject, toPointer, toReadable, valueAt } from '../../kernel/json.js'
import { fieldsOf, type SchemaField, toTyped, WANTED } from '../../text/schema-fields.js'
import { Field, jsonIn, textIn } from './fields.js'

const LONGEST_ON_ONE_LINE = 200

function labelOf(choice: unknown): string {
  if (typeof choice !== 'boolean') return toReadable(choice)
  return choice ? 'Yes' : 'No'
}

function PropertyField({
  field,
  path,
  value,
  error,
}: {
  field: SchemaField
  path: string
  value: unknown
  error?: Error
}): VNode {
  const { name, title = name, description, schema, takes, isRequired } = field
  const isJson = takes === 'list' || takes === 'json'
  const isLong = takes === 'text' && Number(schema.maxLength ?? Infinity) > LONGEST_ON_ONE_LINE
  const choices = field.choices.map((choice): [string, string] => [JSON.stringify(choice), labelOf(choice)])
  return (
    <Field
      path={path}
      label={`${title}${isJson ? ', as JSON' : ''}${isRequired ? '' : ' (optional)'}`}
      hint={description ?? (isJson ? `It must fit ${JSON.stringify(schema)}` : undefined)}
      initial={toTyped(field, value ?? field.default)}
      choices={takes === 'choice' ? [['', ''], ...choices] : undefined}
      rows={isJson || isLong ? 2 : undefined}
      isCode={isJson}
      error={error}
    />
  )
}

/** A field for each of the schema's properties, or one for all of it if it has none. */
export function SchemaFields({
  schema,
  path,
  initial,
  error,
}: {
  schema: JsonObject
  path: string
  initial?: unknown
  error?: Error
}): VNode {
  const fields = fieldsOf(schema)
  if (fields.length === 0)
    return (
      <Field path={path} label="As JSON" hint={`It must fit ${JSON.stringify(schema)}`} rows={4} isCode error={error} />
    )
  return (
    <>
      {fields.map((field) => (
        <PropertyField
          key={field.name}
          field={field}
          path={path + toPointer([field.name])}
          value={valueAt(initial, [field.name])}
          error={error}
        />
      ))}
    </>
  )
}

export function valuesIn(data: FormData, schema: JsonObject, root: string): unknown {
  const fields = fieldsOf(schema)
  if (fields.length === 0) return jsonIn(data, root)
  const entries = fields.map(({ name, takes }): [string, unknown] => {
    const path = root + toPointer([name])
    return [name, takes === 'text' ? textIn(data, path) || undefined : jsonIn(data, path, WANTED[takes])]
  })
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined))
}
