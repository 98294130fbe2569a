// Imports a library that a test writes, and shows or serves what came of it.
import { readFileSync } from 'node:fs'
import { relative } from 'node:path'
import type { Test } from 'tap'
import { parse } from 'yaml'
import { importPath } from '#src/import/index.js'
import type { Json } from './api.js'
import { type Files, type Service, startService, writeFiles } from './service.js'

export interface Import {
  out: string
  /** By `kind/id`. */
  definitions: Record<string, Json>
  /** Each as `file:line: message`, with the file's path in the library. */
  notes: string[]
}

export function importFolder(library: string, path = library): Import {
  const out = writeFiles({})
  const { written, reported } = importPath(path, { out })
  const read = (file: string): Json => parse(readFileSync(file, 'utf8')) as Json
  return {
    out,
    definitions: Object.fromEntries(written.map(({ kind, id, file }) => [`${kind}/${id}`, read(file)])),
    notes: reported.map(({ file, line, message }) => `${relative(library, file)}:${line}: ${message}`),
  }
}

export const importLibrary = (files: Files): Import => importFolder(writeFiles(files))

/** The service does not start on a folder with an invalid definition. */
export function serveImport(t: Test, { out }: Import, settings: Json = {}): Promise<Service> {
  return startService(t, { ...settings, definitions: [out] })
}

/** A prompt in the current layout of claude-prompts. */
export function promptFolder(path: string, message: string, yaml = ''): Files {
  return {
    [`prompts/${path}/prompt.yaml`]: `id: ${path.split('/').at(-1)}\nuserMessageTemplateFile: message.md\n${yaml}`,
    [`prompts/${path}/message.md`]: message,
  }
}

/** Holds that there is one note for each pattern, in order, and no other. */
export function matchNotes(t: Test, { notes }: Import, patterns: RegExp[]): void {
  t.strictSame(
    notes.map((note, index) => (patterns[index]?.test(note) ? patterns[index] : note)),
    patterns,
  )
}
