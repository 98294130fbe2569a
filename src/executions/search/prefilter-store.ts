// Has the database pick the executions that may hold a text. It does that several times faster than their rows could
// be brought here. Each row is first tested whole, and only one with a match is asked where the match is.
import { type RawBuilder, sql } from 'kysely'
import { isPostgres, type Sql } from '../../db/tables.js'
import { STEP_FIGURES } from '../log-store.js'
import { COMPLETED, EXCERPT_LENGTHS } from './excerpts.js'
import { spellingsOf, toGlobs, toLike, toRegExp } from './spellings.js'

type Text = RawBuilder<unknown>
type OrderTest = (stored: Text, after: string, before?: string) => Text

/** A longer row passes unread, so that no query takes long. It is read later if it is an input or a result. */
const LONGEST_TESTED_BYTES = sql.lit(32_768)
const INLINE_INPUTS = '"inputs":{"value":'
const [LABELS, AFTER_LABELS] = ['"labels":{', '},"error":']

export function positionOf(db: Sql, part: string | Text, whole: Text): Text {
  return sql`${sql.raw(isPostgres(db) ? 'strpos' : 'instr')}(${whole}, ${typeof part === 'string' ? sql.lit(part) : part})`
}

function isLike(db: Sql, stored: Text, pattern: string): Text {
  return sql`${stored} ${sql.raw(isPostgres(db) ? 'ilike' : 'like')} ${pattern} escape '!'`
}

/**
 * Whether the text may come after one mark and before another. LIKE tells that several times faster than the marks
 * can be found, which counts for a word such as "step" that is in every row. Each such word can be written for LIKE.
 */
function orderTestFor(db: Sql, text: string): OrderTest {
  const like = toLike(spellingsOf(text))
  // LIKE stops at each occurrence of a mark's first character, so the mark begins at its rarest letter.
  const fromRarest = (mark: string): string => mark.slice(mark.search(/[bpx]/))
  return (stored, after, before = '') =>
    like === undefined ? sql`true` : isLike(db, stored, `%${fromRarest(after)}${like}${before && `${before}%`}`)
}

function testFor(db: Sql, text: string): (stored: Text) => Text {
  const spellings = spellingsOf(text)
  const like = toLike(spellings)
  if (like !== undefined) return (stored) => isLike(db, stored, like)
  if (isPostgres(db)) return (stored) => sql`${stored} ~ ${toRegExp(spellings)}`
  const globs = toGlobs(spellings)
  return (stored) =>
    sql`(${sql.join(
      globs.map((glob) => sql`${stored} glob ${glob}`),
      sql` or `,
    )})`
}

/** The labels, and inputs or parts of a result that are short enough to be in the log itself. */
function inLog(db: Sql, holds: (stored: Text) => Text, comes: OrderTest): Text {
  const [events, summary] = [sql`events`, sql`summary`]
  const [labels, afterLabels] = [positionOf(db, LABELS, summary), positionOf(db, AFTER_LABELS, summary)]
  const result = positionOf(db, COMPLETED, events)
  return sql`case
    when octet_length(events) > ${LONGEST_TESTED_BYTES} then true
    when not ${holds(events)} then false
    when ${comes(events, COMPLETED)} and ${result} > 0
      and ${holds(sql`substr(events, ${result} + ${sql.lit(COMPLETED.length)})`)} then true
    when sequence > 0 then false
    when ${comes(events, INLINE_INPUTS)}
      and ${holds(sql`substr(events, ${positionOf(db, INLINE_INPUTS, events)} + ${sql.lit(INLINE_INPUTS.length)}, 22)`)} then true
    else (select case when ${comes(summary, LABELS, AFTER_LABELS)}
      then ${holds(sql`substr(summary, ${labels}, abs(${afterLabels} - ${labels}))`)} else false end
      from executions where id = execution_id)
  end`
}

/** A value counts if the start of the log or the final result names it, and so not if it is only a prompt. */
function inValues(db: Sql, holds: (stored: Text) => Text): Text {
  const log = sql`from execution_log where execution_log.execution_id = execution_values.execution_id`
  const namedIn = (part: Text): Text =>
    sql`case when octet_length(events) > ${LONGEST_TESTED_BYTES} then true else ${positionOf(db, sql`key`, part)} > 0 end`
  return sql`case
    when key = ${sql.lit(STEP_FIGURES)} then false
    when octet_length(body) <= ${LONGEST_TESTED_BYTES} and not ${holds(sql`body`)} then false
    when (select ${namedIn(sql`substr(events, 1, ${sql.lit(EXCERPT_LENGTHS.opening)})`)} ${log} and sequence = 0) then true
    else (select ${namedIn(sql`substr(events, ${positionOf(db, COMPLETED, sql`events`)})`)} ${log} order by sequence desc limit 1)
  end`
}

export class Prefilter {
  readonly #db: Sql
  readonly #inLog: Text
  readonly #inValues: Text

  constructor(db: Sql, text: string) {
    const holds = testFor(db, text)
    this.#db = db
    this.#inLog = inLog(db, holds, orderTestFor(db, text))
    this.#inValues = inValues(db, holds)
  }

  /**
   * Goes down from the id `top` through about `rows` rows of each table, however many executions those are. Gives
   * the ids that pass, newest first, and the lowest that it has covered.
   */
  async candidates(top: string, rows: number): Promise<{ ids: string[]; floor: string }> {
    const edgeOf = (table: string): Text =>
      sql`coalesce((select execution_id from ${sql.table(table)} where execution_id <= ${top}
        order by execution_id desc limit 1 offset ${rows}), '')`
    const edges = sql<{
      log: string
      other: string
    }>`select ${edgeOf('execution_log')} as log, ${edgeOf('execution_values')} as other`
    const { log = '', other = '' } = (await edges.execute(this.#db)).rows[0] ?? {}
    const floor = log > other ? log : other
    const within = sql`execution_id between ${floor} and ${top}`
    const passing = await sql<{ id: string }>`
      select execution_id as id from execution_log where ${within} and ${this.#inLog}
      union all select execution_id from execution_values where ${within} and ${this.#inValues}`.execute(this.#db)
    return { ids: [...new Set(passing.rows.map(({ id }) => id))].sort().reverse(), floor }
  }
}
