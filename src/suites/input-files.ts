// A case's `files`, which name its inputs on the disk. What is stored, or sent to a service, has them as data URLs.
import { dirname, join } from 'node:path'
import mime from 'mime'
import { type FileDocument, readBytes } from '../definitions/documents.js'
import { MOST_PROBLEMS, type Problem } from '../kernel/errors.js'
import { isObject, type JsonObject, toPointer } from '../kernel/json.js'
import { type Limits, nameLimit } from '../kernel/limits.js'
import { messageOf, quote } from '../kernel/wording.js'
import { toDataUrl } from '../text/data-url.js'
import { ANY_BYTES } from '../text/file-rules.js'
import { refusedWith, whyNotBeside } from './cases-file.js'

/** Gives the data URL of a file beside the suite, or throws why there is none. */
type ReadFile = (name: unknown) => string

/** The reader adds to `paths`. It keeps count, since a small suite could otherwise name one large file in each of its cases. */
function readerOf(folder: string, limits: Limits, paths: Set<string>): ReadFile {
  let room = limits.bodyBytes
  return (name) => {
    if (typeof name !== 'string') throw new Error('Must name a file, or a list of files.')
    const refusal = whyNotBeside(name, folder)
    if (refusal) throw new Error(refusal)
    paths.add(join(folder, name))
    const bytes = readBytes(join(folder, name), limits)
    if (bytes.length === 0) throw new Error(`The file ${quote(name)} is empty.`)
    const url = toDataUrl({ mediaType: mime.getType(name) ?? ANY_BYTES, bytes })
    room -= url.length
    if (room < 0) throw new Error(`As base64, the suite's files pass ${nameLimit(limits, 'bodyBytes')}. Split it.`)
    return url
  }
}

/** Gives the case with its files among its inputs, or else its first problem. */
function fillCase({ files, ...given }: JsonObject, read: ReadFile): { filled: JsonObject } | Problem {
  if (!isObject(files)) return { path: '/files', message: 'Must give a file for each input, as in { invoice: a.pdf }.' }
  const { inputs = {} } = given
  if (!isObject(inputs)) return { filled: given }
  const entries = Object.entries(inputs)
  for (const [input, names] of Object.entries(files)) {
    const path = toPointer(['files', input])
    if (Object.hasOwn(inputs, input)) return { path, message: 'Is also under `inputs`. Give it once.' }
    try {
      entries.push([input, Array.isArray(names) ? names.map((name) => read(name)) : read(names)])
    } catch (error) {
      return { path, message: messageOf(error) }
    }
  }
  return { filled: { ...given, inputs: Object.fromEntries(entries) } }
}

export function withInputFiles(document: FileDocument, path: string, limits: Limits): FileDocument {
  const suite = document.value ?? document.salvaged
  if (!isObject(suite) || !Array.isArray(suite.cases)) return document
  const cases = suite.cases as unknown[]
  const companions = new Set(document.companions)
  const read = readerOf(dirname(path), limits, companions)
  const complaints: string[] = []
  for (const [index, given] of cases.entries()) {
    if (!isObject(given) || !('files' in given)) continue
    const outcome = fillCase(given, read)
    if ('filled' in outcome) cases[index] = outcome.filled
    else complaints.push(document.locate({ ...outcome, path: `/cases/${index}${outcome.path}` }))
    if (complaints.length === MOST_PROBLEMS) break
  }
  return { ...(complaints.length > 0 ? refusedWith(document, complaints) : document), companions: [...companions] }
}
