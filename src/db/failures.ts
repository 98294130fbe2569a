import { ServiceError, StorageFailure } from '../kernel/errors.js'

/** SQLite's result codes, and PostgreSQL's states. */
const BUSY = /^(?:SQLITE_(?:BUSY|LOCKED)|55P03$|40001$|40P01$)/
const FULL = /^(?:SQLITE_FULL|53100$)/
const UNWRITABLE = /^(?:SQLITE_(?:IOERR|READONLY|CANTOPEN|NOMEM|PERM|PROTOCOL)|25006$)/

/** Gives nothing for any other failure, which is a defect in one write. */
export function toStorageFailure(error: unknown): StorageFailure | undefined {
  const isUnreachable = error instanceof ServiceError && error.code === 'DATABASE_ERROR'
  const cause = isUnreachable ? error.cause : error
  const code = String((cause as { code?: unknown } | undefined)?.code)
  if (BUSY.test(code))
    return new StorageFailure(
      'UNAVAILABLE',
      'The database is busy: another program holds its write lock. Try again shortly.',
      { cause },
    )
  if (FULL.test(code))
    return new StorageFailure('DATABASE_ERROR', "The database's disk is full. Try again once it has room.", { cause })
  if (UNWRITABLE.test(code))
    return new StorageFailure('DATABASE_ERROR', `The database could not be written (${code}). Try again later.`, {
      cause,
    })
  return isUnreachable ? new StorageFailure(error.code, error.message, { cause }) : undefined
}
