// Tells the format of each file by its content, and hands it to that format's converter.
import { statSync } from 'node:fs'
import { dirname, resolve } from 'node:path'
import { DOCUMENT_NAME } from '../definitions/documents.js'
import { RESERVED_IDS } from '../definitions/kind.js'
import { convertClaudePrompts } from './claude-prompts/convert.js'
import { isPrompt, readPrompts } from './claude-prompts/current.js'
import { isGate } from './claude-prompts/gate.js'
import { isPromptList, readLists } from './claude-prompts/listed.js'
import { openDocument } from './documents.js'
import type { Entry } from './entry.js'
import type { ImportContext, Imported } from './imported.js'
import { Library } from './library.js'
import { convertMcpCli, isMcpCli } from './mcp-cli/convert.js'
import { claims } from './names.js'
import { type Reporter, reportingErrors } from './report.js'

const FORMATS = { list: isPromptList, mcpCli: isMcpCli, gate: isGate, prompt: isPrompt }
type Format = keyof typeof FORMATS

function sortByFormat(files: string[], library: Library): Record<Format, Entry[]> {
  const sorted: Record<Format, Entry[]> = { list: [], mcpCli: [], gate: [], prompt: [] }
  for (const file of files) {
    const opened = reportingErrors({ file, line: 1 }, library.report, () => [openDocument(library, file)])
    const [document] = opened
    const format = document && (Object.keys(FORMATS) as Format[]).find((each) => FORMATS[each](document))
    if (format) sorted[format].push(document)
    // A list under a configuration counts as used only if that configuration imports it, which `readLists` decides.
    if (opened.length === 0 || (format && format !== 'list')) library.markUsed(file)
  }
  return sorted
}

/** `out` is not read, so that an import into a subfolder of its source can be repeated. */
export function convertPath(path: string, out: string, report: Reporter): Imported[] {
  const stats = statSync(path, { throwIfNoEntry: false })
  if (!stats) throw new Error('There is no such file or folder.')
  const isFolder = stats.isDirectory()
  const library = new Library(isFolder ? path : dirname(path), report)
  const importing: ImportContext = {
    library,
    ids: { workflow: claims(RESERVED_IDS), prompt: claims(RESERVED_IDS), gate: claims(RESERVED_IDS) },
  }

  const files = isFolder ? library.list(path, resolve(out)) : [path]
  const sorted = sortByFormat(isFolder ? files.filter((file) => DOCUMENT_NAME.test(file)) : files, library)
  const { prompts: listed, lists } = readLists(sorted.list, library)
  const imported = [
    ...convertClaudePrompts([...listed, ...readPrompts(sorted.prompt, library)], sorted.gate, importing),
    ...convertMcpCli(sorted.mcpCli, importing),
  ]

  for (const document of [...lists, ...sorted.prompt, ...sorted.gate, ...sorted.mcpCli]) document.reportUnused()
  // When a single file is imported, unused Markdown beside its lists is reported too: a list may have forgotten it.
  const homes = isFolder
    ? []
    : [...new Set(lists.filter((list) => list.has('prompts')).map(({ file }) => dirname(file)))]
  const besideLists = homes.flatMap((home) => library.list(home, resolve(out))).filter((file) => /\.md$/i.test(file))
  for (const file of [...files, ...besideLists].filter((each) => !library.isUsed(each)))
    report(
      { file, line: 1 },
      'Left out: the whole file. It is no prompt, gate or workflow to import, and none of those names it.',
    )
  return imported
}
