// Which executions were forked. A row is written in the fork's first commit, and goes with its source.
import { inBatches, insertRows, runSql, type Sql, type Tables } from '../db/tables.js'
import type { Commit } from './commit.js'
import type { Fork } from './core/stored.js'
import { setupIn } from './log-row.js'
import type { ExecutionSummary } from './schema.js'

const ERASED = ''
const MOST_LISTED = 1000
const FILLED_AT_ONCE = 5000

function forkStartedBy({ sequence, summary, events }: Commit): Fork | undefined {
  return sequence === 0 && summary.forkedFrom !== undefined ? setupIn(events)?.fork : undefined
}

/** Those of the executions that are still stored, and never had a fork. */
export async function neverForked(db: Sql, rootIds: string[]): Promise<Set<string>> {
  const found = new Set<string>()
  for (const ids of inBatches(rootIds)) {
    const query = db
      .selectFrom('executions')
      .leftJoin('forks', 'source_id', 'id')
      .select('id')
      .where('id', 'in', ids)
      .where('source_id', 'is', null)
    for (const { id } of await query.execute()) found.add(id)
  }
  return found
}

/** Leaves out each new fork that must be its source's first and is not. Rivals take turns, so one of them wins. */
export async function withoutLateForks(tx: Sql, commits: Commit[]): Promise<Commit[]> {
  const sourceIds = commits.map(forkStartedBy).flatMap((fork) => (fork?.mustBeFirst ? fork.from : []))
  if (sourceIds.length === 0) return commits
  const unforked = await neverForked(tx, sourceIds)
  return commits.filter((commit) => {
    const fork = forkStartedBy(commit)
    return !fork || unforked.delete(fork.from) || !fork.mustBeFirst
  })
}

function rowsOf({ executionId, forkedFrom }: ExecutionSummary): Tables['forks'][] {
  return forkedFrom === undefined ? [] : [{ source_id: forkedFrom, fork_id: executionId }]
}

export async function insertForks(tx: Sql, commits: Commit[]): Promise<void> {
  const rows = commits.flatMap(({ sequence, summary }) => (sequence === 0 ? rowsOf(summary) : []))
  await insertRows(tx, 'forks', rows)
}

export async function eraseForks(tx: Sql, { executionId, forkedFrom }: ExecutionSummary): Promise<void> {
  await tx.deleteFrom('forks').where('source_id', '=', executionId).execute()
  if (forkedFrom === undefined) return
  await tx.deleteFrom('forks').where('source_id', '=', forkedFrom).where('fork_id', '=', executionId).execute()
  const source = await tx.selectFrom('executions').select('id').where('id', '=', forkedFrom).executeTakeFirst()
  if (source) await insertRows(tx, 'forks', [{ source_id: forkedFrom, fork_id: ERASED }], 'on conflict do nothing')
}

/** The oldest first. Each reading of an ended execution asks, so this is plain SQL. */
export async function forkIdsOf(db: Sql, rootId: string): Promise<string[]> {
  const text = 'select fork_id from forks where source_id = ? and fork_id > ? order by fork_id desc limit ?'
  const rows = await runSql<Tables['forks']>(db, text, [rootId, ERASED, MOST_LISTED])
  return rows.map((row) => row.fork_id).reverse()
}

/** A migration, since release 1.0.0 noted a fork's source only in the fork. It reads no log. */
export async function fillForks(tx: Sql): Promise<void> {
  async function fillSlice(after: string): Promise<string | undefined> {
    const later = tx.selectFrom('executions').where('id', '>', after).orderBy('id')
    const last = await later.select('id').offset(FILLED_AT_ONCE).limit(1).executeTakeFirst()
    const slice = last ? later.where('id', '<=', last.id) : later
    const forks = await slice.select('summary').where('summary', 'like', '%"forkedFrom":%').execute()
    const rows = forks.flatMap(({ summary }) => rowsOf(JSON.parse(summary) as ExecutionSummary))
    await insertRows(tx, 'forks', rows)
    return last?.id
  }
  for (let after = await fillSlice(''); after !== undefined;) after = await fillSlice(after)
}
