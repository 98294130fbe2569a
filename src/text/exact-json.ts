// JSON whose whole numbers keep their digits: one that a double would round becomes text.
import { isLongInteger } from '../kernel/json.js'

/** Sixteen digits where a value can start. Most texts have none, and are parsed once. */
const MAY_HOLD_LONG_INTEGER = /(?<![\d."])\d{16}/

/** The index of the quotation mark that closes the string which opens at `start`. */
export function endOfString(text: string, start: number): number {
  let index = start + 1
  while (index < text.length && text[index] !== '"') index += text[index] === '\\' ? 2 : 1
  return index
}

export function quoteLongIntegers(json: string): string {
  if (!MAY_HOLD_LONG_INTEGER.test(json)) return json
  const quoteOrNumber = /"|-?\d[\d.eE+-]*/g
  let quoted = ''
  let copiedTo = 0
  for (let found = quoteOrNumber.exec(json); found; found = quoteOrNumber.exec(json)) {
    const { 0: token, index } = found
    if (token === '"') quoteOrNumber.lastIndex = endOfString(json, index) + 1
    if (!isLongInteger(token)) continue
    quoted += `${json.slice(copiedTo, index)}"${token}"`
    copiedTo = index + token.length
  }
  return quoted + json.slice(copiedTo)
}

/** Throws as `JSON.parse` does. The text is parsed as it came first, so that an error names the right position. */
export function parseExact(json: string): unknown {
  const value: unknown = JSON.parse(json)
  const quoted = quoteLongIntegers(json)
  return quoted.length === json.length ? value : JSON.parse(quoted)
}
