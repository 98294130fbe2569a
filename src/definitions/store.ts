import type { Database } from '../db/database.js'
import { insertRows, runSql, type Sql } from '../db/tables.js'
import { isoTime } from '../kernel/clock.js'
import type { Slice, Window } from '../kernel/paging.js'
import { type FileRecord, filesRead, recordFile } from './files-store.js'
import type { Identity } from './kind.js'
import { type Release, releaseIn, type RevisionPointers } from './live.js'
import type { KindName } from './references.js'
import { bodyOf, type PossibleUsers, possibleUsersOf, revisions, revisionsHolding } from './revision-store.js'
import { PointersStore } from './pointers-store.js'

export interface RevisionRow extends Identity {
  revision: number
  registeredAt: string
  /** In a list of ids. */
  released?: number
}

export interface Head extends RevisionRow {
  digest: string
  isDeleted: boolean
  release?: Release
}

export interface Draft {
  kind: KindName
  identity: Identity
  digest: string
  lookupKeys?: string[]
  definition: unknown
}

/** What is stored under an id, as a writer sees it. */
interface History {
  head?: Head
  hadVersion: (version: string) => Promise<boolean>
}

/** `saved` is absent when the rule kept what was there. */
export interface Written {
  before?: Head
  saved?: RevisionRow
}

/** Whether to store a new revision. It throws to refuse. */
export type Rule = (history: History) => Promise<boolean> | boolean

/**
 * Runs in each commit that changes an id's live definition, which is the one that the bare id means. An id that has been
 * deleted has none.
 */
export type FollowLive = (tx: Sql, live: { kind: KindName; id: string; definition?: unknown }) => Promise<void>

export interface ListFilter {
  /** Only these. */
  ids?: string[]
  /** Words that must all occur in the id, the name or the description. */
  search?: string
}

function toRow(row: { summary: string; revision: number; created_at: number; released?: number | null }): RevisionRow {
  const { revision, released } = row
  const identity = JSON.parse(row.summary) as Identity
  return { ...identity, revision, registeredAt: isoTime(row.created_at), ...(released && { released }) }
}

function heads(db: Sql, kind: KindName, column: 'head.revision' | 'head.released' = 'head.revision') {
  return db
    .selectFrom('definitions as head')
    .innerJoin('definition_revisions as shown', (join) =>
      join.onRef('shown.kind', '=', 'head.kind').onRef('shown.id', '=', 'head.id').onRef('shown.revision', '=', column),
    )
    .select([
      'shown.revision',
      'head.deleted',
      'head.released',
      'head.release_body',
      'shown.digest',
      'shown.summary',
      'shown.created_at',
    ])
    .where('head.kind', '=', kind)
}

/** Matches here, since SQLite's `like` knows the case of ASCII letters only. */
function matcherOf(search: string): (identity: Identity) => boolean {
  const fold = (text: string): string => text.normalize('NFC').toLowerCase()
  const words = fold(search).split(/\s+/)
  return ({ id, name, description }) => {
    const text = fold([id, name, description].join(' '))
    return words.every((word) => text.includes(word))
  }
}

function toHead(
  row: Parameters<typeof toRow>[0] & { digest: string; deleted: number; release_body: string | null },
): Head {
  return { ...toRow(row), digest: row.digest, isDeleted: row.deleted === 1, release: releaseIn(row.release_body) }
}

async function historyOf(db: Sql, kind: KindName, id: string): Promise<History> {
  const row = await heads(db, kind).where('head.id', '=', id).executeTakeFirst()
  return {
    head: row && toHead(row),
    async hadVersion(version) {
      const all = await revisions(db, kind, id).select('summary').execute()
      return all.some(({ summary }) => (JSON.parse(summary) as Identity).version === version)
    },
  }
}

async function saveIf(tx: Sql, draft: Draft, rule: Rule, now: number): Promise<Written> {
  const { kind, identity, digest } = draft
  const history = await historyOf(tx, kind, identity.id)
  if (!(await rule(history))) return { before: history.head }

  const key = { kind, id: identity.id, revision: (history.head?.revision ?? 0) + 1 }
  const row = {
    ...key,
    digest,
    created_at: now,
    summary: JSON.stringify(identity),
    body: JSON.stringify(draft.definition),
  }
  await tx.insertInto('definition_revisions').values(row).execute()
  await tx
    .insertInto('definitions')
    .values({ ...key, deleted: 0 })
    .onConflict((conflict) => conflict.columns(['kind', 'id']).doUpdateSet({ revision: key.revision, deleted: 0 }))
    .execute()
  const lookups = (draft.lookupKeys ?? []).map((each) => ({ kind, key: each, id: identity.id }))
  await insertRows(tx, 'definition_keys', lookups, 'on conflict do nothing')
  return { before: history.head, saved: toRow(row) }
}

/** A database, or a transaction that is under way. */
type Connection = Pick<Database, 'reader' | 'write' | 'writeCount'>

export class DefinitionStore {
  readonly #db: Connection
  readonly #followLive?: FollowLive
  readonly #pointersById: PointersStore

  constructor(db: Connection, followLive?: FollowLive) {
    this.#db = db
    this.#followLive = followLive
    this.#pointersById = new PointersStore(db)
  }

  history(kind: KindName, id: string): Promise<History> {
    return historyOf(this.#db.reader, kind, id)
  }

  /** The newest revisions of those of `ids` that were ever stored. */
  async headsOf(kind: KindName, ids: string[]): Promise<Head[]> {
    return (await heads(this.#db.reader, kind).where('head.id', 'in', ids).execute()).map(toHead)
  }

  /** Leaves out each of `ids` that does not exist, or is deleted. */
  pointersById(kind: KindName, ids: string[]): Promise<Map<string, RevisionPointers>> {
    return this.#pointersById.of(kind, ids)
  }

  async wasReleased(kind: KindName, id: string, revision: number): Promise<boolean> {
    const query = revisions(this.#db.reader, kind, id).select('was_released').where('revision', '=', revision)
    return (await query.executeTakeFirst())?.was_released === 1
  }

  /** As JSON text. It is there even when the id has been deleted. */
  body(kind: KindName, id: string, revision: number): Promise<string> {
    return bodyOf(this.#db.reader, kind, id, revision)
  }

  async list(
    kind: KindName,
    { after = '', offset, limit }: Window<string>,
    { ids, search }: ListFilter = {},
  ): Promise<Slice<RevisionRow>> {
    if (ids?.length === 0) return { rows: [], total: 0 }
    const all = heads(this.#db.reader, kind).where('head.deleted', '=', 0)
    const visible = ids ? all.where('head.id', 'in', ids) : all
    const rest = visible.where('head.id', '>', after).orderBy('head.id')
    if (search) {
      const matching = async (some: typeof all) => (await some.execute()).map(toRow).filter(matcherOf(search))
      const found = await matching(rest)
      return { rows: found.slice(offset, offset + limit), total: (after ? await matching(visible) : found).length }
    }
    const rows = await rest.offset(offset).limit(limit).execute()
    const counted = visible.clearSelect().select(({ fn }) => fn.countAll<number>().as('total'))
    return { rows: rows.map(toRow), ...(await counted.executeTakeFirstOrThrow()) }
  }

  /** Of the ids that are not deleted, the revisions whose JSON may hold `text`: an underscore in it matches anything. */
  revisionsHolding(text: string): Promise<{ kind: KindName; id: string; revision: number }[]> {
    return revisionsHolding(this.#db.reader, text)
  }

  /** The ids of which any revision has had this among its `lookupKeys`, deleted ones too. */
  async idsEverUnder(kind: KindName, key: string): Promise<string[]> {
    const text = 'select id from definition_keys where kind = ? and key = ? order by id'
    return (await runSql<{ id: string }>(this.#db.reader, text, [kind, key])).map(({ id }) => id)
  }

  /** The newest and the released revisions whose row in a list may hold `text`. */
  async rowsHolding(kind: KindName, text: string): Promise<RevisionRow[]> {
    const found: RevisionRow[] = []
    for (const column of ['head.revision', 'head.released'] as const) {
      const visible = heads(this.#db.reader, kind, column).where('head.deleted', '=', 0)
      for (const row of await visible.where('shown.summary', 'like', `%${text}%`).execute()) found.push(toRow(row))
    }
    return found
  }

  async listRevisions(kind: KindName, id: string, { after, offset, limit }: Window<number>): Promise<RevisionRow[]> {
    const all = revisions(this.#db.reader, kind, id).select(['summary', 'revision', 'created_at'])
    const older = after === undefined ? all : all.where('revision', '<', after)
    return (await older.orderBy('revision', 'desc').offset(offset).limit(limit).execute()).map(toRow)
  }

  /** `rule` runs in the transaction, so that nothing comes between it and the write. */
  saveIf(draft: Draft, rule: Rule, now: number): Promise<Written> {
    return this.#db.write((tx) => this.#saveIf(tx, draft, rule, now))
  }

  /** All or none. */
  saveAll(drafts: Draft[], ruleFor: (draft: Draft) => Rule, now: number): Promise<Written[]> {
    return this.#db.write(async (tx) => {
      const outcomes = []
      for (const draft of drafts) outcomes.push(await this.#saveIf(tx, draft, ruleFor(draft), now))
      return outcomes
    })
  }

  /** Ends the id's release too, and gives nothing unless the id was visible. `review` runs in the transaction, and throws to refuse. */
  hide<Finding>(
    kind: KindName,
    id: string,
    review: (candidates: PossibleUsers, head: Head) => Promise<Finding>,
  ): Promise<{ revision: number; finding: Finding } | undefined> {
    return this.#db.write(async (tx) => {
      const { head } = await historyOf(tx, kind, id)
      if (!head || head.isDeleted) return undefined
      const finding = await review(await possibleUsersOf(tx, id), head)
      await tx
        .updateTable('definitions')
        .set({ deleted: 1, released: null, release_body: null })
        .where('kind', '=', kind)
        .where('id', '=', id)
        .execute()
      await this.#followLive?.(tx, { kind, id })
      return { revision: head.revision, finding }
    })
  }

  filesRead(): Promise<FileRecord[]> {
    return filesRead(this.#db.reader)
  }

  saveFiles<File extends Draft & { isShipped: boolean }>(
    files: File[],
    ruleFor: (file: File) => Rule,
    now: number,
  ): Promise<void> {
    return this.#db.write(async (tx) => {
      for (const file of files) {
        await this.#saveIf(tx, file, ruleFor(file), now)
        await recordFile(tx, { ...file, id: file.identity.id })
      }
    })
  }

  async #saveIf(tx: Sql, draft: Draft, rule: Rule, now: number): Promise<Written> {
    const written = await saveIf(tx, draft, rule, now)
    if (written.saved && !written.before?.release) await this.#followLive?.(tx, { ...draft, id: draft.identity.id })
    return written
  }
}
