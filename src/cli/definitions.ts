// `validate` and `apply`, and the files that `run` and `check` are given.
import { resolve } from 'node:path'
import { type Client, createResponseEnvelopeBuilder, type Input, type Problem, StepgateError } from '../client/index.js'
import type { Configuration } from '../configuration/schema.js'
import type { FindDefinition } from '../definitions/documents.js'
import { idPointerOf } from '../definitions/kind.js'
import { keyOf, type KindName } from '../definitions/references.js'
import { kindNamed, KINDS } from '../definitions/registry.js'
import { plural, quote } from '../kernel/wording.js'
import type { CommonOptions, Connect, Connection } from './connection.js'
import { besideSlips, type DefinitionFile, readNamed, readPaths, withNeighbours } from './definition-files.js'
import { CommandError, EXIT } from './outcome.js'
import { print, printJson, tell } from './terminal.js'

type Batch = Input<'applyDefinitions'>

const lineOf = (complaint: string): number => Number(/:(\d+):/.exec(complaint)?.[1] ?? 0)

function markTwins(files: DefinitionFile[]): void {
  const firsts = new Map<string, DefinitionFile>()
  for (const file of files) {
    if (!file.kind || file.id === undefined) continue
    const key = keyOf({ kind: file.kind.name, reference: file.id })
    const first = firsts.get(key)
    if (first) {
      const path = idPointerOf(file.kind)
      file.complaints.push(file.locate({ path, message: `The id ${quote(file.id)} is also in ${first.path}.` }))
      file.definition = undefined
    } else firsts.set(key, file)
  }
}

/** Only the workflow or the prompt that a suite tests is ever asked for. */
async function findStored(client: Client, kind: KindName, id: string, revision?: number): Promise<unknown> {
  try {
    const reading =
      kind === 'prompt'
        ? client.getPrompt({ promptId: id, revision })
        : client.getWorkflow({ workflowId: id, revision })
    return (await reading).data.definition
  } catch (error) {
    if (error instanceof StepgateError && error.status === 404) return undefined
    throw error
  }
}

/** Completes the files that depend on other definitions, and gives their warnings. */
async function finishAll(client: Client, files: DefinitionFile[]): Promise<string[]> {
  const whole = files.filter(({ definition }) => definition !== undefined)
  const given = new Map(
    whole.map(({ kind, id = '', definition }) => [kind && keyOf({ kind: kind.name, reference: id }), definition]),
  )
  const find: FindDefinition = async (kind, id, revision) => {
    const inFile = given.get(keyOf({ kind, reference: id }))
    return (revision === undefined ? inFile : undefined) ?? (await findStored(client, kind, id, revision)) ?? inFile
  }
  const warnings: string[] = []
  for (const file of whole) {
    const remarks = await file.finish?.(find)
    if (!remarks) continue
    warnings.push(...remarks.warnings)
    file.complaints.push(...remarks.complaints)
    if (remarks.complaints.length > 0) file.definition = undefined
  }
  return warnings
}

interface Inspection {
  batch: Batch
  /** Each as `file:line: message`. */
  warnings: string[]
}

/** Throws every problem of every file at once. */
export async function inspect(client: Client, files: DefinitionFile[]): Promise<Inspection> {
  markTwins(files)
  const ownWarnings = await finishAll(client, files)
  const sent = new Map(
    KINDS.map((kind) => [kind.folder, files.filter((file) => file.kind === kind && file.definition !== undefined)]),
  )
  const batch: Batch = Object.fromEntries(
    [...sent].map(([folder, some]) => [folder, some.map(({ definition }) => definition)]),
  )
  const { data } = await client.validateDefinitions(batch)
  function place({ path, message }: Problem): [DefinitionFile, Problem] {
    const [, folder = '', index, ...rest] = path.split('/')
    return [sent.get(folder)?.[Number(index)] as DefinitionFile, { path: ['', ...rest].join('/'), message }]
  }
  const found = new Map(files.map((file) => [file, [] as string[]]))
  for (const [file, problem] of data.problems.map(place)) found.get(file)?.push(file.locate(problem))
  const complaints = [...found].flatMap(([{ complaints: own }, more]) =>
    [...own, ...besideSlips(more, own)].sort((a, b) => lineOf(a) - lineOf(b)),
  )
  if (complaints.length > 0) throw new CommandError(complaints.join('\n'))
  const warnings = data.warnings
    .map(place)
    .map(([file, problem]) => file.locate({ ...problem, message: `Warning: ${problem.message}` }))
  return { batch, warnings: [...ownWarnings, ...warnings] }
}

/** The workflow or gate in a file, first in its list, with what it needs of its neighbours. */
export async function readBatch(
  name: 'workflow' | 'gate',
  path: string,
  { client, limits }: Connection,
): Promise<Batch> {
  return (await inspect(client, withNeighbours([readNamed(kindNamed(name), path, limits)], limits))).batch
}

export function forValidating(paths: string[], configuration: Configuration): Configuration {
  const { definitions, limits } = configuration
  const named = new Set(paths.map((path) => resolve(path)))
  return {
    ...configuration,
    // A slip in a configured folder would stop the start, before the rest of its problems were found.
    definitions: definitions.filter((folder) => !named.has(resolve(folder))),
    // A folder may be larger than a request, and no stranger reaches a command's own service.
    limits: { ...limits, bodyBytes: Math.max(limits.bodyBytes, 2 ** 28) },
  }
}

export function validate(paths: string[], { json }: CommonOptions, connect: Connect): Promise<number> {
  return connect(
    'scratch',
    async ({ client, limits }) => {
      const files = readPaths(paths, limits)
      const { warnings } = await inspect(client, files)
      for (const warning of warnings) tell(warning)
      const data = { valid: true, files: files.map(({ path }) => path) }
      if (json)
        printJson(createResponseEnvelopeBuilder('validate_definitions').createSuccessEnvelope(data, { warnings }))
      else print(`${plural(files.length, 'definition')} checked: no problems, ${plural(warnings.length, 'warning')}.`)
      return EXIT.success
    },
    (configuration) => forValidating(paths, configuration),
  )
}

export function apply(paths: string[], { json }: CommonOptions, connect: Connect): Promise<number> {
  return connect('command', async ({ client, limits }) => {
    const { batch, warnings } = await inspect(client, readPaths(paths, limits))
    const envelope = await client.applyDefinitions(batch)
    for (const warning of warnings) tell(warning)
    if (json) printJson(envelope)
    else
      for (const { kind, id, revision, changed } of envelope.data.definitions)
        print(`${kind} ${id}: ${changed ? 'stored as' : 'unchanged at'} revision ${revision}`)
    return EXIT.success
  })
}
