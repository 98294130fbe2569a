import { ByteCache, heapBytesOf, MIB } from '../kernel/cache.js'
import { ServiceError } from '../kernel/errors.js'
import { mapValues } from '../kernel/json.js'
import type { Privilege } from '../kernel/operation.js'
import { quote } from '../kernel/wording.js'
import type { Kind } from './kind.js'
import { type Choose, chooseLive, type RevisionPointers } from './live.js'
import {
  keyOf,
  KIND_LABELS,
  type KindName,
  type Mention,
  notRegistered,
  parseKey,
  parseReference,
  type Resolved,
  type Revision,
} from './references.js'
import type { DefinitionStore } from './store.js'

/** Which revision each mention led to, by `keyOf`. */
export type Pins = Record<string, number>

export function pinsOf(resolved: Resolved): Pins {
  return mapValues(resolved, ({ revision }) => revision)
}

/** Finds definitions by reference. */
export class Catalog {
  readonly #store: DefinitionStore
  readonly kinds: ReadonlyMap<KindName, Kind>
  /** A revision never changes, so it is safe to keep. Which one is newest or live is the store's to say. */
  readonly #revisions = new ByteCache<Revision>(64 * MIB)
  readonly #mentions = new WeakMap<Revision, Mention[]>()

  constructor(store: DefinitionStore, kinds: Kind[]) {
    this.#store = store
    this.kinds = new Map(kinds.map((kind) => [kind.name, kind]))
  }

  /** The definition that a route names, and all that it leads to. */
  async open<Definition>(
    kind: KindName,
    reference: string,
    choose?: Choose,
  ): Promise<Revision<Definition> & { resolved: Resolved }> {
    const resolved = await this.resolve([{ kind, reference }], {}, choose)
    const found = resolved[keyOf({ kind, reference })]
    if (!found) throw new ServiceError('NOT_FOUND', notRegistered({ kind, reference }))
    return { resolved, ...(found as Revision<Definition>) }
  }

  /**
   * Follows `mentions` to their ends. `unsaved` holds definitions that are about to be stored, and so count as newest
   * and as live. `choose` says which revision any other bare id means.
   */
  async resolve(mentions: Mention[], unsaved: Resolved = {}, choose: Choose = chooseLive): Promise<Resolved> {
    const resolved: Resolved = {}
    const seen = new Set<string>()
    let waiting = mentions
    // A level at a time, so that the number of queries follows the depth rather than the number of mentions.
    while (waiting.length > 0) {
      const level = waiting.filter((each) => !seen.has(keyOf(each)))
      waiting = []
      for (const each of level) seen.add(keyOf(each))
      for (const kind of new Set(level.map((each) => each.kind))) {
        const references = new Set(level.filter((each) => each.kind === kind).map((each) => each.reference))
        const ids = [...references].map((reference) => parseReference(reference).id)
        const pointersById = await this.#store.pointersById(kind, ids)
        for (const reference of references) {
          const found =
            unsaved[keyOf({ kind, reference: reference.replace('@latest', '') })] ??
            (await this.#stored({ kind, reference }, pointersById, choose))
          if (!found) continue
          resolved[keyOf({ kind, reference })] = found
          waiting = waiting.concat(this.#mentionsOf(kind, found))
        }
      }
    }
    return resolved
  }

  /** Names a definition that mentions `id`. Every revision counts, since an older one can still be executed. */
  async findReferrer(kind: KindName, id: string): Promise<string | undefined> {
    for (const each of await this.#store.revisionsHolding(`"${id}`)) {
      const mentions = this.#mentionsOf(each.kind, await this.revision(each.kind, each.id, each.revision))
      if (mentions.some((found) => found.kind === kind && parseReference(found.reference).id === id))
        return `the ${KIND_LABELS[each.kind]} "${each.id}"`
    }
    return undefined
  }

  /** The same definitions as when `pins` were taken, whatever has been stored or deleted since. */
  async pinned(pins: Pins): Promise<Resolved> {
    const resolved: Resolved = {}
    for (const [key, revision] of Object.entries(pins)) {
      const { kind, reference } = parseKey(key)
      resolved[key] = await this.revision(kind, parseReference(reference).id, revision)
    }
    return resolved
  }

  async revision(kind: KindName, id: string, revision: number): Promise<Revision> {
    const key = `${kind}:${id}@${revision}`
    const cached = this.#revisions.get(key)
    if (cached) return cached
    const body = await this.#store.body(kind, id, revision)
    const found = { id, revision, definition: JSON.parse(body) as unknown }
    this.#revisions.set(key, found, heapBytesOf(found))
    return found
  }

  /** The mentions among `resolved` that lead to no definition. */
  unregisteredIn(resolved: Resolved): Mention[] {
    return Object.entries(resolved)
      .flatMap(([key, found]) => this.#mentionsOf(parseKey(key).kind, found))
      .filter((each) => !resolved[keyOf(each)])
  }

  /** What it takes to run or judge with the revision that a request names, if its id has a release and it had none. */
  async privilegeToUse({ kind, reference }: Mention): Promise<Privilege | undefined> {
    const { id, revision: named } = parseReference(reference)
    const pointers = id === reference ? undefined : (await this.#store.pointersById(kind, [id])).get(id)
    if (!pointers?.release) return undefined
    const revision = named ?? pointers.newest
    if (revision > pointers.newest || revision === pointers.release.canary?.revision) return undefined
    if (await this.#store.wasReleased(kind, id, revision)) return undefined
    return {
      role: 'editor',
      action: `use the unreleased revision ${revision} of the ${KIND_LABELS[kind]} ${quote(id)}`,
    }
  }

  /** `pointersById` lacks an id that is deleted, which hides its older revisions too. */
  #stored(
    { kind, reference }: Mention,
    pointersById: Map<string, RevisionPointers>,
    choose: Choose,
  ): Promise<Revision> | undefined {
    const { id, revision, isLatest } = parseReference(reference)
    const pointers = pointersById.get(id)
    if (!pointers || (revision ?? 0) > pointers.newest) return undefined
    return this.revision(kind, id, revision ?? (isLatest ? pointers.newest : choose(pointers, kind, id)))
  }

  #mentionsOf(kind: KindName, found: Revision): Mention[] {
    const mentions = this.#mentions.get(found) ?? this.kinds.get(kind)?.mentions(found.definition) ?? []
    this.#mentions.set(found, mentions)
    return mentions
  }
}
