// `stepgate test`: which suites are meant, and in which variants.
import { mkdir, writeFile } from 'node:fs/promises'
import { dirname } from 'node:path'
import type { Client } from '../client/index.js'
import { isFolder } from '../definitions/documents.js'
import { kindNamed } from '../definitions/registry.js'
import { messageOf, quote } from '../kernel/wording.js'
import type { CommonOptions, Connect, Connection } from './connection.js'
import { readPaths, withNeighbours } from './definition-files.js'
import { forValidating, inspect } from './definitions.js'
import { toJunit } from './junit.js'
import { CommandError, EXIT, wrongUsage } from './outcome.js'
import { namesFile } from './targets.js'
import { print, printJson, tell } from './terminal.js'
import { loadBaseline } from './test-baseline.js'
import { describeOutcomes } from './test-report.js'
import { hasPassed, type SuiteOutcome, type RunRequest, runSuites } from './test-run.js'

export interface TestOptions extends CommonOptions {
  model?: string[]
  /** `released`, or a folder. */
  against?: string
  repeat?: string
  junit?: string
}

const SUITES = kindNamed('suite')

function requestOf({ model: models = [], against, repeat = '1' }: TestOptions): RunRequest {
  if (!/^[1-9]\d*$/.test(repeat)) throw wrongUsage(`--repeat takes a whole number from 1, not ${quote(repeat)}.`)
  const twice = models.find((model, index) => models.indexOf(model) < index)
  if (twice !== undefined) throw wrongUsage(`--model gives ${quote(twice)} twice.`)
  const candidates = models.length > 0 ? models.map((model) => ({ name: model, model })) : [{ name: 'latest' }]
  const baseline = against
    ? [{ name: against === 'released' ? against : 'before', revisions: 'released' as const }]
    : []
  const variants = [...baseline, ...candidates.map((each) => ({ ...each, revisions: 'latest' as const }))]
  return { variants, repeat: Number(repeat) }
}

/** Stores the files in the command's own memory, and gives the ids of the suites among them. */
async function loadFiles(paths: string[], { client, limits }: Connection): Promise<string[]> {
  const files = withNeighbours(readPaths(paths, limits), limits)
  const { batch, warnings } = await inspect(client, files)
  const suites = files.filter(({ kind }) => kind === SUITES)
  if (suites.length === 0) throw new CommandError(`There is no suite in ${paths.join(', ')}.`)
  // A workflow's warnings are mostly of what is not configured, which its mocks stand in for.
  const places = suites.flatMap(({ path, companions = [] }) => [path, ...companions])
  for (const warning of warnings) if (places.some((path) => warning.startsWith(`${path}:`))) tell(warning)
  await client.applyDefinitions(batch)
  return (batch.suites ?? []).map(({ id }) => id)
}

async function listStored(client: Client): Promise<string[]> {
  const ids: string[] = []
  for await (const { id } of client.listSuites({ per_page: 200 })) ids.push(id)
  if (ids.length === 0) throw new CommandError('No suite is stored. Name the file or the folder of one.')
  return ids
}

async function writeJunit(path: string, outcomes: SuiteOutcome[]): Promise<void> {
  try {
    await mkdir(dirname(path), { recursive: true })
    await writeFile(path, toJunit(outcomes))
  } catch (error) {
    throw new CommandError(`${path}: Cannot be written. ${messageOf(error)}`)
  }
}

function printEnvelope({ suiteId, envelope, error }: SuiteOutcome): void {
  if (envelope) printJson(envelope)
  if (error) tell(`${suiteId}: ${error}`)
}

async function runAndReport(
  suiteIds: string[],
  request: RunRequest,
  options: TestOptions,
  connection: Connection,
): Promise<number> {
  const outcomes = await runSuites(suiteIds, request, connection)
  if (options.json) outcomes.forEach(printEnvelope)
  else print(describeOutcomes(outcomes))
  if (options.junit !== undefined) await writeJunit(options.junit, outcomes)
  return outcomes.every(hasPassed) ? EXIT.success : EXIT.failure
}

export function test(given: string[], options: TestOptions, connect: Connect): Promise<number> {
  const request = requestOf(options)
  const { against } = options
  const baseline = against === 'released' ? undefined : against
  if (baseline !== undefined && !isFolder(baseline))
    throw wrongUsage(`--against takes "released" or a folder of definitions, and ${quote(baseline)} is neither.`)
  const meansFolder = given.length === 0 && against !== 'released' && isFolder(SUITES.folder)
  const targets = meansFolder ? [SUITES.folder] : [...new Set(given)]
  const paths = targets.filter((target) => namesFile(target) || isFolder(target))
  if (paths.length === 0 && baseline !== undefined)
    throw wrongUsage('A folder is compared with files. Give the suite by its path, or use --against released.')
  if (paths.length === 0)
    return connect('command', async (connection) =>
      runAndReport(targets.length > 0 ? targets : await listStored(connection.client), request, options, connection),
    )

  const id = targets.find((target) => !paths.includes(target))
  if (id !== undefined)
    throw wrongUsage(`${quote(id)} is no file or folder. Give either paths or ids of stored suites.`)
  if (against === 'released')
    throw wrongUsage(
      'Only a service has releases. Store the files with `stepgate apply`, and give the suite by its id. Or compare with a folder: --against FOLDER.',
    )
  if (options.url) tell('Files are tested in this process, not in the service that --url or STEPGATE_URL names.')
  return connect(
    'trial',
    async (connection) => {
      const suiteIds = await loadFiles(paths, connection)
      if (baseline !== undefined) await loadBaseline(baseline, connection)
      return runAndReport(suiteIds, request, options, connection)
    },
    (configuration) => forValidating(paths, configuration),
  )
}
