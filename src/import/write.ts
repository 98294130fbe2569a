// Puts definitions into a folder that the service can read, and harms nothing that is already there.
import { lstatSync, mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { documentsUnder, readDocument } from '../definitions/documents.js'
import { isObject } from '../kernel/json.js'
import { DEFAULT_LIMITS } from '../kernel/limits.js'
import { quote } from '../kernel/wording.js'
import { toCheckedYaml } from './check.js'
import type { Imported, ImportedKind } from './imported.js'
import { claims } from './names.js'
import { type Reporter, reportingErrors } from './report.js'

export interface Written {
  kind: ImportedKind
  id: string
  file: string
  /** The file that it was made from. */
  source: string
}

export interface Destination {
  out: string
  /** Replace the files that are in the way. */
  force?: boolean
}

const KINDS: ImportedKind[] = ['workflow', 'prompt', 'gate']

/** The file that holds each id. The service refuses a folder in which two files hold one. */
function holdersIn(folder: string): Map<string, string> {
  return new Map(
    documentsUnder(folder, []).flatMap((file) => {
      const { value } = readDocument(file, [['id']], DEFAULT_LIMITS)
      return isObject(value) && typeof value.id === 'string' ? [[value.id, file] as const] : []
    }),
  )
}

function writeKind(all: Imported[], folder: string, force: boolean, report: Reporter): Written[] {
  const holders = holdersIn(folder)
  const claimName = claims()
  return all.flatMap((imported) =>
    reportingErrors(imported.from, report, () => {
      const { kind, from } = imported
      const { id } = imported.definition
      const text = toCheckedYaml(imported)
      // Ids that differ only in case would be one file on macOS and Windows.
      const name = claimName(id.toLowerCase())
      const file = join(folder, `${name === id.toLowerCase() ? id : name}.yaml`)
      const twin = holders.get(id) ?? file
      if (twin !== file) {
        report(
          { file: twin, line: 1 },
          `In the way: it holds the ${kind} ${quote(id)} too, so that was not written. Remove it to import that.`,
        )
        return []
      }
      if (!force && lstatSync(file, { throwIfNoEntry: false })) {
        report(
          { file, line: 1 },
          `In the way: the ${kind} ${quote(id)} was not written. Use --force to replace this file.`,
        )
        return []
      }
      mkdirSync(dirname(file), { recursive: true })
      // The file is removed first, so that a link in its place is not written through.
      if (force) rmSync(file, { force: true })
      writeFileSync(file, text, { flag: 'wx' })
      return [{ kind, id, file, source: from.file }]
    }),
  )
}

export function writeDefinitions(all: Imported[], { out, force = false }: Destination, report: Reporter): Written[] {
  return KINDS.flatMap((kind) => {
    const [own, folder] = [all.filter((each) => each.kind === kind), join(out, `${kind}s`)]
    return own.length > 0
      ? reportingErrors({ file: folder, line: 1 }, report, () => writeKind(own, folder, force, report))
      : []
  })
}
