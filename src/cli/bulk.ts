// `executions --fork`, `--cancel` and `--erase`: counts, asks, and then repeats the call until none remain.
import { confirm } from '@clack/prompts'
import type { Input } from '../client/index.js'
import { plural } from '../kernel/wording.js'
import { expectForks } from './bulk-forks.js'
import type { CommonOptions, Connection } from './connection.js'
import { EXIT, wrongUsage } from './outcome.js'
import { note, print, printJson, tell } from './terminal.js'

export const BULK_ACTIONS = ['fork', 'cancel', 'erase'] as const
type Action = (typeof BULK_ACTIONS)[number]

export interface BulkOptions extends CommonOptions, Partial<Record<Action, boolean>> {
  yes?: boolean
  dryRun?: boolean
  wait?: boolean
}

const WORDS: Record<Action, { verb: string; done: string }> = {
  fork: { verb: 'Fork', done: 'forked' },
  cancel: { verb: 'Cancel', done: 'cancelled' },
  erase: { verb: 'Erase', done: 'erased' },
}

async function isConfirmed(action: Action, count: number): Promise<boolean> {
  const executions = plural(count, 'execution')
  if (!process.stdin.isTTY || !process.stderr.isTTY)
    throw wrongUsage(`This would ${action} ${executions}. With no terminal to ask at, add --yes.`)
  const message = `${WORDS[action].verb} ${executions}?`
  return (await confirm({ message, initialValue: false, output: process.stderr })) === true
}

/** Whoever erases a person's executions must not take a skipped one for erased. */
function tellOfUnerased(action: Action, skipped: number): void {
  if (action === 'erase' && skipped > 0)
    tell(`Not erased: ${plural(skipped, 'execution')} still under way. Wait, or use --cancel, and then erase again.`)
}

export async function actOnAll(
  connection: Connection,
  { action, filter }: Input<'bulkExecutions'>,
  { yes, dryRun, wait, json }: BulkOptions,
): Promise<number> {
  const { client, isOwnProcess } = connection
  const counted = await client.bulkExecutions({ action, filter, dryRun: true })
  const { matched, remaining: due } = counted.data
  if (dryRun || due === 0) {
    if (json) printJson(counted)
    else print(`${matched} matched, ${due} to ${action}, ${matched - due} skipped.`)
    tellOfUnerased(action, matched - due)
    return EXIT.success
  }
  if (!yes && !(await isConfirmed(action, due))) {
    tell('Nothing was changed.')
    return EXIT.failure
  }

  // What has started since the count was not agreed to, and that includes the forks of an earlier call.
  const until =
    filter.until && Date.parse(filter.until) < Date.parse(counted.timestamp) ? filter.until : counted.timestamp
  const waitForForks = wait && (await expectForks(connection, { ...filter, until }, counted.timestamp))
  let [last, done] = [counted, 0]
  while (last.data.remaining > 0) {
    if (done > 0) note(`${done} of ${due}`)
    last = await client.bulkExecutions({ action, filter: { ...filter, until } })
    done += last.data.done
    if (json) printJson(last)
  }
  // Each call tries again what failed before, so the last one has met all failures.
  const { failures = [] } = last.data
  for (const { executionId, message } of failures) tell(`${executionId}: ${message}`)
  if (!json) print(`${matched} matched, ${done} ${WORDS[action].done}, ${Math.max(matched - done, 0)} skipped.`)
  tellOfUnerased(action, matched - due)
  const status = waitForForks ? await waitForForks(json) : EXIT.success
  if (action !== 'erase' && isOwnProcess() && (!wait || status === EXIT.leftWaiting))
    tell('No service is running. What is left to do goes on with `stepgate serve`.')
  return failures.length > 0 ? EXIT.failure : status
}
