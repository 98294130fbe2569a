// Results go to standard output, and everything else to standard error.
import { stripVTControlCharacters, styleText } from 'node:util'
import type { Output } from '../client/index.js'
import { nameFiles } from '../text/files-in-text.js'

type Stream = NodeJS.WriteStream

/** For standard error. Plain when that is no terminal, or `NO_COLOR` is set. */
export function paint(style: 'dim' | 'bold' | 'red' | 'green' | 'yellow' | 'cyan', text: string): string {
  return styleText(style, text, { stream: process.stderr })
}

/** What a model or a tool wrote must not be able to drive the terminal. */
export function harmless(text: string, stream: Stream = process.stderr): string {
  return stream.isTTY ? stripVTControlCharacters(text).replace(/(?![\n\t])\p{Cc}/gu, '') : text
}

export const asLine = (text: string): string => (text.endsWith('\n') ? text : `${text}\n`)
export const indent = (text: string, margin = '    '): string => text.replace(/^(?=.)/gm, margin)

/** Lines the cells up in columns. */
export function tabulate(rows: string[][]): string {
  const widths: number[] = []
  for (const cells of rows)
    cells.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, cell.length)))
  const lineOf = (cells: string[]): string => cells.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ')
  return rows.map((cells) => lineOf(cells).trimEnd()).join('\n')
}

function printWhole(text: string): void {
  process.stdout.write(asLine(harmless(text, process.stdout)))
}

/** A terminal gets the type and size of each file, and a pipe the file itself. */
export function print(text: string): void {
  printWhole(process.stdout.isTTY ? nameFiles(text) : text)
}

/** On one line, so that several make JSON Lines. */
export function printJson(envelope: object): void {
  printWhole(JSON.stringify(envelope))
}

export function tell(text: string): void {
  process.stderr.write(asLine(harmless(nameFiles(text))))
}

/** An aside for someone who is watching. */
export function note(text: string): void {
  if (process.stderr.isTTY) process.stderr.write(`${paint('dim', harmless(text))}\n`)
}

export function inSeconds(milliseconds: number): string {
  return milliseconds < 1000 ? `${milliseconds} ms` : `${(milliseconds / 1000).toFixed(1)} s`
}

/** Rounded down, so that a score which falls short never reads as its mark. */
export const asScore = (score = 0): string => String(Math.floor(score * 1000 + 1e-9) / 1000)

/** The tokens and the cost, each only if there is any. */
export function describeUsage({ inputTokens, outputTokens, cost }: Output<'chat'>['usage']): string[] {
  const tokens = inputTokens + outputTokens
  return [...(tokens > 0 ? [`${tokens} tokens`] : []), ...(cost > 0 ? [`cost ${cost.toPrecision(2)}`] : [])]
}
