// A value in a foreign file. It remembers which keys were asked for, so that the others are reported and none is lost.
import { isObject, own, type Path, toPointer, toText } from '../kernel/json.js'
import { describeValue, quote } from '../kernel/wording.js'
import type { Place, Reporter } from './report.js'

export interface Source {
  file: string
  lines: string[]
  lineOf: (pointer: string) => number
  report: Reporter
}

/** A text, and where it starts. */
export interface SourceText extends Place {
  text: string
  /** Its line breaks are escapes within one line of the file. */
  isOneLine?: boolean
}

function isEmpty(value: unknown): boolean {
  return (value ?? '') === '' || (typeof value === 'object' && Object.keys(value ?? {}).length === 0)
}

export class Entry {
  readonly value: unknown
  readonly #source: Source
  readonly #path: Path
  readonly #asked = new Map<string, Entry>()
  #isSettled = false

  constructor(source: Source, value: unknown, path: Path = []) {
    this.value = value ?? undefined
    this.#source = source
    this.#path = path
  }

  get isPresent(): boolean {
    return this.value !== undefined
  }

  get file(): string {
    return this.#source.file
  }

  get place(): Place {
    return { file: this.file, line: this.#source.lineOf(toPointer(this.#path)) }
  }

  /** Its key, quoted; for a member of a list, the list's. */
  get label(): string {
    return quote(this.#path.findLast((key) => typeof key === 'string') ?? '')
  }

  /** Whether the key holds something. Asking does not mark the key as used. */
  has(key: string): boolean {
    return isObject(this.value) && !isEmpty(own(this.value, key))
  }

  at(key: string): Entry {
    return this.#member(key, isObject(this.value) ? own(this.value, key) : undefined)
  }

  /** One value counts as a list of one. */
  list(): Entry[] {
    if (Array.isArray(this.value)) return this.value.map((item: unknown, index) => this.#member(index, item))
    return this.isPresent ? [this] : []
  }

  members(): [string, Entry][] {
    if (isObject(this.value)) return Object.keys(this.value).map((key) => [key, this.at(key)])
    if (!isEmpty(this.value)) this.#refuse('a map')
    return []
  }

  text(): string | undefined {
    const { value } = this
    if (typeof value === 'object') return this.#refuse('text')
    this.#isSettled = true
    return toText(value) || undefined
  }

  texts(): string[] {
    return this.list().flatMap((item) => item.text() ?? [])
  }

  passage(): SourceText | undefined {
    const text = this.text()
    if (text === undefined) return undefined
    const { file, line } = this.place
    const isBlock = /(?:^|\s)[|>][+\d-]*\s*(?:#.*)?$/.test(this.#source.lines[line - 1] ?? '')
    return { text, file, line: isBlock ? line + 1 : line, isOneLine: !isBlock }
  }

  number(least: number, most: number, kind: 'number' | 'whole number' = 'whole number'): number | undefined {
    if (isEmpty(this.value)) return undefined
    const amount = typeof this.value === 'string' ? Number(this.value) : this.value
    const fits = typeof amount === 'number' && amount >= least && amount <= most
    if (!fits || (kind !== 'number' && !Number.isInteger(amount)))
      return this.#refuse(`a ${kind} from ${least} to ${most}`)
    this.#isSettled = true
    return amount
  }

  /** Gives the whole value, and marks all of it as used. */
  take(): unknown {
    this.#isSettled = true
    return this.value
  }

  report(message: string): void {
    this.#source.report(this.place, message)
  }

  leaveOut(subject: string, reason: string): undefined {
    this.#isSettled = true
    this.report(`Left out: ${subject}. ${reason}`)
    return undefined
  }

  /** Reports whatever under it no converter has used. */
  reportUnused(): void {
    if (this.#isSettled || isEmpty(this.value)) return
    if (this.#asked.size === 0 || typeof this.value !== 'object')
      return this.leaveOut(this.label, 'Stepgate has no counterpart for it.')
    for (const member of Array.isArray(this.value) ? this.list() : this.members().map(([, each]) => each))
      member.reportUnused()
  }

  #member(key: string | number, value: unknown): Entry {
    const member = this.#asked.get(String(key)) ?? new Entry(this.#source, value, [...this.#path, key])
    this.#asked.set(String(key), member)
    return member
  }

  #refuse(expected: string): undefined {
    return this.leaveOut(this.label, `It must be ${expected}, not ${describeValue(this.value)}.`)
  }
}
