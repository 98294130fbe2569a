import { EventEmitter } from 'node:events'
import type { Actor } from '../kernel/actor.js'
import { type Clock, isoTime } from '../kernel/clock.js'
import {
  describeProblem,
  invalid,
  MOST_PROBLEMS,
  type Problem,
  refuseIfAny,
  ServiceError,
  under,
  withoutCaveat,
} from '../kernel/errors.js'
import { digest } from '../kernel/ids.js'
import { canonicalJson } from '../kernel/json.js'
import { type Page, type PageQuery, paginate } from '../kernel/paging.js'
import { quote } from '../kernel/wording.js'
import type { Catalog } from './catalog.js'
import { identityOf, idPointerOf, type InputRead, type Kind, NO_WORKFLOW, RESERVED_IDS, type Review } from './kind.js'
import type { RevisionPointers } from './live.js'
import { nameClashes } from './name-clashes.js'
import {
  keyOf,
  KIND_LABELS,
  type KindName,
  notRegistered,
  parseReference,
  type Resolved,
  type Revision,
} from './references.js'
import { refuseDroppingSuite, visible, whenAbsent, whenChanged, whenMatching, whenNew } from './rules.js'
import type { DefinitionStore, Draft, ListFilter, RevisionRow, Rule, Written } from './store.js'
import { findUsers, nameUsers } from './users.js'

export interface Stored {
  row: RevisionRow
  findings: object
  warnings: string[]
  /** The id did not exist before. */
  isFirst: boolean
  isChanged: boolean
}

/** One of several definitions that are sent together, and so may refer to each other. */
export interface Member {
  kind: Kind
  definition: unknown
  /** Where it is in the request. */
  path: string
}

interface Applied {
  kind: KindName
  id: string
  revision: number
  changed: boolean
}

export function draftOf(kind: Kind, definition: unknown): Draft {
  let known: string | undefined
  return {
    kind: kind.name,
    identity: { ...identityOf(kind, definition), ...kind.listed?.from(definition) },
    // On demand, so that a definition which its review refuses for its size is never sorted and hashed.
    get digest() {
      return (known ??= digest(canonicalJson(definition)))
    },
    lookupKeys: kind.lookupKeys?.(definition),
    definition,
  }
}

export function keyOfDraft({ kind, identity }: Draft): string {
  return keyOf({ kind, reference: identity.id })
}

/** How `drafts` appear to each other, and to themselves, before they are stored. */
export function asUnsaved(drafts: Draft[]): Resolved {
  return Object.fromEntries(
    drafts.map((draft) => [keyOfDraft(draft), { id: draft.identity.id, revision: 0, definition: draft.definition }]),
  )
}

/** The lifecycle that all kinds share. */
export class DefinitionService {
  /** Emits the name of a kind when a definition of it has been stored, released or deleted. */
  readonly changes = new EventEmitter()
  readonly #store: DefinitionStore
  readonly #catalog: Catalog
  readonly #clock: Clock

  constructor(store: DefinitionStore, catalog: Catalog, clock: Clock) {
    this.#store = store
    this.#catalog = catalog
    this.#clock = clock
  }

  create(kind: Kind, definition: unknown, baseUrl: string, ifNew = false): Promise<Stored> {
    const draft = draftOf(kind, definition)
    return this.#save(kind, draft, baseUrl, () => (ifNew ? whenAbsent(draft) : whenNew(draft, kind.collection)))
  }

  replace(kind: Kind, id: string, definition: unknown, baseUrl: string, ifMatch?: string): Promise<Stored> {
    const draft = draftOf(kind, definition)
    if (draft.identity.id !== id) {
      const path = `/${kind.bodyKey}${idPointerOf(kind)}`
      throw invalid([{ path, message: `Must be ${quote(id)}, as in the URL, not ${quote(draft.identity.id)}.` }])
    }
    return this.#save(kind, draft, baseUrl, () =>
      ifMatch === undefined ? whenChanged(draft) : whenMatching(draft, ifMatch),
    )
  }

  /** What `create` would answer. */
  async validate(kind: Kind, definition: unknown, baseUrl: string): Promise<Stored> {
    const draft = draftOf(kind, definition)
    const accepted = await this.#accept(kind, draft, baseUrl)
    const history = await this.#store.history(kind.name, draft.identity.id)
    const next = {
      ...draft.identity,
      revision: (history.head?.revision ?? 0) + 1,
      registeredAt: isoTime(this.#clock.now()),
    }
    const isChanged = await whenNew(draft, kind.collection)(history)
    return { ...accepted, ...outcomeOf({ before: history.head, saved: isChanged ? next : undefined }) }
  }

  async reviewAll(members: Member[]): Promise<{ problems: Problem[]; warnings: Problem[] }> {
    const drafted = members.map((member) => ({ ...member, draft: draftOf(member.kind, member.definition) }))
    const unsaved = asUnsaved(drafted.map(({ draft }) => draft))
    const found = { problems: [] as Problem[], warnings: [] as Problem[] }
    const seen = new Set<string>()
    for (const { kind, draft, path } of drafted) {
      const { problems, warnings } = await this.review(kind, draft, unsaved, '')
      const twin = { path: idPointerOf(kind), message: `The id ${quote(draft.identity.id)} is sent twice.` }
      found.problems.push(...under(path, seen.has(keyOfDraft(draft)) ? [twin] : problems.slice(0, MOST_PROBLEMS)))
      found.warnings.push(...under(path, warnings.slice(0, MOST_PROBLEMS)))
      seen.add(keyOfDraft(draft))
    }
    return found
  }

  /** Stores each as `replace` would, all or none. */
  async applyAll(members: Member[]): Promise<{ definitions: Applied[]; warnings: Problem[] }> {
    const { problems, warnings } = await this.reviewAll(members)
    refuseIfAny(problems)
    const drafts = members.map(({ kind, definition }) => draftOf(kind, definition))
    const written = await this.#store.saveAll(drafts, whenChanged, this.#clock.now())
    const definitions = drafts.map(({ kind }, index) => {
      const { row, isChanged } = outcomeOf(written[index] ?? {})
      return { kind, id: row.id, revision: row.revision, changed: isChanged }
    })
    const changedKinds = new Set(definitions.filter(({ changed }) => changed).map(({ kind }) => kind))
    for (const name of changedKinds) this.changes.emit(name)
    return { definitions, warnings }
  }

  /** An untrusted model may only create, and only under an id that no other definition is counting on. */
  async whyUntrusted(kind: Kind, definition: unknown): Promise<string | undefined> {
    const draft = draftOf(kind, definition)
    const { id } = draft.identity
    const { head } = await this.#store.history(kind.name, id)
    if (visible(head)?.digest === draft.digest) return undefined
    if (head) return `change ${quote(id)}, or bring it back: it may create under new ids only`
    const referrer = await this.#catalog.findReferrer(kind.name, id)
    return referrer ? `create ${quote(id)}, because ${referrer} refers to it` : kind.whyUntrusted?.(definition)
  }

  /** A file of the `definitions` folders never counts as new: it may have been in use with another database. */
  async review(kind: Kind, draft: Draft, unsaved: Resolved, baseUrl: string, isFile = false): Promise<Review> {
    const { identity, definition } = draft
    if (RESERVED_IDS.includes(identity.id)) {
      const message = `The id ${quote(identity.id)} is reserved. Choose another.`
      return { problems: [{ path: idPointerOf(kind), message }], warnings: [] }
    }
    const resolved = await this.#catalog.resolve(kind.mentions(definition), unsaved)
    const { problems: own, warnings, findings } = await kind.review(definition, resolved, baseUrl)
    const problems = [...own, ...nameClashes(kind, draft, unsaved)]
    const isSpared =
      isFile || !problems.some(({ caveat }) => caveat === 'refusedIfNew') || (await this.#isStored(draft))
    const refuses = ({ caveat }: Problem): boolean => !caveat || (caveat === 'refusedIfNew' && !isSpared)
    return {
      problems: problems.filter(refuses).map(withoutCaveat),
      warnings: [...warnings, ...problems.filter((problem) => !refuses(problem))].map(withoutCaveat),
      findings,
    }
  }

  async get(kind: Kind, id: string, revision?: number): Promise<Revision & { released?: number }> {
    const { newest, release } = await this.#pointersOf(kind, id)
    if (revision !== undefined && revision > newest) {
      throw new ServiceError(
        'NOT_FOUND',
        `${notRegistered({ kind: kind.name, reference: `${id}@${revision}` })} The newest revision is ${newest}.`,
      )
    }
    return { ...(await this.#catalog.revision(kind.name, id, revision ?? newest)), released: release?.revision }
  }

  async inputsOf(kind: Kind, found: Revision): Promise<InputRead[] | undefined> {
    const resolved = await this.#catalog.resolve([{ kind: kind.name, reference: `${found.id}@${found.revision}` }])
    return kind.inputsOf?.(found, resolved)
  }

  /** What a confined key must reach to use the id: the workflows of its newest, its released and the named revision. */
  async workflowsOf(kind: Kind, reference: string): Promise<string[]> {
    const { id, revision } = parseReference(reference)
    if (kind.name === 'workflow') return [id]
    const { head } = await this.#store.history(kind.name, id)
    if (!head) return []
    const older = [revision, head.released].flatMap((each) => (each && each < head.revision ? each : []))
    const found = await Promise.all(older.map((each) => this.#catalog.revision(kind.name, id, each)))
    return [head, ...found.map(({ definition }) => definition)].map((each) => kind.workflowOf?.(each) ?? NO_WORKFLOW)
  }

  /** The ids that a key reaches which is confined to `workflows`. */
  async idsWithin(kind: Kind, workflows: string[]): Promise<string[]> {
    if (kind.name === 'workflow') return workflows
    const rows = kind.workflowOf ? await this.#store.rowsHolding(kind.name, '') : []
    const ids = new Set(rows.map(({ id }) => id))
    for (const row of rows) if (!workflows.includes(kind.workflowOf?.(row) ?? NO_WORKFLOW)) ids.delete(row.id)
    return [...ids]
  }

  list(kind: Kind, query: PageQuery, filter?: ListFilter): Promise<Page<RevisionRow>> {
    return paginate<RevisionRow, string>(query, {
      keyType: 'string',
      keyOf: (row) => row.id,
      read: (window) => this.#store.list(kind.name, window, filter),
    })
  }

  async listRevisions(kind: Kind, id: string, query: PageQuery): Promise<Page<RevisionRow>> {
    const { newest: total } = await this.#pointersOf(kind, id)
    return paginate<RevisionRow, number>(query, {
      keyType: 'number',
      keyOf: (row) => row.revision,
      read: async (window) => ({ rows: await this.#store.listRevisions(kind.name, id, window), total }),
    })
  }

  async delete(
    kind: Kind,
    id: string,
    { ifUnused, actor }: { ifUnused?: boolean; actor: Actor },
  ): Promise<{ revision: number; warnings: string[] }> {
    const hidden = await this.#store.hide(kind.name, id, async (candidates, { release }) => {
      refuseDroppingSuite(actor, { kind: kind.name, id }, release)
      const users = await findUsers({ kind: kind.name, id }, candidates, this.#catalog.kinds)
      if (users.length === 0) return []
      const use = `The ${KIND_LABELS[kind.name]} ${quote(id)} is used by ${nameUsers(users, actor.workflows)}`
      if (ifUnused) throw new ServiceError('CONFLICT', `${use}, so it was not deleted.`)
      return [`${use}, which cannot run without it.`]
    })
    if (!hidden) throw notFound(kind, id)
    this.changes.emit(kind.name)
    return { revision: hidden.revision, warnings: hidden.finding }
  }

  async #isStored(draft: Draft): Promise<boolean> {
    const { head } = await this.#store.history(draft.kind, draft.identity.id)
    return visible(head)?.digest === draft.digest
  }

  async #pointersOf(kind: Kind, id: string): Promise<RevisionPointers> {
    const pointers = (await this.#store.pointersById(kind.name, [id])).get(id)
    if (!pointers) throw notFound(kind, id)
    return pointers
  }

  async #accept(kind: Kind, draft: Draft, baseUrl: string): Promise<Pick<Stored, 'findings' | 'warnings'>> {
    const { problems, warnings, findings = {} } = await this.review(kind, draft, asUnsaved([draft]), baseUrl)
    const inBody = (found: Problem[]): Problem[] => under(`/${kind.bodyKey}`, found)
    refuseIfAny(inBody(problems))
    return { findings, warnings: inBody(warnings.slice(0, MOST_PROBLEMS)).map(describeProblem) }
  }

  async #save(kind: Kind, draft: Draft, baseUrl: string, ruleOf: () => Rule): Promise<Stored> {
    const accepted = await this.#accept(kind, draft, baseUrl)
    const written = await this.#store.saveIf(draft, ruleOf(), this.#clock.now())
    if (written.saved) this.changes.emit(kind.name)
    return { ...accepted, ...outcomeOf(written) }
  }
}

function outcomeOf({ before, saved }: Written): Pick<Stored, 'row' | 'isFirst' | 'isChanged'> {
  const row = saved ?? before
  if (!row) throw new Error('A rule kept a definition that does not exist')
  return { row, isFirst: !visible(before), isChanged: saved !== undefined }
}

function notFound(kind: Kind, id: string): ServiceError {
  return new ServiceError('NOT_FOUND', notRegistered({ kind: kind.name, reference: id }))
}
