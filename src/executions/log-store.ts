// The log, its values, and the writing of all that is projected from them.
import { addTallies } from '../db/counters.js'
import type { Database } from '../db/database.js'
import { inBatches, insertRows, isPostgres, marksFor, runSql, type Sql, type Tables } from '../db/tables.js'
import { eraseEvaluations, insertEvaluations } from '../gates/store.js'
import { redeemTicket, ticketsOpenAmong } from '../hooks/store.js'
import type { Announcement } from '../kernel/announcement.js'
import { ServiceError } from '../kernel/errors.js'
import { insertDeliveries, type NewDelivery } from '../monitoring/delivery-store.js'
import { claimDueTimes, forgetExecution, projectTriggers } from '../triggers/projection-store.js'
import { projectCache } from './cache/store.js'
import type { Commit } from './commit.js'
import { eraseTurns, projectTurns } from './conversations/store.js'
import { fileKeysIn, toRows, withFiles } from './file-rows.js'
import { eraseForks, insertForks, withoutLateForks } from './fork-store.js'
import { toRow } from './log-row.js'
import { projectQueue, withinQueueLimit } from './queue/store.js'
import { type StepFigures, talliesOfEnd, talliesOfStart } from './reading/metrics.js'
import type { ExecutionSummary } from './schema.js'
import { UNLISTED } from './store.js'
import { projectSuiteRuns } from './suite-runs/store.js'
import { taskRowOf } from './task-store.js'

/** The key of an ended execution's steps' figures among its values. Every other key is a digest, and longer. */
export const STEP_FIGURES = 'step-figures'

const UPDATE_EXECUTION = `on conflict (id) do update set ${['status', 'busy', 'wake_at', 'ended_at', 'summary', 'usage_by_model'].map((column) => `${column} = excluded.${column}`).join()}`

function rowOf({ rootId, summary, isBusy, wakeAt, idempotency, usageByModel }: Commit): Tables['executions'] {
  return {
    id: rootId,
    workflow_id: (summary.suiteId === undefined ? '' : UNLISTED) + summary.workflowId,
    status: summary.status,
    busy: Number(isBusy),
    wake_at: wakeAt === undefined ? null : Math.ceil(wakeAt),
    ended_at: summary.endTime ? Date.parse(summary.endTime) : null,
    idempotency_key: idempotency?.key ?? null,
    request_digest: idempotency?.request ?? null,
    summary: JSON.stringify(summary),
    usage_by_model: usageByModel ? JSON.stringify(usageByModel) : null,
  }
}

/** The execution of a hook's trigger has the id of its ticket for an idempotency key. */
function ticketIdOf({ sequence, summary, idempotency }: Commit): string | undefined {
  return sequence === 0 && summary.trigger?.kind === 'hook' ? idempotency?.key : undefined
}

/** Leaves out a new execution whose idempotency key is taken, or whose ticket is no longer open. */
async function insertExecutions(tx: Sql, commits: Commit[]): Promise<Commit[]> {
  const open = await ticketsOpenAmong(
    tx,
    commits.flatMap((commit) => ticketIdOf(commit) ?? []),
  )
  const fresh = commits.filter((commit) => {
    const ticketId = ticketIdOf(commit)
    return commit.sequence === 0 && (ticketId === undefined || open.has(ticketId))
  })
  const inserted = new Set(
    (await insertRows(tx, 'executions', fresh.map(rowOf), 'on conflict do nothing returning id')).map(({ id }) => id),
  )
  const kept = commits.filter(({ sequence, rootId }) => sequence > 0 || inserted.has(rootId))
  for (const commit of kept) {
    const ticketId = ticketIdOf(commit)
    if (ticketId) await redeemTicket(tx, ticketId, commit.rootId)
  }
  return kept
}

/** Leaves out what comes for an execution that has been erased, which would otherwise bring some of it back. */
async function withoutErased<Each extends { rootId: string }>(tx: Sql, all: Each[]): Promise<Each[]> {
  const stored = new Set<string>()
  for (const ids of inBatches(all.map(({ rootId }) => rootId))) {
    const text = `select id from executions where id in ${marksFor(ids)}`
    for (const { id } of await runSql<{ id: string }>(tx, text, ids)) stored.add(id)
  }
  return all.filter(({ rootId }) => stored.has(rootId))
}

/** Leaves out a commit whose place in the log is taken, so that writing one twice changes nothing. */
async function insertEvents(tx: Sql, commits: Commit[]): Promise<Commit[]> {
  // Only on a cluster can an execution end and be erased behind its writer's back.
  const rows = (isPostgres(tx) ? await withoutErased(tx, commits) : commits).map(({ rootId, sequence, events }) => ({
    execution_id: rootId,
    sequence,
    events: toRow(events),
  }))
  const written = await insertRows(tx, 'execution_log', rows, 'on conflict do nothing returning execution_id')
  const inserted = new Set(written.map((row) => row.execution_id))
  return commits.filter(({ rootId }) => inserted.has(rootId))
}

async function insertValues(tx: Sql, commits: Pick<Commit, 'rootId' | 'bodies' | 'stepFigures'>[]): Promise<void> {
  const values: Tables['execution_values'][] = []
  for (const { rootId, bodies, stepFigures } of commits) {
    for (const value of bodies)
      for (const [key, body] of toRows(...value)) values.push({ execution_id: rootId, key, body })
    if (stepFigures) values.push({ execution_id: rootId, key: STEP_FIGURES, body: JSON.stringify(stepFigures) })
  }
  await insertRows(tx, 'execution_values', values, 'on conflict do nothing')
}

async function project(tx: Sql, commits: Commit[]): Promise<void> {
  await insertValues(tx, commits)
  await insertRows(tx, 'executions', commits.filter(({ sequence }) => sequence > 0).map(rowOf), UPDATE_EXECUTION)
  const labels = commits.flatMap(({ rootId, labelKeys }) => labelKeys.map((label) => ({ execution_id: rootId, label })))
  await insertRows(tx, 'execution_labels', labels)
  await insertForks(tx, commits)

  for (const ids of inBatches(commits.flatMap(({ closedTaskIds }) => closedTaskIds)))
    await tx.deleteFrom('tasks').where('id', 'in', ids).execute()
  const tasks = commits.flatMap(({ openedTasks }) => openedTasks.map(taskRowOf))
  await insertRows(tx, 'tasks', tasks)
  await projectTriggers(tx, commits)
  await projectTurns(tx, commits)
  await projectCache(tx, commits)
  await projectSuiteRuns(tx, commits)

  await insertEvaluations(
    tx,
    commits.flatMap(({ evaluations }) => evaluations),
  )
  await addTallies(
    tx,
    commits.flatMap(({ tallies }) => tallies),
  )
}

interface Appending {
  take: () => Promise<Commit | undefined>
  locks?: string[]
}

interface Appended {
  written: Set<Commit>
  hasCalled: boolean
}

interface Dependencies {
  /** Gives the webhook messages for what has happened, which are stored in the same commit. */
  address: (announcements: Announcement[]) => NewDelivery[]
  mostQueued: number
  /** Told when a commit that gives places to queued executions is on disk. */
  onCalled: () => void
}

export class LogStore {
  /** For a driver whose commands run apart from its commits. A value that no event comes to refer to goes with its execution. */
  readonly saveBodies: (values: Pick<Commit, 'rootId' | 'bodies'>) => Promise<void>
  readonly #db: Database
  readonly #append: (appending: Appending) => Promise<Appended>
  readonly #onCalled: () => void

  constructor(db: Database, { address, mostQueued, onCalled }: Dependencies) {
    this.#db = db
    this.saveBodies = db.gather(
      async (tx, all: Pick<Commit, 'rootId' | 'bodies'>[]) => insertValues(tx, await withoutErased(tx, all)),
      ({ rootId }) => [`execution ${rootId}`],
    )
    async function appendAll(tx: Sql, all: Appending[]): Promise<Appended> {
      const commits = (await Promise.all(all.map(({ take }) => take()))).filter((commit) => commit !== undefined)
      const written = await insertEvents(
        tx,
        await insertExecutions(
          tx,
          await claimDueTimes(tx, await withoutLateForks(tx, await withinQueueLimit(tx, commits, mostQueued))),
        ),
      )
      await project(tx, written)
      const called = await projectQueue(tx, written)
      await insertDeliveries(
        tx,
        written.flatMap(({ announcements }) => address(announcements)),
      )
      return { written: new Set(written), hasCalled: called.length > 0 }
    }
    this.#append = db.gather(appendAll, ({ locks }) => locks)
    this.#onCalled = onCalled
  }

  /**
   * `take` is called when the transaction begins, so that all that happens until then goes into one commit. Resolves
   * with that commit once it is on disk, and with nothing when its place in the log, its idempotency key or its
   * schedule's time was taken, the queue was full, or a fork came too late to be the first. With the `locks` of what
   * it shares, it goes side by side with other instances' commits.
   */
  async append(take: () => Commit | undefined, locks?: string[]): Promise<Commit | undefined> {
    // The write may be run again, and must then hold the same commit, or meet the same error in making it.
    let taking: Promise<Commit | undefined> | undefined
    const { written, hasCalled } = await this.#append({
      take: () => (taking ??= new Promise((resolve) => resolve(take()))),
      locks,
    })
    if (hasCalled) this.#onCalled()
    const commit = await taking
    return commit && written.has(commit) ? commit : undefined
  }

  /** The log's rows, one for each commit: all, or the first `count`. */
  async read(rootId: string, count?: number): Promise<string[]> {
    const query = this.#db.reader.selectFrom('execution_log').select('events').where('execution_id', '=', rootId)
    const rows = await query
      .orderBy('sequence')
      .$if(count !== undefined, (all) => all.limit(count ?? 0))
      .execute()
    return rows.map(({ events }) => events)
  }

  /** The rows from the one that starts at `sequence`. Gives nothing, as opposed to no rows, for an erased execution. */
  async readSince(rootId: string, sequence: number): Promise<string[] | undefined> {
    const rows = await this.#db.reader
      .selectFrom('executions')
      .leftJoin('execution_log', (join) => join.on('execution_id', '=', rootId).on('sequence', '>=', sequence))
      .select(['sequence', 'events'])
      .where('id', '=', rootId)
      .execute()
    if (rows.length === 0) return undefined
    // Sorted here, since SQLite would sort an outer join's rows in a temporary table.
    return rows.sort((a, b) => Number(a.sequence) - Number(b.sequence)).flatMap(({ events }) => events ?? [])
  }

  /** JSON text, by key. */
  readonly loadBodies = async (rootId: string, keys: string[]): Promise<Map<string, string>> => {
    const rows = await this.#loadRows(rootId, keys)
    const fileKeys = [...new Set([...rows.values()].flatMap(fileKeysIn))]
    if (fileKeys.length === 0) return rows
    const files = await this.#loadRows(rootId, fileKeys)
    return new Map([...rows].map(([key, row]) => [key, withFiles(row, files)]))
  }

  async #loadRows(rootId: string, keys: string[]): Promise<Map<string, string>> {
    const bodies = new Map<string, string>()
    for (const some of inBatches(keys)) {
      const query = this.#db.reader
        .selectFrom('execution_values')
        .select(['key', 'body'])
        .where('execution_id', '=', rootId)
      for (const { key, body } of await query.where('key', 'in', some).execute()) bodies.set(key, body)
    }
    if (bodies.size < keys.length) throw new ServiceError('NOT_FOUND', `The execution "${rootId}" has been erased.`)
    return bodies
  }

  async findBody(rootId: string, key: string): Promise<string | undefined> {
    const query = this.#db.reader.selectFrom('execution_values').select('body').where('execution_id', '=', rootId)
    return (await query.where('key', '=', key).executeTakeFirst())?.body
  }

  /** Gives nothing for an execution that ended under release 1.0.0, which stored no figures. */
  async stepFiguresOf(rootId: string): Promise<StepFigures[] | undefined> {
    const body = await this.findBody(rootId, STEP_FIGURES)
    return body === undefined ? undefined : (JSON.parse(body) as StepFigures[])
  }

  /** Also takes back what the execution had added to the metrics. Tells whether it was still there. */
  erase(summary: ExecutionSummary, stepFigures: StepFigures[]): Promise<boolean> {
    const rootId = summary.executionId
    return this.#db.write(async (tx) => {
      if (!(await tx.deleteFrom('executions').where('id', '=', rootId).returning('id').executeTakeFirst())) return false
      for (const table of ['execution_log', 'execution_values', 'tasks', 'deliveries', 'cached_answers'] as const) {
        await tx.deleteFrom(table).where('execution_id', '=', rootId).execute()
      }
      await eraseEvaluations(tx, rootId)
      await forgetExecution(tx, summary)
      await eraseTurns(tx, rootId)
      if (summary.suiteId !== undefined) await tx.deleteFrom('suite_runs').where('run_id', '=', rootId).execute()
      await eraseForks(tx, summary)
      const labels = await tx
        .deleteFrom('execution_labels')
        .where('execution_id', '=', rootId)
        .returning('label')
        .execute()
      const labelKeys = labels.map(({ label }) => label)
      await addTallies(tx, [...talliesOfStart(summary, labelKeys), ...talliesOfEnd(summary, stepFigures)], -1)
      return true
    })
  }

  scrub(): Promise<void> {
    return this.#db.scrub()
  }
}
