// `executions --fork --wait`: finds the forks that a bulk action made, and says how they ended.
import type { Input, Output } from '../client/index.js'
import { tellIfQueued, WAIT_MS } from './attendance.js'
import type { Connection } from './connection.js'
import { LONGEST_PAGE } from './list-options.js'
import { EXIT } from './outcome.js'
import { note, print, printJson, tell } from './terminal.js'

type Filter = Input<'bulkExecutions'>['filter']
type Summary = Output<'listExecutions'>
type Standing = Pick<Summary, 'executionId' | 'error' | 'queued'> & { status: Summary['status'] | 'queued' }

const MOST_NAMED = 20
/** Another instance may have made a fork, by a clock that is behind. */
const CLOCK_MARGIN_MS = 60_000

/** Follows a fork until it has ended, or needs something from outside. `isBehind` says that one before it in its queue does. */
async function rest(fork: Standing, isBehind: boolean, connection: Connection): Promise<Standing> {
  const { executionId } = fork
  if (fork.queued && isBehind && (await connection.client.getExecution({ executionId })).data.queued)
    return { ...fork, status: 'queued' }
  if (fork.status === 'running') connection.attend(executionId)
  if (fork.queued) await tellIfQueued(executionId, connection)
  while (fork.status === 'running')
    fork = (await connection.client.minimal.getExecution({ executionId, wait: WAIT_MS })).data
  return fork
}

function report(forks: Standing[], json: boolean): number {
  const unfinished = forks.filter(({ status }) => status !== 'completed')
  for (const { executionId, status, error } of unfinished.slice(0, MOST_NAMED))
    tell(error ? `${executionId} failed (${error.kind}): ${error.message}` : `${executionId} is ${status}.`)
  const countOf = (status: string): number => forks.filter((fork) => fork.status === status).length
  const others = ['failed', 'cancelled', 'waiting', 'paused', 'queued'].filter((status) => countOf(status) > 0)
  if (!json) print(`${['completed', ...others].map((status) => `${countOf(status)} ${status}`).join(', ')}.`)
  if (others.includes('failed') || others.includes('cancelled')) return EXIT.failure
  return others.length > 0 ? EXIT.leftWaiting : EXIT.success
}

/**
 * Notes which matches have no fork at the time `now`, since a bulk action's reply names none of its forks. The function
 * that it gives is for after the action: it waits for their forks, and gives the exit status.
 */
export async function expectForks(
  connection: Connection,
  filter: Filter,
  now: string,
): Promise<(json?: boolean) => Promise<number>> {
  const { client } = connection
  const allThatMatch = (query: Filter): AsyncIterable<Summary> =>
    client.listExecutions({ ...query, per_page: LONGEST_PAGE })
  const sources = new Set<string | undefined>()
  for await (const { executionId } of allThatMatch({ ...filter, forked: false })) sources.add(executionId)

  return async (json = false) => {
    const since = new Date(Date.parse(now) - CLOCK_MARGIN_MS).toISOString()
    const made: Summary[] = []
    for await (const each of allThatMatch({ workflowId: filter.workflowId, label: filter.label, since }))
      if (sources.has(each.forkedFrom)) made.push(each)
    note('Waiting for the forks. Ctrl-C ends the wait, and cancels none.')
    const rested: Standing[] = []
    const heldQueues = new Set<string>()
    // The oldest goes first, as in a queue.
    for (const fork of made.reverse()) {
      const queue = `${fork.workflowId} ${fork.concurrencyKey}`
      const standing = await rest(fork, heldQueues.has(queue), connection)
      if (standing.status === 'waiting' || standing.status === 'paused') heldQueues.add(queue)
      rested.push(standing)
      if (json) printJson(await client.minimal.getExecution({ executionId: fork.executionId }))
    }
    return report(rested, json)
  }
}
