// `stepgate test --against FOLDER`: the definitions as they were before a change.
import { StepgateError } from '../client/index.js'
import { parseReference } from '../definitions/references.js'
import type { Connection } from './connection.js'
import { type DefinitionFile, readPaths } from './definition-files.js'
import { inspect } from './definitions.js'
import { operationsOn } from './kind-operations.js'
import { tell } from './terminal.js'

/** The files with a `shared` id and what they lead to. Any other, such as a renamed one, could only clash with the tested. */
function neededAmong(files: DefinitionFile[], shared: Set<string>): DefinitionFile[] {
  const byId = new Map(files.map((file) => [`${file.kind?.name}/${file.id}`, file]))
  const needed = new Set(files.filter(({ kind, id }) => id === undefined || shared.has(`${kind?.name}/${id}`)))
  // The loop also visits what is added to the set meanwhile.
  for (const { kind, definition } of needed)
    for (const mention of kind && definition !== undefined ? kind.mentions(definition) : []) {
      const file = byId.get(`${mention.kind}/${parseReference(mention.reference).id}`)
      if (file) needed.add(file)
    }
  return [...needed]
}

/**
 * Releases the folder's definitions in the command's own memory, and keeps the tested ones as the newest, so that the
 * run is an ordinary comparison with what is released. The folder's suites are left out: both sides get the same cases.
 */
export async function loadBaseline(folder: string, { client, limits }: Connection): Promise<void> {
  const files = readPaths([folder], limits).filter(({ kind }) => kind?.name !== 'suite')
  const tested: Record<string, unknown[]> = {}
  const shared = new Set<string>()
  for (const { kind, id } of files) {
    if (!kind || id === undefined) continue
    try {
      const { definition } = await operationsOn(client, kind.name, id).newest()
      ;(tested[kind.folder] ??= []).push(definition)
      shared.add(`${kind.name}/${id}`)
    } catch (error) {
      if (!(error instanceof StepgateError) || error.status !== 404) throw error
    }
  }

  const { batch } = await inspect(client, neededAmong(files, shared))
  const { definitions } = (await client.applyDefinitions(batch)).data
  const differing = definitions.filter(({ kind, id, changed }) => changed && shared.has(`${kind}/${id}`))
  for (const { kind, id, revision } of differing) await operationsOn(client, kind, id).put({ revision })
  await client.applyDefinitions(tested)
  if (differing.length === 0) tell(`No definition differs from its namesake in ${folder}.`)
}
