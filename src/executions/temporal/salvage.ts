// Reads the answers out of a workflow of release 1.0.0, which later releases cannot replay. The answer to a call that
// ended while that release's instances were stopping is in Temporal's history, and not in the log.
import type { WorkflowHandle } from '@temporalio/client'
import type { Path } from '../core/stored.js'
import type { Landing } from '../runner.js'
import type { CallEnd } from './contract.js'
import type { Payloads, PayloadStore } from './payload-store.js'

/** Release 1.0.0's activity for a call. It took the root's id and a command, and stored the values of its answer. */
const CALL_ACTIVITY = 'callOutside'
type CallArguments = [rootId: string, command: { path: Path; turn: number }]

/** Gives every answer that the run received. A replica ignores those that the log has already. */
export async function salvageAnswers(run: WorkflowHandle, store: PayloadStore): Promise<CallEnd[]> {
  const parse = async (payloads?: Payloads | null): Promise<unknown[]> =>
    (await store.decode(payloads ?? [])).map(({ data }) => JSON.parse(Buffer.from(data ?? []).toString()) as unknown)
  const events = (await run.fetchHistory()).events ?? []
  const scheduled = new Map(events.map((event) => [String(event.eventId), event.activityTaskScheduledEventAttributes]))
  const answers: CallEnd[] = []
  for (const { activityTaskCompletedEventAttributes: completed } of events) {
    const call = completed && scheduled.get(String(completed.scheduledEventId))
    if (call?.activityType?.name !== CALL_ACTIVITY) continue
    const [, { path, turn }] = (await parse(call.input?.payloads)) as CallArguments
    const [{ outcome, usage, bytes }] = (await parse(completed?.result?.payloads)) as [Landing]
    answers.push({ path, epoch: turn, result: { outcome, usage, bytes } })
  }
  return answers
}
