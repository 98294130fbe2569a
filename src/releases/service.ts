// Says which revision of a definition is live.
import { Catalog } from '../definitions/catalog.js'
import { type Kind, NO_WORKFLOW } from '../definitions/kind.js'
import { chooseLive, type Release, type RevisionPointers } from '../definitions/live.js'
import { KIND_LABELS, notRegistered, type Resolved } from '../definitions/references.js'
import { refuseDroppingSuite } from '../definitions/rules.js'
import { type DefinitionService, draftOf } from '../definitions/service.js'
import type { DefinitionStore } from '../definitions/store.js'
import type { Actor } from '../kernel/actor.js'
import { type Clock, isoTime } from '../kernel/clock.js'
import { describeProblem, invalid, MOST_PROBLEMS, ServiceError } from '../kernel/errors.js'
import { newId } from '../kernel/ids.js'
import type { AuditNote } from '../kernel/operation.js'
import { quote } from '../kernel/wording.js'
import type { SuiteDefinition } from '../suites/schema.js'
import { type Candidate, candidatesOf, chooseAfter, whyUnproven } from './evidence.js'
import { figuresOf } from './figures.js'
import type { Released, ReleaseReport, ReleaseRequest } from './schema.js'
import { keyOfTarget, type ReleaseStore, type StoredRun, type Target, type Transaction } from './store.js'

export interface ReleaseDependencies {
  store: ReleaseStore
  definitionStore: DefinitionStore
  definitions: DefinitionService
  catalog: Catalog
  clock: Clock
}

/** A transaction, and a catalog that sees what it sees. */
type CatalogTransaction = Transaction & { catalog: Catalog }

const titleOf = ({ kind, id, revision }: Candidate): string =>
  `Revision ${revision} of the ${KIND_LABELS[kind]} ${quote(id)}`

async function standingOf(store: DefinitionStore, { kind, id }: Target): Promise<RevisionPointers> {
  const standing = (await store.pointersById(kind, [id])).get(id)
  if (!standing) throw new ServiceError('NOT_FOUND', notRegistered({ kind, reference: id }))
  return standing
}

async function refuseUnresolved(
  { catalog }: CatalogTransaction,
  candidate: Candidate,
  together: Candidate[],
): Promise<void> {
  const mention = { kind: candidate.kind, reference: candidate.id }
  const [missing] = catalog.unregisteredIn(await catalog.resolve([mention], {}, chooseAfter([...together, candidate])))
  if (missing)
    throw new ServiceError('INVALID_OPERATION', `${titleOf(candidate)} cannot be released. ${notRegistered(missing)}`)
}

async function refuseUnproven(
  tx: CatalogTransaction,
  suiteId: string,
  candidate: Candidate,
  together: Candidate[],
): Promise<void> {
  const why = await whyUnproven(suiteId, candidate, together, tx)
  if (why)
    throw new ServiceError('INVALID_OPERATION', `${titleOf(candidate)} must pass the suite ${quote(suiteId)}. ${why}`)
}

const wasReleased = ({ definitions }: CatalogTransaction, { kind, id, revision }: Candidate): Promise<boolean> =>
  definitions.wasReleased(kind, id, revision)

export class ReleaseService {
  readonly #deps: ReleaseDependencies

  constructor(dependencies: ReleaseDependencies) {
    this.#deps = dependencies
  }

  async get(target: Target): Promise<ReleaseReport> {
    const { store, definitionStore } = this.#deps
    const standing = await standingOf(definitionStore, target)
    const { release } = standing
    const revision = chooseLive(standing)
    return {
      id: target.id,
      revision,
      releasedAt: release?.releasedAt ?? null,
      canary: release?.canary,
      suiteId: release?.suiteId,
      previous: await store.releasedBefore(target, revision),
      figures: release ? figuresOf(release, await store.talliesOf(target)) : [],
    }
  }

  /** Gives the warnings. */
  async release(target: Target, request: ReleaseRequest, actor: Actor): Promise<string[]> {
    const { revision } = request
    const canary = request.canary ?? undefined
    if (canary?.revision === revision)
      throw invalid([{ path: '/canary/revision', message: 'Must be another revision than the released one.' }])
    const candidates = (canary ? [revision, canary.revision] : [revision]).map((each) => ({
      ...target,
      revision: each,
    }))
    const warnings: string[] = []
    for (const each of candidates) warnings.push(...(await this.#review([each])))

    await this.#change([target], async (tx) => {
      const { release: before } = await standingOf(tx.definitions, target)
      const suiteId = request.suiteId === undefined ? before?.suiteId : (request.suiteId ?? undefined)
      const isSameSuite = suiteId === before?.suiteId
      if (!isSameSuite) refuseDroppingSuite(actor, target, before)
      // A canary must be able to shrink at once, whatever has changed since it passed.
      const current = before?.canary
      const isShrinking = canary && current?.revision === canary.revision && canary.share <= current.share
      for (const each of candidates) {
        await refuseUnresolved(tx, each, [])
        const needsNoRun = isSameSuite && ((isShrinking && each.revision !== revision) || (await wasReleased(tx, each)))
        if (suiteId !== undefined && !needsNoRun) await refuseUnproven(tx, suiteId, each, [])
      }
      await tx.put(target, revision, this.#stamped({ revision, canary, suiteId }))
    })
    return warnings
  }

  /** Makes the newest revision live again. */
  withdraw(target: Target, actor: Actor): Promise<void> {
    return this.#change([target], async ({ definitions, put }) => {
      const { newest, release } = await standingOf(definitions, target)
      refuseDroppingSuite(actor, target, release)
      if (release) await put(target, newest)
    })
  }

  /** An id whose released revision is the one that the run used keeps its release, with its canary and its figures. */
  async releaseRun(runId: string, audit: AuditNote): Promise<{ released: Released[]; warnings: string[] }> {
    const run = await this.#deps.store.findRun(runId)
    if (!run) throw new ServiceError('NOT_FOUND', `There is no run ${quote(runId)} of a suite.`)
    const subject = `The run ${quote(runId)} of the suite ${quote(run.suiteId)}`
    if (!run.hasPassed) throw new ServiceError('INVALID_OPERATION', `${subject} has not passed.`)
    if (run.model !== undefined)
      throw new ServiceError(
        'INVALID_OPERATION',
        `${subject} passed with the model ${quote(run.model)}, which a release would not use. Run it without a \`model\`.`,
      )
    const candidates = await this.#candidatesOf(run)
    audit.detail = candidates.map(({ kind, id, revision }) => `${kind} ${id}@${revision}`).join(', ')
    const warnings = await this.#review(candidates)

    const released = await this.#change(candidates, async (tx) => {
      const changes = new Map<Candidate, Release>()
      for (const each of candidates) {
        const { release: before } = await standingOf(tx.definitions, each)
        if (before?.revision === each.revision) continue
        const suiteId = before?.suiteId
        await refuseUnresolved(tx, each, candidates)
        if (suiteId !== undefined && !(await wasReleased(tx, each))) await refuseUnproven(tx, suiteId, each, candidates)
        changes.set(each, this.#stamped({ revision: each.revision, suiteId }))
      }
      for (const [each, release] of changes) await tx.put(each, each.revision, release)
      return candidates.map((each) => ({ ...each, changed: changes.has(each) }))
    })
    return { released, warnings }
  }

  /** What a confined key must reach to release a run. Prompts and gates are shared, so they are closed to it. */
  async workflowsOfRun(runId: string): Promise<string[]> {
    const run = await this.#deps.store.findRun(runId)
    if (!run) return [NO_WORKFLOW]
    return (await this.#candidatesOf(run)).map(({ kind, id }) => (kind === 'workflow' ? id : NO_WORKFLOW))
  }

  async #candidatesOf({ suiteId, suiteRevision, pins }: StoredRun): Promise<Candidate[]> {
    const { definition } = await this.#deps.catalog.revision('suite', suiteId, suiteRevision)
    return candidatesOf(pins, definition as SuiteDefinition)
  }

  /** Reviews each as storing it today would: since then, another workflow may have taken the name of its tool. */
  async #review(candidates: Candidate[]): Promise<string[]> {
    const { definitions } = this.#deps
    const together: Resolved = {}
    for (const each of candidates)
      together[keyOfTarget(each)] = await definitions.get(this.#kindOf(each), each.id, each.revision)
    const found: string[] = []
    for (const each of candidates) {
      const kind = this.#kindOf(each)
      const draft = draftOf(kind, together[keyOfTarget(each)]?.definition)
      const { problems, warnings } = await definitions.review(kind, draft, together, '', true)
      if (problems[0])
        throw new ServiceError(
          'INVALID_OPERATION',
          `${titleOf(each)} cannot be released. ${describeProblem(problems[0])}`,
        )
      found.push(...warnings.slice(0, MOST_PROBLEMS).map((warning) => `${titleOf(each)}: ${describeProblem(warning)}`))
    }
    return found
  }

  #kindOf({ kind }: Target): Kind {
    return this.#deps.catalog.kinds.get(kind) as Kind
  }

  #stamped(release: Pick<Release, 'revision' | 'canary' | 'suiteId'>): Release {
    return { ...release, releaseId: newId('rel'), releasedAt: isoTime(this.#deps.clock.now()) }
  }

  /** The checks share the write's transaction, or two releases could each pass on what the other replaces. */
  async #change<Result>(targets: Target[], work: (tx: CatalogTransaction) => Promise<Result>): Promise<Result> {
    const { store, catalog, definitions } = this.#deps
    const result = await store.transact((transaction) =>
      work({ ...transaction, catalog: new Catalog(transaction.definitions, [...catalog.kinds.values()]) }),
    )
    for (const kind of new Set(targets.map((target) => target.kind))) definitions.changes.emit(kind)
    return result
  }
}
