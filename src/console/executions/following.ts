// Keeps an execution's page current where no event tells of a change.
import type { Execution } from '../../client/index.js'
import { hasStatus, type Query, useQuery } from '../state/requests.js'
import { client } from '../state/session.js'

/** A hold begins and ends without an event, and a child's work is not among its parent's events. */
const WHILE_RUNNING_MS = 2000
/** A child that waits can wake at any time. */
const WHILE_WAITING_MS = 5000
/** An execution that has ended can still be erased. */
const WHEN_ENDED_MS = 60_000

type Summary = Pick<Execution, 'status' | 'usage' | 'progress'>

const fingerprintOf = ({ status, usage, progress }: Summary): string =>
  [status, usage.inputTokens, usage.outputTokens, usage.cost, progress.completedSteps].join()
const isRunning = ({ stepResults, closingAs }: Execution): boolean =>
  closingAs !== undefined || Object.values(stepResults).some(({ status }) => status === 'running')

/** While nothing runs it asks only for the summary, which is small, and reads the whole when that has changed. */
export function useFollowing({ value: shown, refresh }: Query<Execution>): void {
  const everyMs = shown && (shown.endTime ? WHEN_ENDED_MS : isRunning(shown) ? WHILE_RUNNING_MS : WHILE_WAITING_MS)

  async function look(): Promise<void> {
    if (!shown) return
    if (isRunning(shown)) return refresh()
    try {
      const { data } = await client.minimal.getExecution({ executionId: shown.executionId })
      if (fingerprintOf(data) !== fingerprintOf(shown)) refresh()
    } catch (error) {
      if (hasStatus(error, 404)) refresh()
    }
  }
  useQuery(look, [], everyMs)
}
