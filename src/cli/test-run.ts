// Runs suites one after another for `stepgate test`, and shows how far each has come.
import { setTimeout as sleep } from 'node:timers/promises'
import { type Client, type Input, type Output, StepgateError, type SuccessEnvelope } from '../client/index.js'
import type { Connection } from './connection.js'
import { explain } from './failures.js'
import { interruptionSignal } from './interruption.js'
import { throwWithChoices } from './targets.js'
import { tell } from './terminal.js'

export type RunRequest = Pick<Input<'runSuite'>, 'variants' | 'repeat'>
export type RunReport = Output<'getSuiteRun'>
export type CaseReport = Output<'listSuiteRunCases'>

export interface SuiteOutcome {
  suiteId: string
  /** Absent if the run never began. */
  run?: RunReport
  /** Those that ended. */
  cases: CaseReport[]
  /** Why the run never began, or did not reach its end. */
  error?: string
  /** For `--json`: the run's, or the refusal's. */
  envelope?: object
}

type RunEnvelope = SuccessEnvelope<RunReport>

const isShown = process.stderr.isTTY
/** A terminal's line is written over, and a log gets a new one each time. */
const PROGRESS_EVERY_MS = isShown ? 500 : 5000

export const hasPassed = ({ run }: SuiteOutcome): boolean => run?.passed ?? false

function showProgress({ suiteId, variants, endTime }: RunReport): void {
  const sum = (key: 'cases' | 'endedCases' | 'passedCases'): number =>
    variants.reduce((total, variant) => total + variant[key], 0)
  const line = `${suiteId}: ${sum('endedCases')} of ${sum('cases')} ended, ${sum('endedCases') - sum('passedCases')} failed`
  if (isShown) process.stderr.write(`\r\u001B[K${line}${endTime ? '\n' : ''}`)
  else tell(line)
}

/** A run that ended meanwhile is given as it is. */
async function cancel(runId: string, client: Client): Promise<RunEnvelope> {
  let envelope = await client.cancelSuiteRun({ runId }).catch((error: unknown) => {
    if (error instanceof StepgateError && error.status === 409) return client.getSuiteRun({ runId })
    throw error
  })
  while (!envelope.data.endTime) envelope = await client.getSuiteRun({ runId, wait: 30_000 })
  return envelope
}

async function follow(started: RunEnvelope, client: Client, signal: AbortSignal): Promise<RunEnvelope> {
  const { runId } = started.data
  let envelope = started
  try {
    while (!envelope.data.endTime) {
      showProgress(envelope.data)
      // The service does not hold its reply for a run that somebody has paused.
      if (envelope.data.status !== 'running') await sleep(PROGRESS_EVERY_MS, undefined, { signal })
      envelope = await client.getSuiteRun({ runId, wait: PROGRESS_EVERY_MS }, { signal })
    }
  } catch (error) {
    if (!signal.aborted) {
      tell(`Lost sight of the run ${runId}, which may still be going.`)
      throw error
    }
    envelope = await cancel(runId, client)
  }
  showProgress(envelope.data)
  return envelope
}

async function runSuite(
  suiteId: string,
  request: RunRequest,
  connection: Connection,
  signal: AbortSignal,
): Promise<SuiteOutcome> {
  const { client } = connection
  let started: RunEnvelope
  try {
    started = await client
      .runSuite({ suiteId, ...request })
      .catch((error: unknown) => throwWithChoices(error, suiteId, () => client.listSuites({ per_page: 200 })))
  } catch (error) {
    if (!(error instanceof StepgateError)) throw error
    return { suiteId, cases: [], error: explain(error), envelope: error.envelope }
  }
  connection.attend(started.data.runId)
  const envelope = await follow(started, client, signal)
  const { data: run } = envelope
  const cases: CaseReport[] = []
  for await (const each of client.listSuiteRunCases({ runId: run.runId, per_page: 200 })) cases.push(each)
  const error = run.status === 'cancelled' ? 'The run was cancelled.' : run.error?.message
  return { suiteId, run, cases, error, envelope }
}

/** Ctrl-C cancels the run, so that it spends nothing more, and starts no other. */
export async function runSuites(
  suiteIds: string[],
  request: RunRequest,
  connection: Connection,
): Promise<SuiteOutcome[]> {
  const signal = interruptionSignal('The run may not have been cancelled.')
  const outcomes: SuiteOutcome[] = []
  for (const suiteId of suiteIds)
    outcomes.push(
      signal.aborted
        ? { suiteId, cases: [], error: 'The command was interrupted before this suite.' }
        : await runSuite(suiteId, request, connection, signal),
    )
  return outcomes
}
