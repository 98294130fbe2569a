// The folder that is imported. Every read goes through here, so that none leaves it.
import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs'
import { isAbsolute, join, relative, resolve, sep } from 'node:path'
import { DEFAULT_LIMITS, nameLimit } from '../kernel/limits.js'
import { messageOf } from '../kernel/wording.js'
import { decodeUtf8, withUnixLines } from '../text/plain.js'
import type { Reporter } from './report.js'

export function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path)
  return way.split(sep)[0] !== '..' && !isAbsolute(way)
}

function decode(bytes: Buffer): string {
  try {
    return decodeUtf8(bytes)
  } catch {
    throw new Error('It is not UTF-8 text. Save it as UTF-8.')
  }
}

export class Library {
  readonly report: Reporter
  readonly #root: string
  readonly #realRoot: string
  readonly #used = new Set<string>()

  constructor(root: string, report: Reporter) {
    this.report = report
    this.#root = root
    this.#realRoot = realpathSync(root)
  }

  /** The files under `folder`, in one order on every system. A link to a folder is listed, and not followed. */
  list(folder: string, except?: string): string[] {
    try {
      const members = readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1))
      return members.flatMap((member) => {
        const path = join(folder, member.name)
        if (member.name.startsWith('.') || member.name === 'node_modules' || resolve(path) === except) return []
        return member.isDirectory() ? this.list(path, except) : path
      })
    } catch (error) {
      this.report({ file: folder, line: 1 }, `Left out. It cannot be read as a folder: ${messageOf(error)}.`)
      return []
    }
  }

  /** The file that a name in another file means. Windows writes other slashes, and macOS other accents. */
  locate(folder: string, name: string): string {
    const written = name.replaceAll('\\', '/')
    const path = isAbsolute(written) ? written : join(folder, written)
    if (!isWithin(this.#root, path)) throw new Error('It is outside the folder that is imported.')
    const spellings = isAbsolute(written) ? [] : ['NFC', 'NFD'].map((form) => join(folder, written.normalize(form)))
    return [path, ...spellings].find((each) => existsSync(each)) ?? path
  }

  /** Throws an error that says why the file cannot be read. */
  read(path: string): string {
    const stats = statSync(path, { throwIfNoEntry: false })
    if (!stats) throw new Error('There is no such file.')
    const real = realpathSync(path)
    if (!isWithin(this.#realRoot, real)) throw new Error('It is a link that leads out of the folder that is imported.')
    if (!stats.isFile()) throw new Error('It is not a file.')
    if (stats.size > DEFAULT_LIMITS.bodyBytes)
      throw new Error(`It is larger than ${nameLimit(DEFAULT_LIMITS, 'bodyBytes')}.`)
    return withUnixLines(decode(readFileSync(real)))
  }

  /** The file is imported, or has been reported. */
  markUsed(path: string): void {
    this.#used.add(resolve(path))
  }

  isUsed(path: string): boolean {
    return this.#used.has(resolve(path))
  }
}
