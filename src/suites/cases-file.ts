// A suite's `casesFile`. It exists only in files: what is stored, or sent to a service, has the cases themselves.
import { existsSync } from 'node:fs'
import { dirname, isAbsolute, join, normalize, sep } from 'node:path'
import { type FileDocument, readBytes } from '../definitions/documents.js'
import { describeProblem, MOST_PROBLEMS, type Problem } from '../kernel/errors.js'
import { isObject, type JsonObject } from '../kernel/json.js'
import type { Limits } from '../kernel/limits.js'
import { checkStorable } from '../kernel/validation.js'
import { messageOf, quote } from '../kernel/wording.js'
import { parseExact } from '../text/exact-json.js'
import { cannotBeRead, decodeUtf8, lineAt, withUnixLines } from '../text/plain.js'
import { type CasesRead, readCaseRows } from './case-rows.js'
import { MOST_CASES } from './schema.js'

const CSV_NAME = /\.[ct]sv$/i
const JSON_LINES_NAME = /\.(?:jsonl|ndjson)$/i

function readCaseLines(text: string, path: string): CasesRead {
  const read: CasesRead = { cases: [], complaints: [] }
  for (const [index, line] of withUnixLines(text).split('\n').entries()) {
    if (!line.trim()) continue
    const place = `${path}:${index + 1}:`
    try {
      const given = parseExact(line)
      if (isObject(given) && typeof given.id === 'number') given.id = String(given.id)
      read.cases.push({ given, place })
    } catch (error) {
      read.complaints.push(`${place} Each line must be a whole case in JSON. ${messageOf(error)}.`)
    }
    if (read.cases.length > MOST_CASES || read.complaints.length === MOST_PROBLEMS) break
  }
  return read
}

function readCases(path: string, suite: JsonObject, limits: Limits): CasesRead {
  let bytes: Uint8Array | undefined
  let text: string
  try {
    bytes = readBytes(path, limits)
    text = decodeUtf8(bytes)
  } catch (error) {
    const garbled = bytes && new TextDecoder().decode(bytes)
    const place = garbled ? `${path}:${lineAt(garbled, garbled.indexOf('\uFFFD'))}` : path
    return { cases: [], complaints: [cannotBeRead(place, error)] }
  }
  const read = CSV_NAME.test(path) ? readCaseRows(text, path, suite) : readCaseLines(text, path)
  const excess = read.cases[MOST_CASES]
  if (excess) return { cases: [], complaints: [`${excess.place} A suite may have ${MOST_CASES} cases. Split it.`] }
  if (read.cases.length + read.complaints.length === 0) read.complaints.push(`${path}:1: It holds no case.`)
  return read
}

export function whyNotBeside(name: string, folder: string): string | undefined {
  if (isAbsolute(name) || normalize(name).split(sep)[0] === '..')
    return `Must name a file in the suite's own folder, or in one below it, not ${quote(name)}.`
  return existsSync(join(folder, name)) ? undefined : `There is no file ${quote(name)} beside the suite.`
}

function whyUnusable(name: unknown, folder: string): string | undefined {
  if (typeof name !== 'string' || !(CSV_NAME.test(name) || JSON_LINES_NAME.test(name)))
    return 'Must name a .csv or .jsonl file.'
  return whyNotBeside(name, folder)
}

/** Nothing is salvaged, so that the file is not also told that it lacks `cases`. */
export function refusedWith({ complaints, locate }: FileDocument, more: string[]): FileDocument {
  return { value: undefined, complaints: [...complaints, ...more.slice(0, MOST_PROBLEMS)], locate }
}

/** Puts the file's cases after the suite's own, and has their problems named by their rows. */
export function withCasesFile(document: FileDocument, path: string, limits: Limits): FileDocument {
  const suite = document.value ?? document.salvaged
  if (!isObject(suite) || !('casesFile' in suite)) return document
  const { casesFile: name, cases: own = [] } = suite
  delete suite.casesFile
  if (!Array.isArray(own)) return document
  const message = whyUnusable(name, dirname(path))
  if (message) return refusedWith(document, [document.locate({ path: '/casesFile', message })])

  const companion = join(dirname(path), name as string)
  const { cases, complaints, warnings = [], typeInputs } = readCases(companion, suite, limits)
  if (complaints.length > 0) return { ...refusedWith(document, complaints), companions: [companion] }
  suite.cases = [...(own as unknown[]), ...cases.map(({ given }) => given)]

  function locate(problem: Problem): string {
    const [, index, rest = ''] = /^\/cases\/(\d+)(.*)$/s.exec(problem.path) ?? []
    const place = cases[Number(index) - (own as unknown[]).length]?.place
    return place ? `${place} ${describeProblem({ ...problem, path: rest })}` : document.locate(problem)
  }
  const checkLimits = (): string[] => checkStorable(suite, limits).map(locate)
  const unstorable = document.complaints.length > 0 ? [] : checkLimits()
  if (unstorable.length > 0) return { ...refusedWith(document, unstorable), companions: [companion] }
  return {
    ...document,
    locate,
    companions: [companion],
    async finish(find) {
      const remarks = (await typeInputs?.(find)) ?? { complaints: [], warnings: [] }
      return {
        complaints: [...remarks.complaints.slice(0, MOST_PROBLEMS), ...checkLimits()],
        warnings: [...warnings, ...remarks.warnings],
      }
    },
  }
}
