import { CompiledQuery, type Kysely, type SelectQueryBuilder } from 'kysely'

/** The tables of `migrations/`. Flags are 0 or 1, since SQLite has no booleans, and JSON is text. */
export interface Tables {
  migrations: { version: number; name: string }
  definitions: {
    kind: string
    id: string
    revision: number
    deleted: number
    released: number | null
    release_body: string | null
  }
  definition_revisions: {
    kind: string
    id: string
    revision: number
    digest: string
    created_at: number
    summary: string
    body: string
    was_released: number | null
  }
  definition_files: { kind: string; id: string; digest: string; is_shipped: number | null }
  definition_keys: { kind: string; key: string; id: string }
  execution_log: { execution_id: string; sequence: number; events: string }
  execution_values: { execution_id: string; key: string; body: string }
  executions: {
    id: string
    workflow_id: string
    status: string
    busy: number
    wake_at: number | null
    ended_at: number | null
    idempotency_key: string | null
    request_digest: string | null
    summary: string
    usage_by_model: string | null
  }
  execution_labels: { execution_id: string; label: string }
  forks: { source_id: string; fork_id: string }
  tasks: {
    id: string
    position: string
    execution_id: string
    workflow_id: string
    kind: string
    body: string
    approvers: string | null
  }
  queue: {
    execution_id: string
    workflow_id: string
    trigger_id: string | null
    lane: string
    places: number
    stage: 'held' | 'waiting' | 'called' | 'running'
  }
  triggers: {
    workflow_id: string
    trigger_id: string
    body: string
    paused: number
    next_time: number | null
    last_time: number | null
    last_completed_time: number | null
    last_execution_id: string | null
    error: string | null
  }
  hook_deliveries: { digest: string; received_at: number }
  hook_tickets: {
    id: string
    delivery: string
    workflow_id: string
    trigger_id: string
    execution_id: string | null
    failure: string | null
  }
  suite_runs: {
    run_id: string
    suite_id: string
    suite_revision: number
    passed: number
    pins: string
    judge_pins: string | null
    model: string | null
    report: string | null
  }
  evaluations: { id: string; gate_id: string; execution_id: string | null; created_at: number; body: string }
  conversations: { id: string; workflow_id: string; key: string; turns: number; last_position: number; recency: string }
  conversation_turns: {
    id: string
    conversation_id: string
    position: number
    execution_id: string
    created_at: number
    body: string
  }
  cached_answers: {
    key: string
    workflow_id: string
    execution_id: string
    answer: string
    created_at: number
    expires_at: number
    body: string
  }
  counters: { subject: string; name: string; count: number; total: number }
  api_keys: { id: string; digest: string; body: string }
  payloads: { key: string; created_at: number; body: string }
  audit: { id: string; created_at: number; body: string }
  deliveries: {
    id: string
    webhook: string
    execution_id: string | null
    created_at: number
    due_at: number | null
    attempts: number
    body: string
  }
}

export type Sql = Kysely<Tables>

/** Well below the number of parameters that one statement may bind. */
const ROWS_PER_STATEMENT = 500

export function* inBatches<Row>(rows: Row[]): Generator<Row[]> {
  for (let start = 0; start < rows.length; start += ROWS_PER_STATEMENT)
    yield rows.slice(start, start + ROWS_PER_STATEMENT)
}

/** Avoids `instanceof`, since a migration in code is loaded from outside the bundle, with its own Kysely. */
export const isPostgres = (db: Sql): boolean => db.getExecutor().adapter.supportsTransactionalDdl

/** Runs plain SQL, for hot paths, where the query builder would take several times as long as the database. */
export async function runSql<Row>(db: Sql, text: string, parameters: unknown[]): Promise<Row[]> {
  let count = 0
  const marked = isPostgres(db) ? text.replace(/\?/g, () => `$${++count}`) : text
  return (await db.getExecutor().executeQuery<Row>(CompiledQuery.raw(marked, parameters))).rows
}

export const marksFor = (values: unknown[]): string => `(${values.map(() => '?').join()})`

export async function countOf<Db, Table extends keyof Db>(
  query: SelectQueryBuilder<Db, Table, object>,
): Promise<number> {
  const counting = query.select(({ fn }) => fn.countAll<number>().as('total'))
  return ((await counting.executeTakeFirstOrThrow()) as { total: number }).total
}

/** An `ending` for `insertRows`, by which a row whose `key` is taken overwrites these columns of the stored one. */
export function overwriting(key: string, columns: string[]): string {
  return `on conflict (${key}) do update set ${columns.map((column) => `${column} = excluded.${column}`).join()}`
}

/** Inserts many rows with few statements, and gives what `ending` returns. */
export async function insertRows<Table extends keyof Tables>(
  tx: Sql,
  table: Table,
  rows: Tables[Table][],
  ending = '',
): Promise<Partial<Tables[Table]>[]> {
  const columns = Object.keys(rows[0] ?? {}) as (keyof Tables[Table] & string)[]
  const marks = marksFor(columns)
  const returned: Partial<Tables[Table]>[] = []
  for (const some of inBatches(rows)) {
    const parameters = []
    for (const row of some) for (const column of columns) parameters.push(row[column])
    const text = `insert into ${table} (${columns.join()}) values ${`${marks},`.repeat(some.length - 1)}${marks} ${ending}`
    returned.push(...(await runSql<Partial<Tables[Table]>>(tx, text, parameters)))
  }
  return returned
}
