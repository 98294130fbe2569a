// `stepgate test --against FOLDER`: the definitions as they were before a change.
import { StepgateError } from '../client/index.js'
import type { Connection } from './connection.js'
import { readPaths, withMentioned } from './definition-files.js'
import { inspect } from './definitions.js'
import { operationsOn } from './kind-operations.js'
import { wrongUsage } from './outcome.js'
import { tell } from './terminal.js'

/**
 * Releases the folder's definitions in the command's own memory, and keeps the tested ones as the newest, so that the
 * run is an ordinary comparison with what is released. The folder's suites are left out: both sides get the same cases.
 */
export async function loadBaseline(folder: string, { client, limits }: Connection): Promise<void> {
  const files = readPaths([folder], limits).filter(({ kind }) => kind?.name !== 'suite')
  if (files.length === 0)
    throw wrongUsage(
      `${folder} holds only suites, so there is nothing to compare. Give --against the folder that has what they test.`,
    )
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

  // A file that no shared one leads to, such as a renamed one, could only clash with the tested.
  const needed = withMentioned(
    files.filter(({ kind, id }) => id === undefined || shared.has(`${kind?.name}/${id}`)),
    (kind, { id }) => files.filter((file) => file.kind?.name === kind && file.id === id),
  )
  const { batch } = await inspect(client, needed)
  const { definitions } = (await client.applyDefinitions(batch)).data
  const differing = definitions.filter(({ kind, id, changed }) => changed && shared.has(`${kind}/${id}`))
  for (const { kind, id, revision } of differing) await operationsOn(client, kind, id).put({ revision })
  await client.applyDefinitions(tested)
  if (differing.length === 0) tell(`No definition differs from its namesake in ${folder}.`)
}
