// Imports the files of claude-prompts and mcp-cli.
import { convertPath } from './convert.js'
import { attempt, inReadingOrder, type Note, type Report } from './report.js'
import { type Destination, writeDefinitions, type Written } from './write.js'

export interface Outcome {
  written: Written[]
  reported: Note[]
}

/** Whatever goes wrong is reported, and not thrown. */
export function importPath(path: string, destination: Destination): Outcome {
  const notes: Note[] = []
  const report: Report = ({ file, line }, message) => void notes.push({ file, line, message })
  const imported = attempt({ file: path, line: 1 }, report, () => convertPath(path, destination.out, report))
  const written = writeDefinitions(imported, destination, report)
  return { written, reported: inReadingOrder(notes) }
}
