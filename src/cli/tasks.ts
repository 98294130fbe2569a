// `tasks`: lists the open ones, or shows or answers one. It never cancels an execution, which is somebody else's.
import { setTimeout as sleep } from 'node:timers/promises'
import type { Client, Input, Output } from '../client/index.js'
import { answer, attend } from './attendance.js'
import type { CommonOptions, Connect, Connection } from './connection.js'
import { asCorrection, readObjectOption, readTextOption } from './inputs.js'
import { CommandError, EXIT, Interrupted, wrongUsage } from './outcome.js'
import { printList } from './pages.js'
import type { Answer } from './questions.js'
import { commandLine, report } from './run-report.js'
import { cellsOf, describeBackground, describeQuestion, summarize } from './task-report.js'
import { print, printJson, tabulate, tell } from './terminal.js'

type Task = Output<'getTask'>
type Filter = Pick<Input<'listTasks'>, 'mine' | 'workflowId' | 'label'>

export interface TasksOptions extends CommonOptions, Filter {
  wait?: boolean
  approve?: boolean
  reject?: boolean
  comment?: string
  arguments?: string
  data?: string
  result?: string
}

const LOOK_EVERY_MS = 500
/** How long an approver is kept to see what came of the answer. */
const OUTCOME_WAIT_MS = 20_000
/** Ctrl-C keeps its usual meaning here, and ends only the command. */
const UNINTERRUPTED = new AbortController().signal

async function readResult(option: string): Promise<string> {
  const text = (await readTextOption(option)).trim()
  if (!text) throw wrongUsage('--result is empty.')
  return text
}

async function readAnswer(options: TasksOptions): Promise<Answer | undefined> {
  const { approve, reject, comment } = options
  const result = options.result === undefined ? undefined : await readResult(options.result)
  if (!approve && !reject) {
    if ((comment ?? options.arguments ?? options.data) === undefined) return result ? { result } : undefined
    throw wrongUsage('--comment, --arguments and --data go with --approve or --reject.')
  }
  const given: Answer = { decision: approve ? 'approve' : 'reject', comment, result }
  for (const name of ['arguments', 'data'] as const)
    if (options[name] !== undefined) given[name] = await readObjectOption(`--${name}`, options[name])
  return given
}

async function waitForOne({ client, isOwnProcess }: Connection, filter: Filter): Promise<void> {
  while ((await client.listTasks({ ...filter, per_page: 1 })).data.length === 0) {
    if (isOwnProcess()) throw new CommandError('No task matches, and no service is running that could open one.')
    await sleep(LOOK_EVERY_MS)
  }
}

function printTasks(found: Task[]): void {
  if (found.length > 0) print(tabulate(found.map(cellsOf)))
  else tell('No open task matches.')
}

async function findOnlyMatch(client: Client, filter: Filter): Promise<Task> {
  const { data, pagination } = await client.listTasks(filter)
  const [task] = data
  if (!task) throw new CommandError('No open task matches.')
  if (data.length === 1) return task
  throw new CommandError(
    `${pagination.total} tasks match, so none was answered. Name one:\n${tabulate(data.map(cellsOf))}`,
  )
}

/** With no service running, the execution moves only while this process stays. */
async function tellOutcome(executionId: string, connection: Connection, options: TasksOptions): Promise<number> {
  const envelope = connection.isOwnProcess()
    ? await attend(executionId, { connection, signal: UNINTERRUPTED, canAsk: false, confirmsAll: false })
    : await connection.client.getExecution({ executionId, wait: OUTCOME_WAIT_MS })
  if (envelope.data.status !== 'running') await report(envelope, connection, options)
  else if (options.json) printJson(envelope)
  else tell(`${executionId} is still running.`)
  // The answer was taken, and a rejection may well be meant to fail the execution.
  return EXIT.success
}

function howToAnswer({ taskId, kind }: Task, options: TasksOptions): string {
  const how = kind === 'prompt' ? '--result TEXT, or --result @FILE' : '--approve, or --reject'
  return `To answer: ${commandLine(`tasks ${taskId}`, options)} ${how}`
}

/** Refuses in the command's own words, since the service would name the keys of a request. */
function fitTo(task: Task, given: Answer, options: TasksOptions): Answer {
  const { kind, content, result = content } = task
  if ((kind === 'prompt') === (given.decision !== undefined))
    throw new CommandError(`That does not answer a task of the kind "${kind}". ${howToAnswer(task, options)}`)
  const isCorrection = kind === 'escalation' && given.result !== undefined
  return isCorrection ? { ...given, result: asCorrection(given.result as string, result) } : given
}

const DONE = { approve: 'Approved', reject: 'Rejected' }

async function decide(task: Task, given: Answer, connection: Connection, options: TasksOptions): Promise<number> {
  const { taskId, executionId } = task
  connection.attend(executionId)
  await connection.client.minimal.completeTask({ taskId, ...fitTo(task, given, options) })
  const change = given.arguments ? ` The arguments are changed to ${JSON.stringify(given.arguments)}.` : ''
  tell(`${given.decision ? DONE[given.decision] : 'Answered'}: ${summarize(task)}${change}`)
  return tellOutcome(executionId, connection, options)
}

async function open(taskId: string, connection: Connection, options: TasksOptions): Promise<number> {
  const envelope = await connection.client.getTaskDetails({ taskId })
  const { task, closing, refusal } = envelope.data
  if (options.json) {
    printJson(envelope)
    return EXIT.success
  }
  print(describeBackground(envelope.data))
  if (closing || refusal || !process.stdin.isTTY || !process.stderr.isTTY) {
    print(describeQuestion(envelope.data))
    if (!closing) tell(refusal ?? howToAnswer(task, options))
    return EXIT.success
  }
  connection.attend(task.executionId)
  try {
    if (await answer(taskId, { connection, signal: UNINTERRUPTED }))
      return await tellOutcome(task.executionId, connection, options)
  } catch (error) {
    if (!(error instanceof Interrupted)) throw error
  }
  tell(`${taskId} stays open.`)
  return EXIT.leftWaiting
}

export async function tasks(taskId: string | undefined, options: TasksOptions, connect: Connect): Promise<number> {
  const { mine, workflowId, label, wait, json } = options
  const filter = { mine, workflowId, label }
  const isFiltered = Object.values(filter).some((value) => value !== undefined)
  const given = await readAnswer(options)
  if (taskId !== undefined && (isFiltered || wait)) throw wrongUsage("Give a task's id or filters, not both.")
  if (given && taskId === undefined && !isFiltered)
    throw wrongUsage(
      `--${given.decision ?? 'result'} needs a task's id, or a filter such as --label. \`stepgate tasks\` lists them.`,
    )
  return connect('command', async (connection) => {
    const { client } = connection
    if (wait) await waitForOne(connection, filter)
    if (given) {
      const task = taskId === undefined ? await findOnlyMatch(client, filter) : (await client.getTask({ taskId })).data
      return decide(task, given, connection, options)
    }
    if (taskId !== undefined) return open(taskId, connection, options)
    await printList((place) => client.listTasks({ ...filter, ...place }), printTasks, json)
    return EXIT.success
  })
}
