// Says how an execution ended or what it still needs, and how to go on with it.
import { type Client, type Execution, StepgateError, type SuccessEnvelope, type Workflow } from '../client/index.js'
import { isObject, toReadable, valueAt } from '../kernel/json.js'
import { nameFiles } from '../text/files-in-text.js'
import type { CommonOptions, Connection } from './connection.js'
import { LONGEST_PAGE } from './list-options.js'
import { EXIT } from './outcome.js'
import { describeUsage, inSeconds, note, print, printJson, tell } from './terminal.js'

const shellWord = (text: string): string =>
  /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`

/** A command to copy, which reaches the same database as the one that was typed. */
export function commandLine(words: string, { url, config }: CommonOptions): string {
  if (url) return `stepgate ${words} --url ${shellWord(url)}`
  return config ? `stepgate ${words} --config ${shellWord(config)}` : `stepgate ${words}`
}

export const resumeLine = (executionId: string, options: CommonOptions): string =>
  commandLine(`run --resume ${executionId}`, options)

/** Gives nothing for a workflow that has been deleted. */
async function definitionOf(client: Client, { workflowId, revision }: Execution): Promise<Workflow | undefined> {
  // The workflow of an executed prompt is not stored.
  if (revision === 0) return undefined
  try {
    return (await client.getWorkflow({ workflowId, revision })).data.definition
  } catch (error) {
    if (error instanceof StepgateError && error.status === 404) return undefined
    throw error
  }
}

/** For whoever has not watched the progress. Only a loop whose step has a `cache` is read, since a loop may be long. */
export async function tellOfCached(client: Client, execution: Execution): Promise<void> {
  const { executionId, stepResults } = execution
  const hasLoop = Object.values(stepResults).some(({ items }) => items)
  const { steps = [] } = (hasLoop && (await definitionOf(client, execution))) || {}
  const caching = new Set(steps.filter((step) => valueAt(step, ['config', 'step', 'cache'])).map(({ id }) => id))
  const named: string[] = []
  for (const [path, { cached, items }] of Object.entries(stepResults)) {
    if (cached) named.push(path)
    if (!items || !caching.has(path)) continue
    let count = 0
    for await (const item of client.listLoopItems({ executionId, path, per_page: LONGEST_PAGE }))
      if (item.cached) count++
    if (count > 0) named.push(`${path} (${count} of ${items.total})`)
  }
  if (named.length > 0) tell(`From the cache: ${named.join(', ')}.`)
}

async function printResult(client: Client, execution: Execution, options: CommonOptions): Promise<void> {
  const { executionId, finalResult, resultUrl } = execution
  const result = resultUrl ? (await client.getFinalResult({ executionId })).data.result : finalResult
  const values = isObject(result) ? Object.values(result) : []
  // The keys of a workflow's own `result` are the author's, and are printed.
  const isLone = values.length === 1 && (await definitionOf(client, execution))?.result === undefined
  const text = toReadable(isLone ? values[0] : result)
  print(text)
  if (process.stdout.isTTY && nameFiles(text) !== text)
    note(`To have its files as data URLs: ${resumeLine(executionId, options)} > result.txt`)
}

function describeSpending({ usage, startTime, endTime }: Execution): string {
  return [inSeconds(Date.parse(endTime ?? '') - Date.parse(startTime)), ...describeUsage(usage)].join(', ')
}

function tellWhatItNeeds(execution: Execution, { isOwnProcess }: Connection, options: CommonOptions): void {
  const { executionId, status, tasks, pauseReason, pauseMessage = '' } = execution
  const kinds = new Set(tasks.map(({ kind }) => kind))
  if (status === 'paused') tell(`${executionId} is paused. ${pauseMessage}`)
  else if (tasks.length === 0)
    tell(
      `${executionId} is waiting for a signal: POST /executions/${executionId}/signals/{name}, or add --signal <name> below.`,
    )
  for (const { kind, path, url, attachments = [], toolCall, mayHaveBeenMade } of tasks) {
    tell(`${executionId} is waiting on the ${kind} task of ${path}: ${url}`)
    if (toolCall) tell(`The call to approve: ${toolCall.tool} ${nameFiles(JSON.stringify(toolCall.arguments))}`)
    if (mayHaveBeenMade) tell('It was approved before and then cut off, so it may have been made.')
    if (attachments.length > 0) tell(`That page has its attachments: ${attachments.map(nameFiles).join(' ')}`)
  }
  if (pauseReason === 'budget')
    tell(`Raise its budget in the console, or with POST /executions/${executionId}/resume { budget }.`)
  if (kinds.has('prompt'))
    tell('With no model, you write the answers. To have a model write them, run it anew with --model.')
  if (isOwnProcess() && (status === 'waiting' || pauseReason === 'budget'))
    tell(`No service is running. To start one: ${commandLine('serve', options)}`)
  const purpose = tasks.length > 0 ? 'To answer at a terminal, or to go on afterwards' : 'To go on'
  tell(`${purpose}: ${resumeLine(executionId, options)}${kinds.has('confirmation') ? ' --yes' : ''}`)
}

function tellOfUndos({ stepResults }: Execution): void {
  const steps = Object.entries(stepResults)
  const undone = steps.flatMap(([stepId, { undo }]) => (undo?.status === 'completed' ? stepId : []))
  if (undone.length > 0) tell(`Undone: ${undone.join(', ')}.`)
  for (const [stepId, { undo }] of steps)
    if (undo && undo.status !== 'completed')
      tell(`Not undone: ${stepId}. ${undo.error?.message ?? 'It was cancelled without its undos.'}`)
}

/** With several, the user must choose a step that comes before them all. */
function stepToRunAgain({ stepResults }: Execution): string {
  const [first, second] = Object.entries(stepResults).filter(([, { undo }]) => undo?.error)
  return first && !second ? shellWord(first[0]) : '<step>'
}

function tellWhyItEnded(execution: Execution, options: CommonOptions): void {
  const { executionId, workflowId, error, undoFailed } = execution
  if (!error) tell(`${executionId} was cancelled.`)
  else tell(`${executionId} failed${error.stepId ? ` at ${error.stepId}` : ''} (${error.kind}): ${error.message}`)
  tellOfUndos(execution)
  const again = resumeLine(executionId, options)
  if (undoFailed)
    tell(
      `Put that right by hand. Then, to run it again from that step: ${again} --from-step ${stepToRunAgain(execution)}`,
    )
  else tell(`To try again, keeping the steps that it completed: ${again}`)
  if (error)
    tell(`That keeps the revision of ${workflowId} that it had. To use a changed one, add its file to the command.`)
}

/** Gives the exit status. */
export async function report(
  envelope: SuccessEnvelope<Execution>,
  connection: Connection,
  options: CommonOptions,
): Promise<number> {
  const execution = envelope.data
  if (options.json) printJson(envelope)
  if (execution.status === 'completed') {
    note(`${execution.executionId} completed: ${describeSpending(execution)}.`)
    tellOfUndos(execution)
    if (!options.json) await printResult(connection.client, execution, options)
    return EXIT.success
  }
  if (execution.endTime) {
    tellWhyItEnded(execution, options)
    return EXIT.failure
  }
  tellWhatItNeeds(execution, connection, options)
  return EXIT.leftWaiting
}
