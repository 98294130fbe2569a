// Queries on the bodies of revisions.
import type { SelectQueryBuilder } from 'kysely'
import type { Sql, Tables } from '../db/tables.js'
import { releaseIn } from './live.js'
import type { KindName, Mention } from './references.js'

/** A revision that may mention some definition. */
export interface PossibleUser extends Mention {
  id: string
  read: () => unknown
}

export interface PossibleUsers {
  /** The newest revisions, and those that are released or on a canary. */
  current: PossibleUser[]
  older: PossibleUser[]
}

export function revisions(
  db: Sql,
  kind: KindName,
  id: string,
): SelectQueryBuilder<Tables, 'definition_revisions', object> {
  return db.selectFrom('definition_revisions').where('kind', '=', kind).where('id', '=', id)
}

export async function bodyOf(db: Sql, kind: KindName, id: string, revision: number): Promise<string> {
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
export async function possibleUsersOf(db: Sql, id: string): Promise<PossibleUsers> {
  const holding = visibleRevisions(db)
    .where((where) => where.or([where('each.body', 'like', `%"${id}"%`), where('each.body', 'like', '%@%')]))
    .orderBy('each.kind')
    .orderBy('each.id')
  const newest = await holding.whereRef('each.revision', '=', 'head.revision').select('each.body').execute()
  const rest = await holding.whereRef('each.revision', '<', 'head.revision').select('head.release_body').execute()
  const current: PossibleUser[] = newest.map((row) => ({
    ...row,
    reference: row.id,
    read: (): unknown => JSON.parse(row.body),
  }))
  const older: PossibleUser[] = []
  for (const row of rest) {
    const release = releaseIn(row.release_body)
    const candidates = [release?.revision, release?.canary?.revision].includes(row.revision) ? current : older
    candidates.push({
      ...row,
      reference: `${row.id}@${row.revision}`,
      read: async (): Promise<unknown> => JSON.parse(await bodyOf(db, row.kind, row.id, row.revision)),
    })
  }
  return { current, older }
}

export function revisionsHolding(db: Sql, text: string): Promise<{ kind: KindName; id: string; revision: number }[]> {
  return visibleRevisions(db).where('each.body', 'like', `%${text}%`).execute()
}
