import type { Logger } from 'pino'
import { hasRole } from '../../kernel/actor.js'
import { invalid, isOutage, ServiceError, toReportable } from '../../kernel/errors.js'
import { Fault } from '../../kernel/faults.js'
import type { Call } from '../../kernel/operation.js'
import { AlreadyForked } from '../forking.js'
import type { LogStore } from '../log-store.js'
import type { ExecutionReader } from '../reader.js'
import type { ExecutionSummary } from '../schema.js'
import { criteriaOf } from '../search/criteria.js'
import type { Filters } from '../search/schema.js'
import type { ExecutionSearch } from '../search/service.js'
import type { Columns } from '../search/store.js'
import type { ExecutionService } from '../service.js'
import { type BulkOutcome, type BulkRequest, MOST_DONE, MOST_FAILURES } from './schema.js'

/** Enough to share a commit, and few enough that no other request waits long for it. */
const AT_ONCE = 10

interface Dependencies {
  search: ExecutionSearch
  executions: ExecutionService
  reader: ExecutionReader
  log: LogStore
  refuseIfOverloaded: () => void
  logger: Logger
}

type Row = Pick<Columns, 'id' | 'status' | 'isForked' | 'summary'>

interface Action {
  /** What `appliesTo` reads besides the status. */
  reads: (keyof Row)[]
  appliesTo: (row: Row) => boolean
  isOldestFirst: boolean
  /** Tells whether there was still something to do. */
  perform: (rootId: string, call: Call) => Promise<boolean>
}

const hasEnded = ({ status }: Row): boolean => ['completed', 'failed', 'cancelled'].includes(status)

function actionsOn({ executions, reader }: Dependencies): Record<BulkRequest['action'], Action> {
  return {
    fork: {
      reads: ['isForked'],
      appliesTo: (row) => hasEnded(row) && !row.isForked,
      // Forks then join a queue in the order of their sources.
      isOldestFirst: true,
      async perform(rootId, { actor, traceparent }) {
        const override = hasRole(actor, 'editor')
          ? undefined
          : ((await executions.overrideInFork(rootId, {})) ?? (await reader.privilegeToRerun(rootId))?.action)
        if (override)
          throw new ServiceError(
            'INSUFFICIENT_PERMISSIONS',
            `Its fork would ${override}, which takes the role "editor".`,
          )
        return executions.fork(rootId, { mustBeFirst: true }, { actor, traceparent }).then(
          () => true,
          (error: unknown) => (error instanceof AlreadyForked ? false : Promise.reject(error)),
        )
      },
    },
    cancel: {
      reads: ['summary'],
      // One that is closing has its ending already, and would otherwise be met again by every call.
      appliesTo: (row) => !hasEnded(row) && !(JSON.parse(row.summary) as ExecutionSummary).closingAs,
      // The newest goes first, so that no cancellation gives its place in a queue to one that would then begin.
      isOldestFirst: false,
      perform: (rootId) =>
        executions.steer(rootId, { type: 'cancel' }).then(
          () => true,
          // It has ended since it was found.
          (error: unknown) =>
            error instanceof ServiceError && error.code === 'INVALID_OPERATION' ? false : Promise.reject(error),
        ),
    },
    erase: {
      reads: [],
      appliesTo: hasEnded,
      isOldestFirst: true,
      perform: (rootId) => executions.eraseUnscrubbed(rootId),
    },
  }
}

/** Gives the names of the filters. A blank text is most likely a script's unset variable, and would match nearly all. */
function checkFilter(filter: Filters): string[] {
  if (filter.q?.trim() === '') throw invalid([{ path: '/filter/q', message: 'Must not be blank.' }])
  const given = Object.entries(filter).filter(([, value]) => !Array.isArray(value) || value.length > 0)
  if (given.length > 0) return given.map(([name]) => name)
  throw invalid([
    { path: '/filter', message: 'Must hold at least one filter, so that no slip reaches every execution.' },
  ])
}

/** The service cannot take the work just now, which says nothing about the execution. */
const isTransient = (error: unknown): boolean =>
  isOutage(error) || (error instanceof ServiceError && error.code === 'UNAVAILABLE')

/** Forks, cancels or erases all that match a filter, each as the single operation does. */
export class BulkService {
  readonly #deps: Dependencies
  readonly #actions: Record<BulkRequest['action'], Action>

  constructor(dependencies: Dependencies) {
    this.#deps = dependencies
    this.#actions = actionsOn(dependencies)
  }

  async run({ action: name, filter, dryRun }: BulkRequest, call: Call): Promise<BulkOutcome> {
    const { search, log, refuseIfOverloaded } = this.#deps
    const given = checkFilter(filter)
    const criteria = criteriaOf(filter, call.actor, '/filter')
    if (name !== 'cancel') refuseIfOverloaded()
    // The filters' values stay out of the audit log, since a text or a label may be the very thing to erase.
    const description = `${dryRun ? 'dry run of ' : ''}${name} by ${given.join(', ')}`
    if (call.audit) call.audit.detail = description

    // All are found before any is touched, so a fork is never met by the call that made it.
    const action = this.#actions[name]
    const due: string[] = []
    let matched = 0
    for await (const rows of search.scan(criteria, ['id', 'status', ...action.reads], call.signal)) {
      matched += rows.length
      for (const row of rows) if (action.appliesTo(row)) due.push(row.id)
    }
    const outcome: BulkOutcome = { matched, done: 0, skipped: matched - due.length, remaining: due.length }
    if (!dryRun) await this.#workThrough(action.isOldestFirst ? due.reverse() : due, action, outcome, call)
    if (name === 'erase' && outcome.done > 0) await log.scrub()
    const { done, skipped, remaining } = outcome
    if (call.audit)
      call.audit.detail = `${description}: ${matched} matched, ${done} done, ${skipped} skipped, ${remaining} remaining`
    return outcome
  }

  /** Only what is done counts toward the limit, so that executions which always fail never bar the way to the rest. */
  async #workThrough(due: string[], { perform }: Action, outcome: BulkOutcome, call: Call): Promise<void> {
    const outages: unknown[] = []
    const attempt = async (rootId: string): Promise<void> => {
      try {
        outcome[(await perform(rootId, call)) ? 'done' : 'skipped']++
      } catch (error) {
        if (isTransient(error)) return void outages.push(error)
        this.#noteFailure(outcome, rootId, error)
      }
      outcome.remaining--
    }
    for (let next = 0; next < due.length && outcome.done < MOST_DONE && outages.length === 0;) {
      const some = due.slice(next, (next += Math.min(AT_ONCE, MOST_DONE - outcome.done)))
      await this.#deps.search.pacer.wait(call.signal).then(
        () => Promise.all(some.map(attempt)),
        (error: unknown) => outages.push(error),
      )
    }
    // A caller who repeats the request while any remain must learn that it gets nowhere.
    if (outages.length > 0 && outcome.done === 0) throw outages[0]
  }

  #noteFailure(outcome: BulkOutcome, executionId: string, error: unknown): void {
    outcome.skipped++
    const failures = (outcome.failures ??= [])
    if (failures.length === MOST_FAILURES) return
    const { code, message, status } =
      error instanceof Fault ? new ServiceError('PROCESSING_FAILED', error.message) : toReportable(error)
    if (status >= 500) this.#deps.logger.error({ err: error, executionId }, 'A bulk action failed for an execution')
    failures.push({ executionId, code, message })
  }
}
