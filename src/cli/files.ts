// Files from the disk as data URLs, for `--file` and for a question that takes a path.
import { createReadStream } from 'node:fs'
import { stat } from 'node:fs/promises'
import { buffer } from 'node:stream/consumers'
import mime from 'mime'
import type { JsonObject } from '../kernel/json.js'
import { messageOf, quote } from '../kernel/wording.js'
import { toDataUrl } from '../text/data-url.js'
import { ANY_BYTES, type ChosenFile, whyNotSent, whyNotTaken } from '../text/file-rules.js'
import { fieldsOf, type SchemaField, valueOfFiles, WANTED } from '../text/schema-fields.js'
import type { Connection } from './connection.js'
import { CommandError, wrongUsage } from './outcome.js'

export interface DiskFile extends ChosenFile {
  url: string
}

/** Asks the service, whose configuration may not be the command's. One of release 1.0.0 does not say. */
export async function bodyBytesOf({ client, limits }: Connection): Promise<number> {
  return (await client.getIdentity()).data.bodyBytes ?? limits.bodyBytes
}

/** `others` go in the same request. */
export async function readFile(path: string, bodyBytes: number, others: ChosenFile[]): Promise<DiskFile> {
  // A pipe or a device has no size, so the reading itself is bounded.
  const reading = Promise.all([stat(path), buffer(createReadStream(path, { end: bodyBytes }))])
  const [{ size }, bytes] = await reading.catch((error: unknown) => {
    throw new CommandError(`${path}: Cannot be read. ${messageOf(error)}`)
  })
  const file = { name: path, mediaType: mime.getType(path) ?? ANY_BYTES, size: Math.max(size, bytes.length) }
  const refusal = whyNotSent([...others, file], bodyBytes)
  if (refusal) throw new CommandError(refusal)
  return { ...file, url: toDataUrl({ mediaType: file.mediaType, bytes }) }
}

/** The paths of `--file`, by name. */
export function readFilePairs(pairs: string[] = []): Map<string, string[]> {
  const paths = new Map<string, string[]>()
  for (const pair of pairs) {
    const [, name, path] = /^([^=]+)=(.+)$/s.exec(pair) ?? []
    if (!name || !path) throw wrongUsage(`--file takes name=path, such as invoice=scan.pdf, not ${quote(pair)}.`)
    paths.set(name, [...(paths.get(name) ?? []), path])
  }
  return paths
}

export async function readFiles(
  paths: Map<string, string[]>,
  connection: Connection,
): Promise<Map<string, DiskFile[]>> {
  const files = new Map<string, DiskFile[]>()
  if (paths.size === 0) return files
  const bodyBytes = await bodyBytesOf(connection)
  for (const [name, ofName] of paths) {
    const read: DiskFile[] = []
    files.set(name, read)
    for (const path of ofName) read.push(await readFile(path, bodyBytes, [...files.values()].flat()))
  }
  return files
}

function whyNotFor({ name, takes, file, schema }: SchemaField, files: DiskFile[]): string | undefined {
  const paths = files.map((each) => each.name).join(', ')
  if (!file && (takes === 'number' || takes === 'choice' || schema.type === 'object'))
    return `${paths}: The input ${quote(name)} takes ${WANTED[takes]}, and no file.`
  const takesOne = file ? !file.takesSeveral : schema.type === 'string'
  if (takesOne && files.length > 1) return `${paths}: The input ${quote(name)} takes one file, not ${files.length}.`
  return file && whyNotTaken(files, file)
}

/** A name that `schema` does not describe takes any file, and is a list when it has several. */
export function valuesOfFiles(files: Map<string, DiskFile[]>, schema?: JsonObject): JsonObject {
  const fields = new Map(fieldsOf(schema).map((field) => [field.name, field]))
  const entries = [...files].map(([name, given]): [string, unknown] => {
    const field = fields.get(name)
    const refusal = field && whyNotFor(field, given)
    if (refusal) throw new CommandError(refusal)
    const urls = given.map(({ url }) => url)
    return [name, valueOfFiles(field, urls)]
  })
  return Object.fromEntries(entries)
}
