// How an instance writes an execution's events, side by side with other instances.
import { type Commit, toCommit, type Uncommitted } from '../commit.js'
import { conversationIdOf } from '../conversations/store.js'
import { storedIn } from '../core/refs.js'
import { ROOT, scopeAt, type State } from '../core/state.js'
import type { Idempotency } from '../core/stored.js'
import { type DriverDependencies, logEnd, type Notice } from '../driver.js'

/** Notices go to every instance, so a larger commit is announced without its events, and readers fetch them. */
const MOST_EVENTS_IN_NOTICE = 50

/** Another writer has taken the commit's place in the log, or its idempotency key. */
export class Overtaken extends Error {}

export interface CommitDependencies extends DriverDependencies {
  notify: (rootId: string, notice: Notice) => void
}

/**
 * Names all that a commit reads in order to change it, so that commits with no name in common go side by side. A new
 * projection with rows that executions share needs a name here. Counters need none.
 */
export function locksOf(commit: Commit): string[] {
  const { rootId, sequence, summary, idempotency, queueMove, turns = [], cacheChanges = [] } = commit
  const { workflowId, trigger, forkedFrom, status } = summary
  const isFirst = sequence === 0
  return [
    `execution ${rootId}`,
    // A hook's ticket is its execution's key.
    idempotency && `idempotency ${idempotency.key}`,
    isFirst && forkedFrom !== undefined && `forks ${forkedFrom}`,
    trigger && (isFirst || status === 'completed') && `trigger ${workflowId} ${trigger.id}`,
    queueMove && `lane ${queueMove.lane}`,
    // Only an execution that joins can take the line past its limit.
    queueMove?.move === 'joins' && 'line',
    ...turns.map((turn) => `conversation ${conversationIdOf(turn)}`),
    ...cacheChanges.map(({ key }) => `cache ${key}`),
  ].filter((name) => typeof name === 'string')
}

/** `state` has had the events applied, and must not change meanwhile. */
export async function writeCommit(
  state: State,
  uncommitted: Uncommitted,
  idempotency: Idempotency | undefined,
  { log, notify, report, logger }: CommitDependencies,
): Promise<void> {
  const { executionId: rootId } = scopeAt(state, ROOT)
  const { events, bodies } = uncommitted
  // The commit makes the gates' evaluations from their reports, and those of a request are stored already.
  const reports = events.flatMap((event) => (event.type === 'gate.evaluated' ? storedIn(event.verdict.report) : []))
  const missing = new Set(reports.map(({ key }) => key).filter((key) => !bodies.has(key)))
  for (const [key, body] of await log.loadBodies(rootId, [...missing])) bodies.set(key, body)
  const commit = toCommit(state, uncommitted, idempotency)
  if (!(await log.append(() => commit, locksOf(commit)))) throw new Overtaken()
  const { sequence, summary } = commit
  const isSmall = sequence > 0 && events.length <= MOST_EVENTS_IN_NOTICE
  notify(rootId, isSmall ? { type: 'committed', sequence, events } : { type: 'unsure' })
  report(commit)
  logEnd(summary, logger)
}
