import { createResponseEnvelopeBuilder } from '../client/index.js'
import { importPath } from '../import/index.js'
import { describeNote } from '../import/report.js'
import { EXIT } from './outcome.js'
import { print, printJson, tell } from './terminal.js'

export interface ImportOptions {
  out: string
  force?: boolean
  json?: boolean
}

/** Gives the exit status. The envelope is a success even with nothing written, since its data says why. */
export async function importFiles(path: string, { out, force, json }: ImportOptions): Promise<number> {
  const envelopes = createResponseEnvelopeBuilder('import')
  const outcome = importPath(path, { out, force })
  for (const note of outcome.reported) tell(describeNote(note))
  if (json) printJson(envelopes.createSuccessEnvelope(outcome))
  else for (const { kind, id, file } of outcome.written) print(`${kind} ${id}: ${file}`)
  if (outcome.written.length > 0) return EXIT.success
  tell(`${path}:1: Nothing was imported.`)
  return EXIT.failure
}
