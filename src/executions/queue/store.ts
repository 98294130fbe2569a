// The queue's rows. A place is given to the next in line in the commit that frees it.
import { addTallies, sumCounts } from '../../db/counters.js'
import type { Database } from '../../db/database.js'
import { countOf, inBatches, insertRows, runSql, type Sql, type Tables } from '../../db/tables.js'
import type { Slice, Window } from '../../kernel/paging.js'
import type { TriggerKey } from '../../triggers/schema.js'
import type { Commit } from '../commit.js'
import type { Queueing } from '../core/stored.js'
import type { ExecutionSummary } from '../schema.js'

type Row = Tables['queue']

/** An execution with no limit gives its place up once it has begun, so this only paces those of a resumed trigger. */
const BEGUN_AT_ONCE = 100
const [SUBJECT, IN_LINE] = ['queue', 'in line']

const placesOf = ({ limit }: Queueing): number => limit ?? BEGUN_AT_ONCE
const countInLine = (db: Sql): Promise<number> => sumCounts(db, [SUBJECT], IN_LINE)

/** Counts the rows that are held or waiting. */
async function changeInLine(tx: Sql, count: number): Promise<void> {
  if (count !== 0) await addTallies(tx, [{ subject: SUBJECT, name: IN_LINE, count, total: 0 }])
}

async function countTaken(db: Sql, lane: string): Promise<number> {
  const text = "select count(*) as total from queue where lane = ? and stage in ('called', 'running')"
  return (await runSql<{ total: number }>(db, text, [lane]))[0]?.total ?? 0
}

async function isPaused(db: Sql, workflowId: string, triggerId: string): Promise<boolean> {
  const text = 'select paused from triggers where workflow_id = ? and trigger_id = ?'
  return (await runSql<{ paused: number }>(db, text, [workflowId, triggerId]))[0]?.paused === 1
}

/** Gives the free places of the lanes to those first in line, and gives their ids. */
async function callNext(tx: Sql, lanes: Iterable<string>): Promise<string[]> {
  const called: string[] = []
  const first =
    "select execution_id, places from queue where lane = ? and stage = 'waiting' order by execution_id limit ?"
  for (const lane of new Set(lanes)) {
    const [head] = await runSql<Row>(tx, first, [lane, 1])
    const taken = head ? await countTaken(tx, lane) : 0
    if (!head || taken >= head.places) continue
    const next = await runSql<Row>(tx, first, [lane, head.places - taken])
    // A later revision may have lowered the limit.
    const over = next.findIndex(({ places }, index) => taken + index >= places)
    for (const row of over === -1 ? next : next.slice(0, over)) called.push(row.execution_id)
  }
  for (const ids of inBatches(called))
    await tx.updateTable('queue').set({ stage: 'called' }).where('execution_id', 'in', ids).execute()
  await changeInLine(tx, -called.length)
  return called
}

async function wouldWait(db: Sql, queue: Queueing, isHeldBack: boolean, joining = 0): Promise<boolean> {
  return isHeldBack || (await countTaken(db, queue.lane)) + joining >= placesOf(queue)
}

async function isHeld(
  db: Sql,
  { workflowId, trigger }: Pick<ExecutionSummary, 'workflowId' | 'trigger'>,
): Promise<boolean> {
  return trigger?.kind === 'hook' && isPaused(db, workflowId, trigger.id)
}

/** Leaves out each new execution that would wait in a queue which already has `most`. */
export async function withinQueueLimit(tx: Sql, commits: Commit[], most: number): Promise<Commit[]> {
  const joining = commits.filter(({ queueMove }) => queueMove?.move === 'joins')
  let inLine = joining.length > 0 ? await countInLine(tx) : 0
  if (inLine + joining.length <= most) return commits
  const [refused, joined] = [new Set<Commit>(), new Map<string, number>()]
  for (const commit of joining) {
    const queue = commit.queueMove as Queueing
    const earlier = joined.get(queue.lane) ?? 0
    if (!(await wouldWait(tx, queue, await isHeld(tx, commit.summary), earlier))) joined.set(queue.lane, earlier + 1)
    else if (++inLine > most) refused.add(commit)
  }
  return commits.filter((commit) => !refused.has(commit))
}

/** Applies the commits to the queue, and gives the ids of the executions that got a place. */
export async function projectQueue(tx: Sql, commits: Commit[]): Promise<string[]> {
  const moves = commits.flatMap(({ queueMove, rootId, summary }) =>
    queueMove ? { ...queueMove, rootId, summary } : [],
  )
  if (moves.length === 0) return []
  const idsThat = (move: string): string[] => moves.flatMap((each) => (each.move === move ? each.rootId : []))
  const rows: Row[] = []
  for (const joining of moves.filter(({ move }) => move === 'joins')) {
    const { rootId, lane, summary } = joining
    rows.push({
      execution_id: rootId,
      workflow_id: summary.workflowId,
      trigger_id: summary.trigger?.kind === 'hook' ? summary.trigger.id : null,
      lane,
      places: placesOf(joining),
      stage: (await isHeld(tx, summary)) ? 'held' : 'waiting',
    })
  }
  await insertRows(tx, 'queue', rows)
  for (const ids of inBatches(idsThat('enters')))
    await tx.updateTable('queue').set({ stage: 'running' }).where('execution_id', 'in', ids).execute()
  let leftTheLine = 0
  for (const ids of inBatches(idsThat('leaves'))) {
    const left = await tx.deleteFrom('queue').where('execution_id', 'in', ids).returning('stage').execute()
    leftTheLine += left.filter(({ stage }) => stage === 'held' || stage === 'waiting').length
  }
  await changeInLine(tx, rows.length - leftTheLine)
  return callNext(
    tx,
    moves.flatMap(({ move, lane }) => (move === 'enters' ? [] : lane)),
  )
}

/** Holds what a hook's trigger has queued, or lets it go, in the commit that pauses or resumes the trigger. */
export async function holdTriggered(tx: Sql, { workflowId, triggerId }: TriggerKey, isPausing: boolean): Promise<void> {
  const moved = await tx
    .updateTable('queue')
    .set({ stage: isPausing ? 'held' : 'waiting' })
    .where('workflow_id', '=', workflowId)
    .where('trigger_id', '=', triggerId)
    .where('stage', '=', isPausing ? 'waiting' : 'held')
    .returning('lane')
    .execute()
  await callNext(
    tx,
    moved.map(({ lane }) => lane),
  )
}

interface QueueEntry {
  summary: ExecutionSummary
  isHeld: boolean
}

export class QueueStore {
  readonly #db: Database

  constructor(db: Database) {
    this.#db = db
  }

  countInLine(): Promise<number> {
    return countInLine(this.#db.reader)
  }

  isHeld(execution: Pick<ExecutionSummary, 'workflowId' | 'trigger'>): Promise<boolean> {
    return isHeld(this.#db.reader, execution)
  }

  wouldWait(queue: Queueing, isHeldBack: boolean): Promise<boolean> {
    return wouldWait(this.#db.reader, queue, isHeldBack)
  }

  /** The executions that have a place and have not begun, the oldest first. */
  async called(limit: number, among?: string[]): Promise<string[]> {
    const rows = await this.#db.reader
      .selectFrom('queue')
      .select('execution_id')
      .where('stage', '=', 'called')
      .$if(among !== undefined, (query) => query.where('execution_id', 'in', among ?? []))
      .orderBy('execution_id')
      .limit(limit)
      .execute()
    return rows.map((row) => row.execution_id)
  }

  /** The executions that are held or waiting, the oldest first. */
  async list(workflowIds: string[] | undefined, { after, offset, limit }: Window<string>): Promise<Slice<QueueEntry>> {
    const inLine = this.#db.reader
      .selectFrom('queue')
      // Not `in`, which would have the database sort all that are in line to find the first.
      .where('stage', '!=', 'running')
      .where('stage', '!=', 'called')
      .$if(workflowIds !== undefined, (query) => query.where('queue.workflow_id', 'in', workflowIds ?? []))
    const rows = await inLine
      .$if(after !== undefined, (query) => query.where('execution_id', '>', after ?? ''))
      .innerJoin('executions', 'executions.id', 'execution_id')
      .select(['summary', 'stage'])
      .orderBy('execution_id')
      .offset(offset)
      .limit(limit)
      .execute()
    const total = await (workflowIds ? countOf(inLine) : this.countInLine())
    const entries = rows.map(({ summary, stage }) => ({
      summary: JSON.parse(summary) as ExecutionSummary,
      isHeld: stage === 'held',
    }))
    return { rows: entries, total }
  }
}
