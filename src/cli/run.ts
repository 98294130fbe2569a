import { type Client, type Execution, StepgateError, type SuccessEnvelope, type Workflow } from '../client/index.js'
import { parseReference } from '../definitions/references.js'
import { isObject, type JsonObject, toReadable } from '../kernel/json.js'
import { attend } from './attendance.js'
import type { CommonOptions, Connect, Connection } from './connection.js'
import { splitPair, typeInputs } from './inputs.js'
import { EXIT, Interrupted, wrongUsage } from './outcome.js'
import { inSeconds, Progress } from './progress.js'
import { namesFile } from './targets.js'
import { paint, print, printJson, readObjectOption, readPipe, tell } from './terminal.js'

export interface RunOptions extends CommonOptions {
  input?: string[]
  inputData?: string
  model?: string
  yes?: boolean
  resume?: string
}

const isShown = process.stderr.isTTY
const canAsk = isShown && process.stdin.isTTY

/** Gives the reference to execute. A file is stored first, with what it needs of its neighbours. */
async function findWorkflow(
  target: string,
  { client, limits }: Connection,
): Promise<{ workflowId: string; definition: Workflow }> {
  if (!namesFile(target)) {
    const { id, revision } = parseReference(target)
    return { workflowId: target, definition: (await client.getWorkflow({ workflowId: id, revision })).data.definition }
  }
  const [{ WORKFLOW_FILES }, { readWithNeighbours }, { inspect }] = await Promise.all([
    import('../workflows/kind.js'),
    import('./definition-files.js'),
    import('./definitions.js'),
  ])
  const { batch } = await inspect(client, readWithNeighbours(WORKFLOW_FILES, target, limits))
  const { definitions } = (await client.applyDefinitions(batch)).data
  for (const { kind, id, revision, changed } of definitions)
    if (changed && isShown) note(`Stored the ${kind} ${id} as revision ${revision}.`)
  return {
    workflowId: `${definitions[0]?.id}@${definitions[0]?.revision}`,
    definition: batch.workflows?.[0] as Workflow,
  }
}

function note(text: string): void {
  process.stderr.write(`${paint('dim', text)}\n`)
}

/** One that failed or was cancelled goes on as a fork, which keeps the steps that it completed. */
async function resume(executionId: string, client: Client): Promise<string> {
  const { status } = (await client.getExecution({ executionId })).data
  if (status === 'failed' || status === 'cancelled')
    return (await client.forkExecution({ executionId })).data.executionId
  if (status === 'paused') await client.resumeExecution({ executionId })
  return executionId
}

async function printResult(
  client: Client,
  { executionId, finalResult, resultUrl, stepResults }: Execution,
): Promise<void> {
  const result = resultUrl ? (await client.getFinalResult({ executionId })).data.result : finalResult
  const [only, ...others] = isObject(result) ? Object.entries(result) : []
  const isLone = only && others.length === 0 && Object.hasOwn(stepResults, only[0])
  print(toReadable(isLone ? only[1] : result))
}

function tellWhatItNeeds(
  { executionId, status, tasks, pauseMessage = '' }: Execution,
  { isOwnProcess }: Connection,
): void {
  if (status === 'paused') tell(`${executionId} is paused. ${pauseMessage}`)
  else if (tasks.length === 0)
    tell(`${executionId} is waiting for a signal: POST /executions/${executionId}/signals/{name}`)
  for (const { kind, path, url } of tasks) tell(`${executionId} is waiting on the ${kind} task of ${path}: ${url}`)
  if (tasks.some(({ kind }) => kind === 'prompt'))
    tell('No model is set for it. Name one with --model, or as `defaultModel`.')
  const serve = isOwnProcess() && status === 'waiting' ? 'Start `stepgate serve` to answer it there. ' : ''
  tell(`${serve}To go on here: stepgate run --resume ${executionId}`)
}

async function report(envelope: SuccessEnvelope<Execution>, connection: Connection, json = false): Promise<number> {
  const { executionId, status, error, usage, startTime, endTime } = envelope.data
  if (json) printJson(envelope)
  if (status === 'completed') {
    const tokens = usage.inputTokens + usage.outputTokens
    const spent = [
      inSeconds(Date.parse(endTime ?? '') - Date.parse(startTime)),
      tokens && `${tokens} tokens`,
      usage.cost && `cost ${usage.cost.toPrecision(2)}`,
    ]
    if (isShown) note(`${executionId} completed: ${spent.filter(Boolean).join(', ')}.`)
    if (!json) await printResult(connection.client, envelope.data)
    return EXIT.success
  }
  if (!endTime) {
    tellWhatItNeeds(envelope.data, connection)
    return EXIT.leftWaiting
  }
  tell(
    error
      ? `${executionId} failed${error.stepId ? ` at ${error.stepId}` : ''} (${error.kind}): ${error.message}`
      : `${executionId} was cancelled.`,
  )
  tell(`To try again, keeping the steps that it completed: stepgate run --resume ${executionId}`)
  return EXIT.failure
}

/** Ctrl-C cancels the execution, so that it spends nothing more. A second one ends the command at once. */
async function see(start: () => Promise<string>, options: RunOptions, connection: Connection): Promise<number> {
  const { client } = connection
  const interruption = new AbortController()
  function interrupt(): void {
    if (!interruption.signal.aborted) return interruption.abort(new Interrupted())
    tell('The execution may not have been cancelled.')
    process.exit(EXIT.failure)
  }
  process.on('SIGINT', interrupt).on('SIGTERM', interrupt)
  const executionId = await start()
  connection.attend(executionId)
  const progress = isShown ? new Progress(client, executionId) : undefined
  const attendance = { client, signal: interruption.signal, progress, canAsk, confirmsAll: options.yes ?? false }
  const given = { executionId }
  try {
    return await report(await attend(executionId, attendance).finally(() => progress?.stop()), connection, options.json)
  } catch (error) {
    if (!(error instanceof Interrupted)) {
      tell(`Lost sight of ${executionId}, which may still be running. To go on: stepgate run --resume ${executionId}`)
      throw error
    }
    const ended = await client
      .cancelExecution(given)
      .catch((refusal: unknown) =>
        refusal instanceof StepgateError && refusal.status === 409
          ? client.getExecution(given)
          : Promise.reject(refusal),
      )
    return report(ended, connection, options.json)
  }
}

export async function run(target: string | undefined, options: RunOptions, connect: Connect): Promise<number> {
  const { resume: resumed, model } = options
  if (resumed !== undefined && target === undefined)
    return connect('command', (connection) => see(() => resume(resumed, connection.client), options, connection))
  if (resumed !== undefined || target === undefined)
    throw wrongUsage('Name either a workflow, or with --resume an execution.')

  const data = await readObjectOption('--input-data', options.inputData)
  const pairs = (options.input ?? []).map((pair) => splitPair('--input', pair))
  // Then the pipe is not ours, as in a shell loop that reads its lines from it.
  const hasContent = 'content' in data || pairs.some(([name]) => name === 'content')
  const content = hasContent ? undefined : await readPipe()
  return connect('command', async (connection) => {
    const { workflowId, definition } = await findWorkflow(target, connection)
    const inputs: JsonObject = {
      ...data,
      ...typeInputs(content ? [...pairs, ['content', content]] : pairs, definition.inputSchema),
    }
    const executionOptions = { model, ...(canAsk && { runtime: 'cli' as const, stepConfirmation: !options.yes }) }
    const start = async (): Promise<string> =>
      (await connection.client.executeWorkflow({ workflowId, inputs, executionOptions })).data.executionId
    return see(start, options, connection)
  })
}
