// Whether a value holds a text. Names, strings, numbers and booleans count, and JSON's own signs and escapes do not.
import type { Job } from '../../kernel/job.js'
import type { Ref, Stored } from '../core/stored.js'

const BEYOND_ASCII = /[\u0080-\uffff]/
/** A file's content, or the key between two marks that stands for it in a row. */
// oxlint-disable-next-line no-control-regex
const FILE_CONTENT = /(?<=;base64,)(?:\u0001[\w-]+\u0001|[A-Za-z0-9+/=]+)/g
export const LONGEST_QUICK_JSON = 200_000

/** Folds through lower and upper case, so that "ß" matches "SS", and "ς" matches "σ". "İ" loses its dot. */
export function fold(text: string): string {
  if (!BEYOND_ASCII.test(text)) return text.toUpperCase()
  return text.toLowerCase().toUpperCase().replaceAll('I\u0307', 'I')
}

/** The text to find, with its case folded: as it is, and as JSON writes it. */
export interface Sought {
  plain: string
  escaped: string
}

export function toSought(text: string): Sought {
  return { plain: fold(text), escaped: fold(JSON.stringify(text).slice(1, -1)) }
}

export function valueHolds(value: unknown, sought: Sought): boolean {
  if (typeof value === 'string') return fold(value).includes(sought.plain)
  if (typeof value === 'number' || typeof value === 'boolean') return valueHolds(String(value), sought)
  if (Array.isArray(value)) return value.some((item) => valueHolds(item, sought))
  for (const [name, field] of Object.entries(value ?? {}))
    if (valueHolds(name, sought) || valueHolds(field, sought)) return true
  return false
}

/** Looks through what the reference has in place, and adds the parts that are stored apart to `unread`. */
export function refHolds(ref: Ref, sought: Sought, unread: Stored[]): boolean {
  if (!ref) return false
  if ('value' in ref) return valueHolds(ref.value, sought)
  if ('list' in ref) return ref.list.some((item) => refHolds(item, sought, unread))
  if ('fields' in ref)
    return ref.fields.some(([name, field]) => valueHolds(name, sought) || refHolds(field, sought, unread))
  unread.push(ref)
  return false
}

/** Searches a stored value. It is parsed only if its text matches, to rule out a match in JSON's own syntax. */
export function rowHolds(row: string, sought: Sought): boolean {
  const json = row.includes(';base64,') ? row.replace(FILE_CONTENT, '') : row
  return fold(json).includes(sought.escaped) && valueHolds(JSON.parse(json), sought)
}

export const searchJob: Job<{ row: string; sought: Sought }, boolean> = {
  module: import.meta.url,
  name: 'Searching a value',
  timeLimit: 'checkMs',
  isSmall: ({ row }) => row.length <= LONGEST_QUICK_JSON,
  run: ({ row, sought }) => rowHolds(row, sought),
}
