import type { Database } from '../db/database.js'
import { inBatches, insertRows, marksFor, runSql, type Sql } from '../db/tables.js'
import { isoTime } from '../kernel/clock.js'
import type { Slice, Window } from '../kernel/paging.js'
import type { Identity } from './kind.js'
import type { KindName, Mention } from './references.js'

export interface RevisionRow extends Identity {
  revision: number
  registeredAt: string
}

export interface Head extends RevisionRow {
  digest: string
  isDeleted: boolean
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

/** A revision that may mention some definition. */
export interface Holder extends Mention {
  id: string
  read: () => unknown
}

export interface Holders {
  newest: Holder[]
  older: Holder[]
}

export interface ListFilter {
  /** Only these. */
  ids?: string[]
  /** Words that must all occur in the id, the name or the description. */
  search?: string
}

function toRow(row: { summary: string; revision: number; created_at: number }): RevisionRow {
  return { ...(JSON.parse(row.summary) as Identity), revision: row.revision, registeredAt: isoTime(row.created_at) }
}

function heads(db: Sql, kind: KindName) {
  return db
    .selectFrom('definitions as head')
    .innerJoin('definition_revisions as newest', (join) =>
      join
        .onRef('newest.kind', '=', 'head.kind')
        .onRef('newest.id', '=', 'head.id')
        .onRef('newest.revision', '=', 'head.revision'),
    )
    .select(['head.revision', 'head.deleted', 'newest.digest', 'newest.summary', 'newest.created_at'])
    .where('head.kind', '=', kind)
}

function revisions(db: Sql, kind: KindName, id: string) {
  return db.selectFrom('definition_revisions').where('kind', '=', kind).where('id', '=', id)
}

async function bodyOf(db: Sql, kind: KindName, id: string, revision: number): Promise<string> {
  const query = revisions(db, kind, id).select('body').where('revision', '=', revision)
  return (await query.executeTakeFirstOrThrow()).body
}

/** Every revision of the ids that are not deleted. */
function visibleRevisions(db: Sql) {
  return db
    .selectFrom('definition_revisions as each')
    .innerJoin('definitions as head', (join) =>
      join.onRef('head.kind', '=', 'each.kind').onRef('head.id', '=', 'each.id'),
    )
    .select(['each.kind', 'each.id', 'each.revision'])
    .where('head.deleted', '=', 0)
    .$narrowType<{ kind: KindName }>()
}

/** The revisions whose JSON may hold `id` or a pinned reference. The body of an older one is fetched when it is read. */
async function holdersOf(db: Sql, id: string): Promise<Holders> {
  const holding = visibleRevisions(db)
    .where((where) => where.or([where('each.body', 'like', `%"${id}"%`), where('each.body', 'like', '%@%')]))
    .orderBy('each.kind')
    .orderBy('each.id')
  const newest = await holding.whereRef('each.revision', '=', 'head.revision').select('each.body').execute()
  const older = await holding.whereRef('each.revision', '<', 'head.revision').execute()
  return {
    newest: newest.map((row) => ({ ...row, reference: row.id, read: (): unknown => JSON.parse(row.body) })),
    older: older.map((row) => ({
      ...row,
      reference: `${row.id}@${row.revision}`,
      read: async (): Promise<unknown> => JSON.parse(await bodyOf(db, row.kind, row.id, row.revision)),
    })),
  }
}

/** Not SQL's `like`, which in SQLite knows the case of ASCII letters only. */
function matcherOf(search: string): (identity: Identity) => boolean {
  const fold = (text: string): string => text.normalize('NFC').toLowerCase()
  const words = fold(search).split(/\s+/)
  return ({ id, name, description }) => {
    const text = fold([id, name, description].join(' '))
    return words.every((word) => text.includes(word))
  }
}

async function historyOf(db: Sql, kind: KindName, id: string): Promise<History> {
  const row = await heads(db, kind).where('head.id', '=', id).executeTakeFirst()
  return {
    head: row && { ...toRow(row), digest: row.digest, isDeleted: row.deleted === 1 },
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

export class DefinitionStore {
  readonly #db: Database
  readonly #followLive?: FollowLive

  constructor(db: Database, followLive?: FollowLive) {
    this.#db = db
    this.#followLive = followLive
  }

  history(kind: KindName, id: string): Promise<History> {
    return historyOf(this.#db.reader, kind, id)
  }

  /** The newest revision of each of `ids` that exists and is not deleted. */
  async newestRevisions(kind: KindName, ids: string[]): Promise<Map<string, number>> {
    const found = new Map<string, number>()
    for (const some of inBatches(ids)) {
      const text = `select id, revision from definitions where kind = ? and deleted = 0 and id in ${marksFor(some)}`
      const rows = await runSql<{ id: string; revision: number }>(this.#db.reader, text, [kind, ...some])
      for (const { id, revision } of rows) found.set(id, revision)
    }
    return found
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
    return visibleRevisions(this.#db.reader).where('each.body', 'like', `%${text}%`).execute()
  }

  /** The ids of which any revision has had this among its `lookupKeys`, deleted ones too. */
  async idsEverUnder(kind: KindName, key: string): Promise<string[]> {
    const text = 'select id from definition_keys where kind = ? and key = ? order by id'
    return (await runSql<{ id: string }>(this.#db.reader, text, [kind, key])).map(({ id }) => id)
  }

  /** The newest revisions whose row in a list may hold `text`. */
  async rowsHolding(kind: KindName, text: string): Promise<RevisionRow[]> {
    const visible = heads(this.#db.reader, kind).where('head.deleted', '=', 0)
    const rows = await visible.where('newest.summary', 'like', `%${text}%`).execute()
    return rows.map(toRow)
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

  /** Gives nothing unless the id was visible. `review` runs in the transaction, and throws to refuse. */
  hide<Finding>(
    kind: KindName,
    id: string,
    review: (holders: Holders) => Promise<Finding>,
  ): Promise<{ revision: number; finding: Finding } | undefined> {
    return this.#db.write(async (tx) => {
      const { head } = await historyOf(tx, kind, id)
      if (!head || head.isDeleted) return undefined
      const finding = await review(await holdersOf(tx, id))
      await tx.updateTable('definitions').set({ deleted: 1 }).where('kind', '=', kind).where('id', '=', id).execute()
      await this.#followLive?.(tx, { kind, id })
      return { revision: head.revision, finding }
    })
  }

  /** Those of `drafts` whose files have changed since they were last read. */
  async changedFiles<File extends Draft>(drafts: File[]): Promise<File[]> {
    const rows = await this.#db.reader.selectFrom('definition_files').selectAll().execute()
    const lastRead = new Set(rows.map(({ kind, id, digest }) => `${kind} ${id} ${digest}`))
    return drafts.filter(({ kind, identity, digest }) => !lastRead.has(`${kind} ${identity.id} ${digest}`))
  }

  saveFiles(drafts: Draft[], ruleFor: (draft: Draft) => Rule, now: number): Promise<void> {
    return this.#db.write(async (tx) => {
      for (const draft of drafts) {
        const { kind, identity, digest } = draft
        await this.#saveIf(tx, draft, ruleFor(draft), now)
        await tx
          .insertInto('definition_files')
          .values({ kind, id: identity.id, digest })
          .onConflict((conflict) => conflict.columns(['kind', 'id']).doUpdateSet({ digest }))
          .execute()
      }
    })
  }

  async #saveIf(tx: Sql, draft: Draft, rule: Rule, now: number): Promise<Written> {
    const written = await saveIf(tx, draft, rule, now)
    if (written.saved) await this.#followLive?.(tx, { ...draft, id: draft.identity.id })
    return written
  }
}
