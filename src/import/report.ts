// What an import has to tell: what it left out, and what it changed.
import { messageOf } from '../kernel/wording.js'

export interface Place {
  file: string
  line: number
}

export interface Note extends Place {
  message: string
}

export type Report = (place: Place, message: string) => void

export function describeNote({ file, line, message }: Note): string {
  return `${file}:${line}: ${message}`
}

/** By file and line, each once: a template that several prompts inline is read several times. */
export function inReadingOrder(notes: Note[]): Note[] {
  const distinct = [...new Map(notes.map((note) => [describeNote(note), note])).values()]
  return distinct.sort((a, b) => (a.file === b.file ? a.line - b.line : a.file < b.file ? -1 : 1))
}

/** One bad file never stops the rest, whatever is wrong with it. */
export function attempt<Value>(place: Place, report: Report, work: () => Value[]): Value[] {
  try {
    return work()
  } catch (error) {
    const cause = error instanceof RangeError ? 'It is nested too deeply.' : messageOf(error).replace(/\s+/g, ' ')
    report(place, `Left out. ${cause}`)
    return []
  }
}
