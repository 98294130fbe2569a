// Results go to standard output, and everything else to standard error.
import { readFile } from 'node:fs/promises'
import { buffer } from 'node:stream/consumers'
import { stripVTControlCharacters, styleText } from 'node:util'
import { isObject } from '../kernel/json.js'
import { messageOf } from '../kernel/wording.js'
import { cannotBeRead, decodeUtf8 } from '../text/plain.js'
import { CommandError, wrongUsage } from './outcome.js'

type Stream = NodeJS.WriteStream

/** Plain when the stream is no terminal, or `NO_COLOR` is set. */
export function paint(
  style: 'dim' | 'bold' | 'red' | 'green' | 'yellow' | 'cyan',
  text: string,
  stream: Stream = process.stderr,
): string {
  return styleText(style, text, { stream })
}

/** What a model or a tool wrote must not be able to drive the terminal. */
export function harmless(text: string, stream: Stream = process.stderr): string {
  return stream.isTTY ? stripVTControlCharacters(text).replace(/(?![\n\t])\p{Cc}/gu, '') : text
}

export const asLine = (text: string): string => (text.endsWith('\n') ? text : `${text}\n`)
export const indent = (text: string, margin = '    '): string => text.replace(/^(?=.)/gm, margin)

export function print(text: string): void {
  process.stdout.write(asLine(harmless(text, process.stdout)))
}

/** On one line, so that several make JSON Lines. */
export function printJson(envelope: object): void {
  print(JSON.stringify(envelope))
}

export function tell(text: string): void {
  process.stderr.write(asLine(harmless(text)))
}

async function decoded(reading: Promise<Uint8Array>, name: string): Promise<string> {
  try {
    return decodeUtf8(await reading)
  } catch (error) {
    throw new CommandError(cannotBeRead(name, error))
  }
}

export const readTextFile = (path: string): Promise<string> => decoded(readFile(path), path)

/** Nothing at a terminal. */
export async function readPipe(): Promise<string | undefined> {
  return process.stdin.isTTY ? undefined : decoded(buffer(process.stdin), 'The piped input')
}

/** The value of an option that takes a JSON object, or `@` and the name of a file that holds one. */
export async function readObjectOption(option: string, given: string | undefined): Promise<Record<string, unknown>> {
  const text = given?.startsWith('@') ? await readTextFile(given.slice(1)) : (given ?? '{}')
  let value: unknown
  try {
    value = JSON.parse(text)
  } catch (error) {
    throw wrongUsage(`${option} takes a JSON object, or @ and a file's name. ${messageOf(error)}.`)
  }
  if (isObject(value)) return value
  throw wrongUsage(`${option} takes a JSON object, such as {"name": "value"}.`)
}

export const asScore = (score: number | undefined): string => String(Number(score?.toFixed(3)))
