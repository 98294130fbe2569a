// Parsing cannot be stopped, and 8 MiB of `{},` take it a second and 170 MB. So the text's values are counted first.
import { type Limits, tooDeep, tooManyValues } from '../kernel/limits.js'
import { endOfString } from './exact-json.js'

/** Why JSON text has too many values to be parsed. It never refuses what `checkStorable` would let through. */
export function whyTooCrowded(text: string, limits: Limits): string | undefined {
  if (text.length <= limits.jsonValues) return undefined
  let values = 1
  let depth = 0
  let hasJustOpened = false
  for (let index = 0; index < text.length; index++) {
    const mark = text.charAt(index)
    if (mark <= ' ') continue
    const closes = mark === ']' || mark === '}'
    if (mark === ',' || (hasJustOpened && !closes)) values++
    if (values > limits.jsonValues) return depth > limits.jsonDepth ? tooDeep(limits) : tooManyValues(limits)
    hasJustOpened = mark === '[' || mark === '{'
    if (hasJustOpened) depth++
    else if (closes) depth--
    else if (mark === '"') index = endOfString(text, index)
  }
  return undefined
}
