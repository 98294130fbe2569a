// Puts the parts of releases together.
import type { Database } from '../db/database.js'
import type { Kind } from '../definitions/kind.js'
import type { FollowLive } from '../definitions/store.js'
import type { Operation } from '../kernel/operation.js'
import { releaseOperations, runReleaseOperation } from './operations.js'
import { type ReleaseDependencies, ReleaseService } from './service.js'
import { ReleaseStore } from './store.js'

export function wireReleases(
  db: Database,
  followLive: FollowLive,
  dependencies: Omit<ReleaseDependencies, 'store'>,
): Operation[] {
  const { catalog, definitions } = dependencies
  const releases = new ReleaseService({ ...dependencies, store: new ReleaseStore(db, followLive) })
  const suites = catalog.kinds.get('suite') as Kind
  return [
    ...[...catalog.kinds.values()].flatMap((kind) => releaseOperations(kind, releases, { definitions, suites })),
    runReleaseOperation(releases),
  ]
}
