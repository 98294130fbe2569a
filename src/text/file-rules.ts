// Which files a JSON Schema asks for, and why one that a person has chosen cannot be sent.
import { isObject, type JsonObject } from '../kernel/json.js'
import { nameLimit } from '../kernel/limits.js'
import { describeSize } from './files-in-text.js'
import { essenceOf, isBinaryType } from './media-type.js'
import { referredBy } from './subschemas.js'

export const ANY_BYTES = 'application/octet-stream'

export interface FileRule {
  /** Such as `image/png` or `image/*`. Empty when any will do. */
  types: string[]
  /** Of the data URL. */
  maxLength: number
  takesSeveral: boolean
  /** False where a person may as well type the value, as with `contentMediaType: text/html`. */
  isFileOnly: boolean
}

/** The types that a `contentMediaType` allows. Empty when any will do. */
export function typesIn(contentMediaType: unknown): string[] {
  const types = typeof contentMediaType === 'string' ? contentMediaType.split(',').map(essenceOf) : []
  return types.some((type) => type === '*/*' || type === ANY_BYTES) ? [] : types.filter((type) => type.includes('/'))
}

export function isAmong(mediaType: string, types: string[]): boolean {
  const essence = essenceOf(mediaType)
  return types.length === 0 || types.includes(essence) || types.includes(essence.replace(/\/.*/, '/*'))
}

export const wrongFileType = (types: string[], given: string): string =>
  `must be a file of type ${types.join(' or ')}, not ${essenceOf(given)}`

const INHERITED = ['type', 'format', 'contentMediaType', 'contentEncoding', 'maxLength', 'items']

/** The ends of `anyOf`, `oneOf`, `allOf` and `$ref`, each with what the schemas above it say of files. */
function variantsOf(schemas: unknown[], root: JsonObject): JsonObject[] {
  const variants: JsonObject[] = []
  // The loop also visits what is added to the map meanwhile, and a cycle adds nothing.
  const parts = new Map(schemas.filter(isObject).map((schema): [JsonObject, JsonObject] => [schema, {}]))
  for (const [part, above] of parts) {
    const said = Object.fromEntries(INHERITED.map((keyword) => [keyword, part[keyword] ?? above[keyword]]))
    const below = [referredBy(part, root), part.anyOf, part.oneOf, part.allOf].flat().filter(isObject)
    if (below.length === 0) variants.push(said)
    for (const next of below) if (!parts.has(next)) parts.set(next, said)
  }
  return variants
}

const mayBe = ({ type }: JsonObject, name: string): boolean => type === undefined || [type].flat().includes(name)
const isFile = (variant: JsonObject): boolean =>
  mayBe(variant, 'string') && (variant.format === 'data-url' || typeof variant.contentMediaType === 'string')

/** With a `contentEncoding`, a schema asks for bare base64, which a person may have to paste. */
function cannotBeTyped({ format, contentMediaType, contentEncoding }: JsonObject): boolean {
  return format === 'data-url' || (contentEncoding === undefined && typesIn(contentMediaType).every(isBinaryType))
}

/** Nothing unless `schema` is of a file or a list of files. */
export function fileRuleOf(schema: JsonObject, root: JsonObject): FileRule | undefined {
  const variants = variantsOf([schema], root)
  const lists = variants.filter((variant) => variant.items !== undefined && mayBe(variant, 'array'))
  const items = variantsOf(
    lists.map((list) => list.items),
    root,
  )
  const values = [...variants.filter((variant) => isFile(variant) || !lists.includes(variant)), ...items]
  const files = values.filter(isFile)
  if (files.length === 0) return undefined
  const types = files.map(({ contentMediaType }) => typesIn(contentMediaType))
  return {
    types: types.some((each) => each.length === 0) ? [] : [...new Set(types.flat())],
    maxLength: files.reduce((most, { maxLength }) => Math.max(most, Number(maxLength ?? Infinity)), 0),
    takesSeveral: items.some(isFile),
    isFileOnly: values.every((each) => (isFile(each) ? cannotBeTyped(each) : (each.type ?? 'null') === 'null')),
  }
}

export interface ChosenFile {
  name: string
  mediaType: string
  size: number
}

const headLength = ({ mediaType }: ChosenFile): number => `data:${mediaType};base64,`.length
const urlLength = (file: ChosenFile): number => headLength(file) + 4 * Math.ceil(file.size / 3)

function tooLarge(file: ChosenFile, room: number, limit: string): string {
  const most = Math.max(0, 3 * Math.floor((room - headLength(file)) / 4))
  const isClose = describeSize(most) === describeSize(file.size)
  const [has, fits] = [file.size, most].map((size) => (isClose ? `${size} bytes` : describeSize(size)))
  return `${file.name}: Is too large, at ${has}. As base64, at most ${fits} fit within ${limit}.`
}

/** Why the schema refuses one of `files`. */
export function whyNotTaken(files: ChosenFile[], { types, maxLength }: FileRule): string | undefined {
  for (const file of files) {
    const advice = file.mediaType === ANY_BYTES ? ' The type is told by the ending of its name.' : ''
    if (!isAmong(file.mediaType, types))
      return `${file.name}: ${wrongFileType(types, file.mediaType).replace('must', 'Must')}.${advice}`
    if (urlLength(file) > maxLength) return tooLarge(file, maxLength, `the schema's maxLength of ${maxLength}`)
  }
  return undefined
}

/** What a request needs besides its files, if its other values are short. */
const REQUEST_BYTES = 256

/** Why one of `files` cannot go in a request that holds them all. */
export function whyNotSent(files: ChosenFile[], bodyBytes: number): string | undefined {
  let room = bodyBytes - REQUEST_BYTES
  for (const [index, file] of files.entries()) {
    if (file.size === 0) return `${file.name}: Is empty.`
    const limit = nameLimit({ bodyBytes }, 'bodyBytes') + (index > 0 ? ', beside the files before it' : '')
    if (urlLength(file) > room) return tooLarge(file, room, limit)
    room -= urlLength(file)
  }
  return undefined
}
