// Queries on the record of the file that was last read under each id.
import type { Sql } from '../db/tables.js'
import type { KindName } from './references.js'

export interface FileRecord {
  kind: KindName
  id: string
  digest: string
  /** It was in the shipped folder, and not in one of the user's. */
  isShipped: boolean
}

export async function filesRead(db: Sql): Promise<FileRecord[]> {
  const rows = await db.selectFrom('definition_files').selectAll().execute()
  return rows.map(({ kind, id, digest, is_shipped }) => ({
    kind: kind as KindName,
    id,
    digest,
    isShipped: is_shipped === 1,
  }))
}

export async function recordFile(tx: Sql, { kind, id, digest, isShipped }: FileRecord): Promise<void> {
  const read = { digest, is_shipped: Number(isShipped) }
  await tx
    .insertInto('definition_files')
    .values({ kind, id, ...read })
    .onConflict((conflict) => conflict.columns(['kind', 'id']).doUpdateSet(read))
    .execute()
}
