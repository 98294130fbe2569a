// What an import has to tell: what it left out, and what it changed.
import { messageOf } from '../kernel/wording.js'

export interface Place {
  file: string
  line: number
}

export interface Note extends Place {
  message: string
}

export type Reporter = (place: Place, message: string) => void

export function describeNote({ file, line, message }: Note): string {
  return `${file}:${line}: ${message}`
}

/** Sorts notes by file and line, and drops the repeats from a template that several prompts inline. */
export function inReadingOrder(notes: Note[]): Note[] {
  const distinct = [...new Map(notes.map((note) => [describeNote(note), note])).values()]
  return distinct.sort((a, b) => (a.file === b.file ? a.line - b.line : a.file < b.file ? -1 : 1))
}

/** Reports what `work` throws, so that one bad file never stops the rest. */
export function reportingErrors<Value>(place: Place, report: Reporter, work: () => Value[]): Value[] {
  try {
    return work()
  } catch (error) {
    const cause = error instanceof RangeError ? 'It is nested too deeply.' : messageOf(error).replace(/\s+/g, ' ')
    report(place, `Left out. ${cause}`)
    return []
  }
}
