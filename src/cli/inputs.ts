// What a command is given: files, a pipe, and the values of options.
import { existsSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { buffer } from 'node:stream/consumers'
import { isObject, type JsonObject } from '../kernel/json.js'
import { messageOf, nearest, quote } from '../kernel/wording.js'
import { parseExact } from '../text/exact-json.js'
import { cannotBeRead, decodeUtf8, parseJson } from '../text/plain.js'
import { fieldsOf, type SchemaField } from '../text/schema-fields.js'
import { CommandError, wrongUsage } from './outcome.js'

async function decoded(reading: Promise<Uint8Array>, name: string): Promise<string> {
  try {
    return decodeUtf8(await reading)
  } catch (error) {
    throw new CommandError(cannotBeRead(name, error))
  }
}

export const readTextFile = (path: string): Promise<string> => decoded(readFile(path), path)

/** Gives nothing when standard input is a terminal. */
export async function readPipe(): Promise<string | undefined> {
  return process.stdin.isTTY ? undefined : decoded(buffer(process.stdin), 'The piped input')
}

/** The value of an option that takes text, or `@` and the name of a file that holds it. */
export async function readTextOption(given: string): Promise<string> {
  return given.startsWith('@') ? readTextFile(given.slice(1)) : given
}

/** The value of an option that takes a JSON object, or `@` and the name of a file that holds one. */
export async function readObjectOption(option: string, given: string | undefined): Promise<Record<string, unknown>> {
  const text = await readTextOption(given ?? '{}')
  let value: unknown
  try {
    value = parseExact(text)
  } catch (error) {
    throw wrongUsage(`${option} takes a JSON object, or @ and a file's name. ${messageOf(error)}.`)
  }
  if (isObject(value)) return value
  throw wrongUsage(`${option} takes a JSON object, such as {"name": "value"}.`)
}

/** What is no JSON is left for the service to refuse, which knows what it should be. */
export const jsonOrText = (typed: string): unknown => (parseJson(typed) ?? { value: typed }).value

/** A correction of text is text, whatever it looks like. */
export const asCorrection = (typed: string, result: unknown): unknown =>
  typeof result === 'string' ? typed : jsonOrText(typed)

/** What is typed is text, unless its field takes no text. */
export function typedAs(field: SchemaField | undefined, typed: string): unknown {
  return !field || field.takes === 'text' || field.choices.includes(typed) ? typed : jsonOrText(typed)
}

/** The values of `--input`, by name. */
export function readPairs(pairs: string[]): Map<string, string> {
  const values = new Map<string, string>()
  for (const pair of pairs) {
    const equals = pair.indexOf('=')
    if (equals < 1) throw wrongUsage(`--input takes name=value, not ${quote(pair)}.`)
    const name = pair.slice(0, equals)
    if (values.has(name))
      throw wrongUsage(`--input gives ${quote(name)} twice. Write a list as JSON: --input '${name}=["a", "b"]'`)
    values.set(name, pair.slice(equals + 1))
  }
  return values
}

/** Reads each `--label`, which is written as in the filters of `executions`. */
export function readLabels(pairs: string[]): Record<string, string> {
  const labels = new Map<string, string>()
  for (const pair of pairs) {
    const colon = pair.indexOf(':')
    if (colon < 1) throw wrongUsage(`--label takes name:value, not ${quote(pair)}.`)
    const name = pair.slice(0, colon)
    if (labels.has(name)) throw wrongUsage(`--label gives ${quote(name)} twice.`)
    labels.set(name, pair.slice(colon + 1))
  }
  return Object.fromEntries(labels)
}

export function typeInputs(typed: Map<string, string>, inputSchema?: JsonObject): JsonObject {
  const fields = new Map(fieldsOf(inputSchema).map((field) => [field.name, field]))
  return Object.fromEntries([...typed].map(([name, text]) => [name, typedAs(fields.get(name), text)]))
}

/** The service accepts a misspelt input, and would silently use the default of the one that was meant. */
export function warningsOfMisspeltInputs(names: string[], inputSchema?: JsonObject): string[] {
  const declared = fieldsOf(inputSchema).map(({ name }) => name)
  const notGiven = declared.filter((name) => !names.includes(name))
  return names.flatMap((name) => {
    const meant = declared.includes(name) ? undefined : nearest(name, notGiven)
    return meant ? `Warning: The workflow declares no input ${quote(name)}. Did you mean ${quote(meant)}?` : []
  })
}

/** A warning and no refusal, since `contentMediaType` lets any text pass and a workflow may want the path. */
export function warningsOfTypedPaths(typed: Map<string, string>, inputSchema?: JsonObject): string[] {
  return fieldsOf(inputSchema).flatMap(({ name, file }) => {
    const text = typed.get(name)
    return file?.isFileOnly && text !== undefined && existsSync(text)
      ? `Warning: --input sends only the path as text. To send the file, use --file ${name}=${text}`
      : []
  })
}
