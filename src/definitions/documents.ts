import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { describeProblem, type Problem } from '../kernel/errors.js'
import { isObject, type Path } from '../kernel/json.js'
import { type Limits, nameLimit } from '../kernel/limits.js'
import { checkStorable } from '../kernel/validation.js'
import { messageOf } from '../kernel/wording.js'
import { findSlipInJsonFile } from '../text/json-slip.js'
import { cannotBeRead, decodeUtf8 } from '../text/plain.js'
import { readYaml } from '../text/yaml.js'
import type { KindName } from './references.js'

export const DOCUMENT_NAME = /\.(?:ya?ml|json)$/i

/** Without a revision, gives what is among the files, or else the newest that is stored. Nothing if there is none. */
export type FindDefinition = (kind: KindName, id: string, revision?: number) => Promise<unknown>

/** Each as `file:line: message`. */
export interface Remarks {
  complaints: string[]
  warnings: string[]
}

export interface FileDocument {
  value: unknown
  /** Of a file with complaints, what can still be checked. */
  salvaged?: unknown
  /** Why the file cannot be read, each as `file:line: message`. */
  complaints: string[]
  /** Words a problem with `value` the same way. */
  locate: (problem: Problem) => string
  /** The paths of other files that are part of this one. */
  companions?: string[]
  /** Completes `value` in place with what depends on other definitions, so it is called once all files are read. */
  finish?: (find: FindDefinition) => Promise<Remarks>
}

export function readBytes(path: string, limits: Limits): Uint8Array {
  if (statSync(path).size > limits.bodyBytes) throw new Error(`It is larger than ${nameLimit(limits, 'bodyBytes')}.`)
  return readFileSync(path)
}

/** Reads a YAML or JSON file. */
export function readDocument(path: string, verbatim: Path[], limits: Limits): FileDocument {
  let text: string
  try {
    text = decodeUtf8(readBytes(path, limits))
  } catch (error) {
    return { value: undefined, complaints: [cannotBeRead(path, error)], locate: describeProblem }
  }
  const { value, salvaged, slips: yamlSlips, lineOf } = readYaml(text, verbatim, limits)
  // That is how a JSON file names its schema to an editor.
  for (const each of [value, salvaged]) if (isObject(each)) delete each.$schema
  const jsonSlip = findSlipInJsonFile(path, text)
  const slips = jsonSlip ? [jsonSlip] : yamlSlips
  const locate = (problem: Problem): string =>
    `${path}:${lineOf(problem.path, problem.message)}: ${describeProblem(problem)}`
  const complaints = slips.map(({ line, message }) => `${path}:${line}: ${message}`)
  return { value, salvaged, complaints: [...complaints, ...checkStorable(value, limits).map(locate)], locate }
}

/** The YAML and JSON files at any depth. Names that start with a dot are left out: editors' and Kubernetes' own look like that. */
export function documentsUnder(folder: string, complaints: string[]): string[] {
  try {
    const names = existsSync(folder)
      ? readdirSync(folder).filter((name) => !name.startsWith('.') && name !== 'node_modules')
      : []
    return names.sort().flatMap((name) => {
      const path = join(folder, name)
      if (isFolder(path)) return documentsUnder(path, complaints)
      return DOCUMENT_NAME.test(name) ? path : []
    })
  } catch (error) {
    complaints.push(`${folder}: Cannot be read as a folder. ${messageOf(error)}`)
    return []
  }
}

export function isFolder(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false
}

/** Leaves out each file that is part of another, such as a case's input in JSON. */
export function withoutCompanions<File extends { path: string; companions?: string[] }>(files: File[]): File[] {
  const parts = new Set(files.flatMap(({ companions = [] }) => companions.map((path) => resolve(path))))
  return files.filter(({ path }) => !parts.has(resolve(path)))
}
