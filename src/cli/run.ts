import {
  type Client,
  type Execution,
  type Input,
  StepgateError,
  type SuccessEnvelope,
  type Workflow,
} from '../client/index.js'
import { parseReference } from '../definitions/references.js'
import type { JsonObject } from '../kernel/json.js'
import { quote } from '../kernel/wording.js'
import { parseJson } from '../text/plain.js'
import { fieldsOf } from '../text/schema-fields.js'
import { attend } from './attendance.js'
import type { CommonOptions, Connect, Connection } from './connection.js'
import { readFilePairs, readFiles, valuesOfFiles } from './files.js'
import {
  readLabels,
  readObjectOption,
  readPairs,
  readPipe,
  warningsOfMisspeltInputs,
  warningsOfTypedPaths,
  typeInputs,
} from './inputs.js'
import { interruptionSignal } from './interruption.js'
import { CommandError, Interrupted, wrongUsage } from './outcome.js'
import { Progress } from './progress.js'
import { report, resumeLine, tellOfCached } from './run-report.js'
import { namesFile, throwWithChoices } from './targets.js'
import { note, tell } from './terminal.js'

export interface RunOptions extends CommonOptions {
  input?: string[]
  file?: string[]
  inputData?: string
  label?: string[]
  model?: string
  yes?: boolean
  /** False with `--no-cache`. */
  cache?: boolean
  resume?: string
  fromStep?: string
  results?: string
  signal?: string
  idempotencyKey?: string
}

const isShown = process.stderr.isTTY
const canAsk = isShown && process.stdin.isTTY

/** Gives the reference to execute. A file is stored first, with what it needs of its neighbours. */
async function findWorkflow(
  target: string,
  connection: Connection,
): Promise<{ workflowId: string; definition: Workflow }> {
  const { client } = connection
  if (!namesFile(target)) {
    const { id, revision } = parseReference(target)
    const { data } = await client
      .getWorkflow({ workflowId: id, revision })
      .catch((error: unknown) => throwWithChoices(error, target, () => client.listWorkflows({ per_page: 200 })))
    const isBehind = id === target && data.released !== undefined && data.released !== data.revision
    const live = isBehind ? (await client.getWorkflow({ workflowId: id, revision: data.released })).data : data
    return { workflowId: target, definition: live.definition }
  }
  const batch = await (await import('./definitions.js')).readBatch('workflow', target, connection)
  const definition = batch.workflows?.[0] as Workflow
  const { definitions } = (await client.applyDefinitions(batch)).data
  for (const { kind, id, revision, changed } of definitions)
    if (changed) note(`Stored the ${kind} ${id} as revision ${revision}.`)
  const stored = definitions.find(({ kind, id }) => kind === 'workflow' && id === definition.id)
  return { workflowId: `${definition.id}@${stored?.revision}`, definition }
}

/** The required files that were not given. With nobody to ask, the service refuses, and this names the option. */
async function missingFiles(
  given: JsonObject,
  schema: JsonObject | undefined,
  connection: Connection,
): Promise<JsonObject> {
  const entries: [string, unknown][] = []
  for (const field of fieldsOf(schema)) {
    const { name, file, isRequired } = field
    if (!file?.isFileOnly || !isRequired || field.default !== undefined || Object.hasOwn(given, name)) continue
    if (!canAsk) {
      tell(`The input ${quote(name)} is a file. Give it with --file ${name}=PATH.`)
      continue
    }
    const { askForFiles } = await import('./file-questions.js')
    const value = await askForFiles({ connection, output: process.stderr }, field).catch((error: unknown) => {
      throw error instanceof Interrupted ? new CommandError('Nothing was started.') : error
    })
    entries.push([name, value])
  }
  return Object.fromEntries(entries)
}

type Changes = Pick<Input<'forkExecution'>, 'fromStep' | 'results'>

async function fork(input: Input<'forkExecution'>, client: Client): Promise<string> {
  const { data, meta } = await client.minimal.forkExecution(input)
  for (const warning of meta.warnings ?? []) tell(warning)
  return data.executionId
}

/** Reads `name`, or `name=JSON`. */
function readSignal(option: string): { name: string; body: unknown } {
  const [, name = '', typed = '{}'] = /^([^=]*)(?:=(.*))?$/s.exec(option) ?? []
  const body = parseJson(typed)
  if (!name || !body) throw wrongUsage(`--signal takes a name, or a name and JSON, such as 'paid={"amount": 90}'.`)
  return { name, body: body.value }
}

/** An execution that failed or was cancelled goes on as a fork, which keeps the steps that it completed. */
async function resume(executionId: string, changes: Changes, client: Client): Promise<string> {
  if (changes.fromStep !== undefined || changes.results) return fork({ executionId, ...changes }, client)
  const { status } = (await client.minimal.getExecution({ executionId })).data
  if (status === 'failed' || status === 'cancelled') return fork({ executionId }, client)
  if (status === 'paused') await client.minimal.resumeExecution({ executionId })
  return executionId
}

/** A fork with the workflow as it is now, which keeps the completed steps that its changes leave alone. */
async function resumeWith(
  target: string,
  executionId: string,
  changes: Changes,
  connection: Connection,
): Promise<string> {
  const { client } = connection
  if (!namesFile(target) && parseReference(target).id !== target)
    throw wrongUsage('--resume takes the live revision of a workflow. Leave the revision out.')
  const { workflowId, status, endTime } = (await client.minimal.getExecution({ executionId })).data
  if (!endTime)
    throw new CommandError(`${executionId} is ${status}, and keeps its revision until it ends. Leave the workflow out.`)
  const { definition } = await findWorkflow(target, connection)
  if (definition.id !== workflowId)
    throw new CommandError(`${executionId} is an execution of ${quote(workflowId)}, not of ${quote(definition.id)}.`)
  const released = namesFile(target) && (await client.getWorkflow({ workflowId })).data.released
  if (released)
    tell(`${quote(workflowId)} has a release, so this goes on with revision ${released}, whatever the file says.`)
  return fork({ executionId, useLatest: true, ...changes }, client)
}

/** Cancels the execution, and waits for its undos and `finally` steps. One that ended meanwhile is given as it is. */
async function cancel(executionId: string, client: Client): Promise<SuccessEnvelope<Execution>> {
  let envelope = await client.cancelExecution({ executionId }).catch((error: unknown) => {
    if (error instanceof StepgateError && error.status === 409) return client.getExecution({ executionId })
    throw error
  })
  if (!envelope.data.endTime) tell(`${executionId} is cancelled, and cleans up first. Press Ctrl-C again not to wait.`)
  while (!envelope.data.endTime) envelope = await client.getExecution({ executionId, wait: 30_000 })
  return envelope
}

/** Ctrl-C cancels the execution, so that it spends nothing more. */
async function follow(start: () => Promise<string>, options: RunOptions, connection: Connection): Promise<number> {
  const { client } = connection
  const signal = interruptionSignal('The execution may not have been cancelled, or may have undos left.')
  const executionId = await start()
  connection.attend(executionId)
  const progress = isShown ? new Progress(client, executionId) : undefined
  const attendance = { connection, signal, progress, canAsk, confirmsAll: options.yes ?? false }
  try {
    const envelope = await attend(executionId, attendance).finally(() => progress?.stop())
    if (!progress && !options.json) await tellOfCached(client, envelope.data)
    return await report(envelope, connection, options)
  } catch (error) {
    if (error instanceof Interrupted) return report(await cancel(executionId, client), connection, options)
    tell(`Lost sight of ${executionId}, which may still be running. To go on: ${resumeLine(executionId, options)}`)
    throw error
  }
}

export async function run(target: string | undefined, options: RunOptions, connect: Connect): Promise<number> {
  const { resume: resumed, model, signal, idempotencyKey, fromStep } = options
  if ((fromStep ?? options.results) !== undefined && (resumed === undefined || signal !== undefined))
    throw wrongUsage('--from-step and --results fork the execution that --resume names. Give that, and no --signal.')
  if (signal !== undefined) {
    if (resumed === undefined || target !== undefined)
      throw wrongUsage('--signal goes to the execution that --resume names. Give that, and no workflow.')
    const input = { executionId: resumed, ...readSignal(signal) }
    return connect('command', (connection) => {
      const start = async (): Promise<string> =>
        (await connection.client.minimal.sendSignal(input, { idempotencyKey })).data.executionId
      return follow(start, options, connection)
    })
  }
  if (idempotencyKey !== undefined) throw wrongUsage('--idempotency-key goes with --signal.')
  const results = options.results === undefined ? undefined : await readObjectOption('--results', options.results)
  const changes = { fromStep, results }
  if (resumed !== undefined)
    return connect('command', (connection) => {
      const start = (): Promise<string> =>
        target === undefined
          ? resume(resumed, changes, connection.client)
          : resumeWith(target, resumed, changes, connection)
      return follow(start, options, connection)
    })
  if (target === undefined) throw wrongUsage('Name a workflow by its id or its file, or with --resume an execution.')

  const data = await readObjectOption('--input-data', options.inputData)
  const typed = readPairs(options.input ?? [])
  const labels = options.label && readLabels(options.label)
  const paths = readFilePairs(options.file)
  const twice = [...paths.keys()].find((name) => typed.has(name))
  if (twice !== undefined) throw wrongUsage(`--input and --file both give ${quote(twice)}.`)
  const names = [...Object.keys(data), ...typed.keys(), ...paths.keys()]
  // With `content` given the pipe is not ours, as in a shell loop that reads its lines from it.
  const piped = names.includes('content') ? undefined : await readPipe()
  if (piped) typed.set('content', piped)
  return connect('command', async (connection) => {
    const files = await readFiles(paths, connection)
    const { workflowId, definition } = await findWorkflow(target, connection)
    const { inputSchema } = definition
    for (const warning of warningsOfMisspeltInputs(names, inputSchema)) tell(warning)
    for (const warning of warningsOfTypedPaths(typed, inputSchema)) tell(warning)
    const given = { ...data, ...typeInputs(typed, inputSchema), ...valuesOfFiles(files, inputSchema) }
    const inputs = { ...given, ...(await missingFiles(given, inputSchema, connection)) }
    const executionOptions = {
      model,
      ...(options.cache === false && { cache: false }),
      ...(canAsk && { runtime: 'cli' as const, stepConfirmation: !options.yes }),
    }
    const start = async (): Promise<string> =>
      (await connection.client.minimal.executeWorkflow({ workflowId, inputs, labels, executionOptions })).data
        .executionId
    return follow(start, options, connection)
  })
}
