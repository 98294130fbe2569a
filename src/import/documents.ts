// Opens the files of a library: YAML and JSON as entries, and the files that those name as text.
import { dirname } from 'node:path'
import { isScalar, isSeq, type Pair, visit } from 'yaml'
import type { Path } from '../kernel/json.js'
import { DEFAULT_LIMITS } from '../kernel/limits.js'
import { messageOf, quote } from '../kernel/wording.js'
import { findSlipInJsonFile } from '../text/json-slip.js'
import { readYaml, type SettleRepeats } from '../text/yaml.js'
import { Entry, type SourceText } from './entry.js'
import type { Library } from './library.js'
import type { Reporter } from './report.js'

const VERBATIM: Path[] = [['id'], ['name'], ['version'], ['prompts', '*', 'id'], ['prompts', '*', 'version']]
const JOINED_LISTS = ['steps', 'loops']

function settleRepeats(file: string, report: Reporter): SettleRepeats {
  return (document, lineAt) =>
    visit(document, {
      Map(_key, map) {
        const firsts = new Map<string, Pair>()
        map.items = map.items.filter((pair) => {
          if (!isScalar(pair.key) || pair.key.source === undefined || pair.key.source === '<<') return true
          const { source: key, range } = pair.key
          const first = firsts.get(key)
          if (!first) return firsts.set(key, pair)
          const place = { file, line: lineAt(range?.[0] ?? 0) }
          if (JOINED_LISTS.includes(key) && isSeq(first.value) && isSeq(pair.value)) {
            for (const item of pair.value.items) first.value.items.push(item)
            report(place, `${quote(key)} is written twice. The two are imported as one list.`)
          } else {
            Object.assign(first, { key: pair.key, value: pair.value })
            report(place, `${quote(key)} is written twice. The earlier one is left out.`)
          }
          return false
        })
      },
    })
}

/** Undefined, after a report, when the file does not parse. Throws when it cannot be read. */
export function openDocument(library: Library, file: string): Entry | undefined {
  const { report } = library
  const text = library.read(file)
  const { value, slips, lineOf } = readYaml(text, VERBATIM, DEFAULT_LIMITS, settleRepeats(file, report))
  const slip = findSlipInJsonFile(file, text) ?? slips[0]
  if (!slip) return new Entry({ file, lines: text.split('\n'), lineOf, report }, value)
  library.markUsed(file)
  report({ file, line: slip.line }, `Left out: the whole file. ${slip.message}`)
  return undefined
}

/** Opens the file that `naming` names, from the folder of the file that holds it. Reports when it cannot. */
export function follow<Opened>(library: Library, naming: Entry, open: (file: string) => Opened): Opened | undefined {
  const name = naming.text()
  if (name === undefined) return undefined
  try {
    const file = library.locate(dirname(naming.file), name)
    library.markUsed(file)
    return open(file)
  } catch (error) {
    return naming.leaveOut(`the file ${quote(name)}`, messageOf(error))
  }
}

export function readNamed(library: Library, naming: Entry): SourceText | undefined {
  return follow(library, naming, (file) => ({ file, line: 1, text: library.read(file) }))
}

/** Trims a text and corrects its line. Undefined when nothing is left. */
export function trimmed(passage: SourceText | undefined): SourceText | undefined {
  const text = passage?.text.trim()
  if (!passage || !text) return undefined
  const skipped = passage.isOneLine ? 0 : passage.text.slice(0, passage.text.search(/\S/)).split('\n').length - 1
  return { ...passage, text, line: passage.line + skipped }
}
