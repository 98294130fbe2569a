// Where in a template a mistake is. Its message ends with that, as in "(line 3, column 7)".
import { lowerBound } from './binary-search.js'
const AT_THE_END = / \(line (\d+), column (\d+)\)\.?$/

/**
 * Gives the words for any offset in `source`. They start with a space. The start of a source of one line
 * needs none, but the rest of it does, since YAML may have folded several lines into it.
 */
export function positionsIn(source: string): (offset: number) => string {
  const starts = [0, ...Array.from(source.matchAll(/\n/g), ({ index }) => index + 1)]
  return (offset) => {
    if (starts.length === 1 && offset <= '{{ '.length) return ''
    const line = lowerBound(starts, offset + 1) - 1
    return ` (line ${line + 1}, column ${offset - (starts[line] ?? 0) + 1})`
  }
}

/** The part of `source` before the position that `message` ends with. */
export function textBefore(source: string, message: string): string | undefined {
  const [, line, column] = AT_THE_END.exec(message) ?? []
  if (line === undefined) return undefined
  const lines = source.split('\n', Number(line))
  return [...lines.slice(0, -1), lines.at(-1)?.slice(0, Number(column) - 1)].join('\n')
}

export const withoutPosition = (message: string): string =>
  AT_THE_END.test(message) ? message.replace(AT_THE_END, '').replace(/(?<![.?])$/, '.') : message
