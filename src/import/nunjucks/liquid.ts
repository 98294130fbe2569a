// Pieces of Liquid, as they are written.
import { hasMarkup } from '../../text/liquid/compile.js'

export interface Value {
  start: string
  filters: string[]
  /** `text` may hold JSON, and is parsed where it is used as a list or an object. An `input` may also be empty. */
  kind: 'data' | 'text' | 'input' | 'number' | 'boolean'
}

/** Nunjucks prints nothing for a key that is missing, where our Liquid would fail. */
export const OR_NOTHING = 'default: "", allow_false: true'

/** Liquid reads these as constants or operators, whatever variables there are. */
export const LIQUID_WORDS = ['empty', 'blank', 'nil', 'null', 'true', 'false', 'contains', 'and', 'or', 'not']

export function plain(start: string, kind: Value['kind'] = 'data'): Value {
  return { start, filters: [], kind }
}

export function piped({ start, filters }: Value, added: string[], kind: Value['kind'] = 'data'): Value {
  return { start, filters: [...filters, ...added], kind }
}

export function spell({ start, filters }: Value): string {
  return [start, ...filters].join(' | ')
}

/** As one side of an operator, or as a filter's option. */
export function operand(value: Value): string {
  return value.filters.length > 0 || (value.kind === 'boolean' && value.start.includes(' '))
    ? `(${spell(value)})`
    : value.start
}

export function output(value: Value): string {
  return `{{ ${spell(value)} }}`
}

export function parsed(value: Value): Value {
  if (value.kind === 'input') return piped(value, ['default: "null"', 'parse_json'])
  return value.kind === 'text' ? piped(value, ['parse_json']) : value
}

export function constant(value: string | number | boolean | null): string {
  // Liquid ends a tag at the first `%}`, even between quotation marks.
  return JSON.stringify(value).replaceAll('%}', String.raw`%\u007d`)
}

export function keyed(start: string, key: string | number): string {
  const isWord = typeof key === 'string' && /^[A-Za-z_](?:[\w-]*\w)?$/.test(key)
  if (start === '') return isWord && !LIQUID_WORDS.includes(key) ? key : `[${constant(key)}]`
  return isWord ? `${start}.${key}` : `${start}[${constant(key)}]`
}

export function answerOf(stepId: string): Value {
  return plain(`${keyed('steps', stepId)}.result`, 'text')
}

export function inputNamed(name: string): Value {
  return plain(keyed('inputs', name), 'input')
}

/** A template that renders as exactly this text, whatever follows it. */
export function asText(text: string): string {
  if (!hasMarkup(text) && !text.endsWith('{')) return text
  return text
    .split(/(?<=\{%-?\s{0,99}end)(?=raw)/)
    .map((piece) => `{% raw %}${piece}{% endraw %}`)
    .join('')
}
