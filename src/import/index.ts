// Imports the files of claude-prompts and mcp-cli.
import { convertPath } from './convert.js'
import { inReadingOrder, type Note, type Reporter, reportingErrors } from './report.js'
import { type Destination, writeDefinitions, type Written } from './write.js'

export interface ImportReport {
  written: Written[]
  reported: Note[]
}

/** Whatever goes wrong is reported, and not thrown. */
export function importPath(path: string, destination: Destination): ImportReport {
  const notes: Note[] = []
  const report: Reporter = ({ file, line }, message) => void notes.push({ file, line, message })
  const imported = reportingErrors({ file: path, line: 1 }, report, () => convertPath(path, destination.out, report))
  const written = writeDefinitions(imported, destination, report)
  return { written, reported: inReadingOrder(notes) }
}
