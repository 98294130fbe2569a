// Puts the parts of hooks together. Only ../wiring.ts uses it.
import type { Database } from '../db/database.js'
import type { Duties } from '../kernel/duties.js'
import type { RunJob } from '../kernel/job.js'
import type { Operation } from '../kernel/operation.js'
import { retentionDuty } from '../monitoring/retention.js'
import { hookOperations } from './operations.js'
import { type HookDependencies, HookService } from './service.js'
import { HookStore } from './store.js'
import type { Verifying } from './verify.js'

/** Longer than senders go on trying, and apart from `retention`, which may be shorter or absent. */
const REMEMBERED_DAYS = 30

type Settings = Pick<Verifying, 'hooks' | 'limits'>

export function wireHooks(
  { hooks, limits }: Settings,
  { db, run, clock, logger, redact }: Omit<Verifying, keyof Settings> & { db: Database; run: RunJob },
  { duties, ...others }: Pick<HookDependencies, 'findListeners' | 'executions' | 'failures'> & { duties: Duties },
): Operation[] {
  const store = new HookStore(db)
  const perishables = { 'deliveries to hooks': { batch: 200, removeOlder: store.removeOlder } }
  duties.add({ ...retentionDuty(REMEMBERED_DAYS, { perishables, clock, logger }), name: 'forget old deliveries' })
  const service = new HookService({ ...others, hooks, store, clock, run })
  return hookOperations(service, { hooks, limits, redact, clock, logger })
}
