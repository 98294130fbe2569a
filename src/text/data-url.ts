// A data URL (RFC 2397) is the one form that a file has in Stepgate. Nothing here needs Node.
import { fromBase64, toBase64 } from '@exodus/bytes/base64.js'
import { essenceOf, isBinaryType } from './media-type.js'

/** Stricter than a browser, so that text such as "data: 1, 2" stays text. */
const HEAD = /^data:([\w.+-]+\/[\w.+-]+)?((?:; ?[\w.+-]+=[ !#-+\--:<-~]*)*)(;base64)?,/i
const LONGEST_HEAD = 1000

export interface DataFile {
  /** With its parameters, such as `text/csv;charset=windows-1252`. */
  mediaType: string
  bytes: Uint8Array
}

/** Keeps the parameters that the bytes cannot be read without, such as a sound's `rate`. */
function normalizeMediaType(mediaType: string): string {
  const essence = essenceOf(mediaType)
  if (!/^[\w.+-]{1,127}\/[\w.+-]{1,127}$/.test(essence)) return 'application/octet-stream'
  const needless = isBinaryType(essence) ? /^charset=/i : /^charset=utf-?8$/i
  const parameters = mediaType
    .slice(0, LONGEST_HEAD / 2)
    .split(';')
    .map((parameter) => parameter.trim().replaceAll('"', ''))
    .filter((parameter) => /^[\w.+-]+=[\w.+=-]+$/.test(parameter) && !needless.test(parameter))
  return [essence, ...parameters].join(';')
}

export function toDataUrl({ mediaType, bytes }: DataFile): string {
  return `data:${normalizeMediaType(mediaType)};base64,${toBase64(bytes)}`
}

function headOf(text: string): { mediaType: string; isBase64: boolean; length: number } | undefined {
  const [head, essence = 'text/plain', parameters = '', base64] = HEAD.exec(text.slice(0, LONGEST_HEAD)) ?? []
  if (head === undefined) return undefined
  return { mediaType: essence.toLowerCase() + parameters, isBase64: base64 !== undefined, length: head.length }
}

/** Undefined for text that is no data URL. It reads only the start. */
export function mediaTypeOfDataUrl(text: string): string | undefined {
  return headOf(text)?.mediaType
}

/** `decodeURIComponent` would refuse bytes that are not UTF-8. */
function percentDecode(text: string): Uint8Array {
  const bytes = new TextEncoder().encode(text)
  let length = 0
  for (let index = 0; index < bytes.length; index++) {
    const digits = bytes[index] === 0x25 ? String.fromCharCode(bytes[index + 1] ?? 0, bytes[index + 2] ?? 0) : ''
    const isEscape = /^[\da-f]{2}$/i.test(digits)
    bytes[length++] = isEscape ? parseInt(digits, 16) : (bytes[index] ?? 0)
    if (isEscape) index += 2
  }
  return bytes.subarray(0, length)
}

/** Undefined for text that is no data URL. Throws a `SyntaxError` for one whose base64 is damaged. */
export function parseDataUrl(text: string): DataFile | undefined {
  const head = headOf(text)
  if (!head) return undefined
  const data = text.slice(head.length)
  const bytes = head.isBase64
    ? fromBase64(data.replace(/\s+/g, '').replace(/%(?:2b|2f|3d)/gi, decodeURIComponent))
    : percentDecode(data)
  return { mediaType: head.mediaType, bytes }
}
