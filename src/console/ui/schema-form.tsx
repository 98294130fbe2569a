// The fields of a form for a JSON Schema, and the value that they give.
import type { VNode } from 'preact'
import { type JsonObject, toPointer, toReadable, valueAt } from '../../kernel/json.js'
import { clip } from '../../kernel/wording.js'
import type { ChosenFile } from '../../text/file-rules.js'
import { nameFiles } from '../../text/files-in-text.js'
import { withUnixLines } from '../../text/plain.js'
import { fieldsOf, type SchemaField, toTyped, valueOfFiles, WANTED, wholeFieldOf } from '../../text/schema-fields.js'
import { Text } from './basics.js'
import { Field, FieldError, jsonIn, textIn } from './fields.js'
import { FileField, filesIn } from './file-field.js'

const LONGEST_ON_ONE_LINE = 200

const isSet = (value: unknown): boolean => value !== undefined && value !== null

export const mustFit = (schema: JsonObject): string => `It must fit ${nameFiles(JSON.stringify(schema))}`

function labelOf(choice: unknown): string {
  if (typeof choice !== 'boolean') return nameFiles(toReadable(choice))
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
  const { name, title = name, description, schema, takes, isRequired, file } = field
  const optional = isRequired ? '' : ' (optional)'
  const given = value ?? field.default
  const initial = toTyped(field, given) ?? (isSet(given) ? toReadable(given) : undefined)
  if (file?.isFileOnly)
    return (
      <FileField path={path} label={title + optional} rule={file} hint={description} error={error}>
        {initial && <input type="hidden" name={path} value={initial} />}
        {initial && <Text value={given} />}
      </FileField>
    )
  const isJson = takes === 'list' || takes === 'json'
  const isLong = takes === 'text' && Number(schema.maxLength ?? Infinity) > LONGEST_ON_ONE_LINE
  const choices = field.choices.map((choice): [string, string] => [JSON.stringify(choice), labelOf(choice)])
  return (
    <>
      <Field
        path={path}
        label={`${title}${isJson ? ', as JSON' : ''}${optional}`}
        hint={description ?? (isJson ? mustFit(schema) : undefined)}
        initial={initial}
        choices={takes === 'choice' ? (field.default === undefined ? [['', ''], ...choices] : choices) : undefined}
        rows={isJson || isLong ? 2 : undefined}
        isCode={isJson}
        error={error}
      />
      {file && (
        <FileField
          path={path}
          label="Or a file in its place"
          rule={file}
          error={error instanceof FieldError ? error : undefined}
        />
      )}
    </>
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
  const whole = wholeFieldOf('File', schema)
  if (fields.length === 0 && whole.file)
    return <PropertyField field={whole} path={path} value={initial} error={error} />
  if (fields.length === 0)
    return <Field path={path} label="As JSON" hint={mustFit(schema)} rows={4} isCode error={error} />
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

/** Leaving out a blank field would bring back its default, which is not what is on the screen. */
function typedIn(data: FormData, { takes, default: preset }: SchemaField, path: string): unknown {
  const text = textIn(data, path)
  if (takes === 'text') {
    // A text box has only one kind of line break.
    if (isSet(preset) && text === withUnixLines(toReadable(preset))) return preset
    return text || (isSet(preset) ? '' : undefined)
  }
  if (!text.trim() && isSet(preset))
    throw new FieldError(path, `Give a value. Left blank, it would be ${clip(JSON.stringify(preset), 80)}.`)
  return jsonIn(data, path, WANTED[takes])
}

async function valueIn(data: FormData, field: SchemaField, path: string, sent: ChosenFile[]): Promise<unknown> {
  const picked = field.file && valueOfFiles(field, await filesIn(data, path, field.file, sent))
  return picked ?? typedIn(data, field, path)
}

export async function valuesIn(data: FormData, schema: JsonObject, root: string): Promise<unknown> {
  const [fields, whole] = [fieldsOf(schema), wholeFieldOf('File', schema)]
  const sent: ChosenFile[] = []
  if (fields.length === 0 && whole.file) return valueIn(data, whole, root, sent)
  if (fields.length === 0) return jsonIn(data, root)
  const entries: [string, unknown][] = []
  for (const field of fields)
    entries.push([field.name, await valueIn(data, field, root + toPointer([field.name]), sent)])
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined))
}
