// Stays with an execution until it has ended, or needs what nobody here can give.
import { type Execution, StepgateError, type SuccessEnvelope } from '../client/index.js'
import type { Connection } from './connection.js'
import { explain } from './failures.js'
import type { Progress } from './progress.js'
import type { Answer } from './questions.js'
import { tell } from './terminal.js'

export const WAIT_MS = 50_000
/** A held reply does not end for a task that opens beside a running step, and a person should not wait for that step. */
const WAIT_WITH_PERSON_MS = 1000

interface Attendance {
  connection: Connection
  signal: AbortSignal
  progress?: Progress
  /** A person is there to be asked. */
  canAsk: boolean
  confirmsAll: boolean
}

/** Tells whether the execution may have moved. */
export async function answer(
  taskId: string,
  attendance: Pick<Attendance, 'connection' | 'signal' | 'progress'>,
  refused?: Answer,
): Promise<boolean> {
  const { connection, signal, progress } = attendance
  const { client } = connection
  const { ask } = await import('./questions.js')
  let given: Answer | undefined
  try {
    const question = ask(
      (await client.getTask({ taskId })).data,
      { connection, signal, output: process.stderr },
      refused,
    )
    given = await (progress?.holdFor(question) ?? question)
    if (given) await client.minimal.completeTask({ taskId, ...given })
    return given !== undefined
  } catch (error) {
    if (!(error instanceof StepgateError) || ![400, 403, 409].includes(error.status)) throw error
    tell(explain(error))
    // An answer that does not fit is asked for again, and one that came too late is not needed.
    return error.status === 400 && given ? answer(taskId, attendance, given) : error.status === 409
  }
}

export async function tellIfQueued(executionId: string, { client, isOwnProcess }: Connection): Promise<void> {
  if (!(await client.minimal.getExecution({ executionId })).data.queued) return
  const aside = isOwnProcess() ? ' No service is running to advance those before it.' : ''
  tell(`${executionId} is queued, and waits for its turn.${aside}`)
}

export async function attend(executionId: string, attendance: Attendance): Promise<SuccessEnvelope<Execution>> {
  const { connection, signal, progress, canAsk, confirmsAll } = attendance
  const { client } = connection
  const wait = canAsk ? WAIT_WITH_PERSON_MS : WAIT_MS
  const putOff = new Set<string>()
  await tellIfQueued(executionId, connection)
  for (;;) {
    // With nobody to ask, nothing but the status is needed while it runs.
    if (!canAsk && (await client.minimal.getExecution({ executionId, wait }, { signal })).data.status === 'running')
      continue
    const envelope = await client.getExecution({ executionId, wait }, { signal })
    const { status, tasks } = envelope.data
    const confirmation = confirmsAll ? tasks.find(({ kind }) => kind === 'confirmation') : undefined
    const task = canAsk && status !== 'paused' ? tasks.find(({ taskId }) => !putOff.has(taskId)) : undefined
    if (status === 'running' && !task) continue
    await progress?.catchUp()
    if (confirmation)
      await client.minimal.completeTask({ taskId: confirmation.taskId, decision: 'approve', rest: true })
    else if (!task) return envelope
    else if (!(await answer(task.taskId, attendance))) putOff.add(task.taskId)
  }
}
