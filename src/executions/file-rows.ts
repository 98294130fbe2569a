// Stores a file once, however many of an execution's values hold it: the inputs, a prompt's messages, a judge's.
// The file's base64 gets a row of its own, and in a value's row its key stands between two marks.
import { digest } from '../kernel/ids.js'

/** JSON text never holds this character unescaped. */
const MARK = '\u0001'
const BASE64 = /(?<=;base64,)[A-Za-z0-9+/=]+/g
/** A shorter file is not worth a row. */
const SHORTEST = 1024

/** The rows that stand for a value's JSON, each as its key and its body. */
export function toRows(key: string, body: string): [string, string][] {
  if (body.length < SHORTEST || !body.includes(';base64,')) return [[key, body]]
  const files = new Map<string, string>()
  const marked = body.replace(BASE64, (data) => {
    if (data.length < SHORTEST) return data
    const fileKey = `file-${digest(data)}`
    files.set(fileKey, data)
    return MARK + fileKey + MARK
  })
  return [[key, marked], ...files]
}

export function fileKeysIn(row: string): string[] {
  return row.split(MARK).filter((_part, index) => index % 2 === 1)
}

export function withFiles(row: string, files: ReadonlyMap<string, string>): string {
  return row
    .split(MARK)
    .map((part, index) => (index % 2 === 1 ? files.get(part) : part))
    .join('')
}

/** How much of a data URL is kept in a row of its own. */
export function sharedBytesOf(dataUrl: string): number {
  const { length } = dataUrl.match(BASE64)?.[0] ?? ''
  return length < SHORTEST ? 0 : length
}
