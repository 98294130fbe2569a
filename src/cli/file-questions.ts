// Files in a question at the terminal: asking for one by its path, and handing over those of a task.
import { mkdtemp, rm, writeFile } from 'node:fs/promises'
import { homedir, tmpdir } from 'node:os'
import { join } from 'node:path'
import { log, text } from '@clack/prompts'
import mime from 'mime'
import { parseDataUrl } from '../text/data-url.js'
import { whyNotTaken } from '../text/file-rules.js'
import { nameFiles } from '../text/files-in-text.js'
import { type SchemaField, valueOfFiles } from '../text/schema-fields.js'
import { bodyBytesOf, type DiskFile, readFile } from './files.js'
import { CommandError } from './outcome.js'
import { type Terminal, reply } from './asking.js'
import { harmless } from './terminal.js'

/** With no path typed, it gives `earlier`. */
export async function askForFiles(
  { connection, ...terminal }: Terminal,
  field: SchemaField,
  earlier?: unknown,
): Promise<unknown> {
  const { name, title = name, description, isRequired, file: rule } = field
  const bodyBytes = await bodyBytesOf(connection)
  const kept = earlier ?? field.default
  const files: DiskFile[] = []
  let refused: string | undefined
  while (files.length === 0 || rule?.takesSeveral) {
    const blank =
      files.length > 0 ? 'Enter if that is all' : kept ? 'Enter keeps it as it is' : !isRequired && 'optional'
    const about = [description, rule?.types.join(' or '), blank].filter(Boolean).join('; ')
    const message = harmless(
      `${title}: the path of ${files.length > 0 ? 'another' : 'a'} file${about && ` (${about})`}`,
    )
    const validate = (typed?: string): string | undefined => (typed || blank ? undefined : 'This is required.')
    const path = await reply(text({ message, initialValue: refused, validate, ...terminal }))
    if (!path) break
    try {
      const file = await readFile(path.replace(/^~(?=\/)/, homedir), bodyBytes, files)
      const refusal = rule && whyNotTaken([file], rule)
      if (refusal) throw new CommandError(refusal)
      files.push(file)
      refused = undefined
    } catch (error) {
      if (!(error instanceof CommandError)) throw error
      log.error(harmless(error.message), terminal)
      refused = path
    }
  }
  const urls = files.map(({ url }) => url)
  return valueOfFiles(field, urls) ?? kept
}

/** Keeps a copy of each attachment in a private folder while `use` runs, which gets a line about each. */
export async function withCopies<Result>(urls: string[], use: (lines: string[]) => Promise<Result>): Promise<Result> {
  if (urls.length === 0) return use([])
  const folder = await mkdtemp(join(tmpdir(), 'stepgate-'))
  try {
    const lines: string[] = []
    for (const [index, url] of urls.entries()) {
      const { mediaType = '', bytes = url } = parseDataUrl(url) ?? {}
      const path = join(folder, `attachment-${index + 1}.${mime.getExtension(mediaType) ?? 'bin'}`)
      await writeFile(path, bytes)
      lines.push(`${nameFiles(url)} ${path}`)
    }
    return await use(lines)
  } finally {
    await rm(folder, { recursive: true, force: true })
  }
}
