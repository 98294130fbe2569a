// The turns of conversations. A row refers to the values of the execution that wrote it, and goes with that execution.
import type { Database } from '../../db/database.js'
import { countOf, inBatches, insertRows, overwriting, type Sql, type Tables } from '../../db/tables.js'
import { digest } from '../../kernel/ids.js'
import type { Slice, Window } from '../../kernel/paging.js'
import type { TurnContent } from '../core/stored.js'
import type { NewTurn } from './turns.js'

export interface ConversationName {
  workflowId: string
  key: string
}

export interface StoredTurn {
  position: number
  executionId: string
  time: number
  content: TurnContent
}

export interface ListedConversation {
  key: string
  turns: number
  time: number
  /** What the list is sorted by. */
  recency: string
}

/** What a commit says of conversations. */
interface CommitWithTurns {
  rootId: string
  turns?: NewTurn[]
  events: { at: number }[]
}

type Head = Tables['conversations']

const TIME_DIGITS = 15
const UPDATE_HEAD = overwriting('id', ['turns', 'last_position', 'recency'])

export const conversationIdOf = ({ workflowId, key }: ConversationName): string =>
  digest(JSON.stringify([workflowId, key])).slice(0, 32)
const rowIdOf = (conversationId: string, turnId: string): string => digest(conversationId + turnId).slice(0, 32)

async function headsOf(tx: Sql, ids: string[]): Promise<Map<string, Head>> {
  const heads = new Map<string, Head>()
  for (const some of inBatches([...new Set(ids)]))
    for (const head of await tx.selectFrom('conversations').selectAll().where('id', 'in', some).execute())
      heads.set(head.id, head)
  return heads
}

async function storedAmong(tx: Sql, ids: string[]): Promise<Set<string>> {
  const stored = new Set<string>()
  for (const some of inBatches(ids))
    for (const { id } of await tx.selectFrom('conversation_turns').select('id').where('id', 'in', some).execute())
      stored.add(id)
  return stored
}

/** Adds each turn that no execution has added yet, and gives a known one its new answer. */
export async function projectTurns(tx: Sql, commits: CommitWithTurns[]): Promise<void> {
  const entries = commits.flatMap(({ rootId, turns = [], events }) =>
    turns.map((turn) => {
      const { prepared, rounds, answer } = turn
      const conversationId = conversationIdOf(turn)
      const content = { execution_id: rootId, body: JSON.stringify({ prepared, rounds, answer }) }
      const time = Math.floor(events.at(-1)?.at ?? 0)
      return { turn, conversationId, id: rowIdOf(conversationId, turn.id), content, time }
    }),
  )
  if (entries.length === 0) return
  const heads = await headsOf(
    tx,
    entries.map(({ conversationId }) => conversationId),
  )
  const stored = await storedAmong(
    tx,
    entries.map(({ id }) => id),
  )
  const added: Tables['conversation_turns'][] = []
  const replacements: typeof entries = []
  for (const entry of entries) {
    const { turn, conversationId, id, content, time } = entry
    if (stored.has(id) && turn.replaces) replacements.push(entry)
    if (stored.has(id) || turn.isAdded) continue
    stored.add(id)
    const { turns = 0, last_position: last = 0 } = heads.get(conversationId) ?? {}
    heads.set(conversationId, {
      id: conversationId,
      workflow_id: turn.workflowId,
      key: JSON.stringify(turn.key),
      turns: turns + 1,
      last_position: last + 1,
      recency: `${String(time).padStart(TIME_DIGITS, '0')}-${conversationId}`,
    })
    added.push({ id, conversation_id: conversationId, position: last + 1, created_at: time, ...content })
  }
  await insertRows(tx, 'conversation_turns', added)
  await insertRows(tx, 'conversations', [...heads.values()], UPDATE_HEAD)
  for (const { id, content } of replacements)
    await tx.updateTable('conversation_turns').set(content).where('id', '=', id).execute()
}

/** A conversation goes with its last turn, and so does its key. */
export async function eraseTurns(tx: Sql, rootId: string): Promise<void> {
  const erasing = tx.deleteFrom('conversation_turns').where('execution_id', '=', rootId)
  const ids = (await erasing.returning('conversation_id').execute()).map((row) => row.conversation_id)
  const heads = await headsOf(tx, ids)
  for (const id of ids) {
    const head = heads.get(id)
    if (head) head.turns--
  }
  const all = [...heads.values()]
  await insertRows(
    tx,
    'conversations',
    all.filter(({ turns }) => turns > 0),
    UPDATE_HEAD,
  )
  for (const some of inBatches(all.flatMap(({ id, turns }) => (turns > 0 ? [] : id))))
    await tx.deleteFrom('conversations').where('id', 'in', some).execute()
}

export class ConversationStore {
  readonly #db: Database

  constructor(db: Database) {
    this.#db = db
  }

  /** The latest first. `before` is a position, and `except` a turn's id. */
  async latestTurns(
    name: ConversationName,
    limit: number,
    { before, except }: { before?: number; except?: string },
  ): Promise<StoredTurn[]> {
    const conversationId = conversationIdOf(name)
    let query = this.#db.reader
      .selectFrom('conversation_turns')
      .selectAll()
      .where('conversation_id', '=', conversationId)
    if (before !== undefined) query = query.where('position', '<', before)
    if (except !== undefined) query = query.where('id', '!=', rowIdOf(conversationId, except))
    return (await query.orderBy('position', 'desc').limit(limit).execute()).map((row) => ({
      position: row.position,
      executionId: row.execution_id,
      time: row.created_at,
      content: JSON.parse(row.body) as TurnContent,
    }))
  }

  async list(workflowId: string, { after, offset, limit }: Window<string>): Promise<Slice<ListedConversation>> {
    const all = this.#db.reader.selectFrom('conversations').where('workflow_id', '=', workflowId)
    const older = after === undefined ? all : all.where('recency', '<', after)
    const heads = await older.selectAll().orderBy('recency', 'desc').offset(offset).limit(limit).execute()
    const total = await countOf(all)
    const rows = heads.map(({ key, turns, recency }) => ({
      key: JSON.parse(key) as string,
      turns,
      time: Number(recency.slice(0, TIME_DIGITS)),
      recency,
    }))
    return { rows, total }
  }

  /** Tells how many turns it had. */
  async forget(name: ConversationName): Promise<number> {
    const id = conversationIdOf(name)
    const head = await this.#db.write(async (tx) => {
      await tx.deleteFrom('conversation_turns').where('conversation_id', '=', id).execute()
      return tx.deleteFrom('conversations').where('id', '=', id).returning('turns').executeTakeFirst()
    })
    return head?.turns ?? 0
  }
}
