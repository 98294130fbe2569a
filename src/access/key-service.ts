import { randomBytes } from 'node:crypto'
import { EventEmitter } from 'node:events'
import type { Actor } from '../kernel/actor.js'
import { type Clock, isoTime } from '../kernel/clock.js'
import { ServiceError } from '../kernel/errors.js'
import { digest, newId } from '../kernel/ids.js'
import type { Call } from '../kernel/operation.js'
import { type Page, type PageQuery, paginate } from '../kernel/paging.js'
import { refuseOtherRuntime } from '../kernel/runtime.js'
import { quote } from '../kernel/wording.js'
import type { KeyStore } from './key-store.js'
import type { AuthMethods, Grant, StoredKey } from './schema.js'

function actorOf({ name, role, runtime, workflows }: Grant, credentialId: string): Actor {
  return { name, credentialId, roles: [role], runtime, workflows }
}

export class KeyService {
  /** Emits `revoked` with the id of a key that no longer works. */
  readonly changes = new EventEmitter()
  readonly #store: KeyStore
  readonly #clock: Clock
  /** The configured keys by their digests, like the stored ones, so that the time a lookup takes says nothing about a key. */
  readonly #configured: Map<string, Actor>

  constructor(store: KeyStore, configured: AuthMethods['keys'] = [], clock: Clock) {
    this.#store = store
    this.#clock = clock
    this.#configured = new Map(
      configured.map((each, index) => {
        const namesakes = configured.slice(0, index).filter(({ name }) => name === each.name).length
        return [digest(each.key.trim()), actorOf(each, `configured:${namesakes}:${each.name}`)]
      }),
    )
  }

  /** A key has 256 random bits, so a fast hash guards it as well as a slow one would. */
  async create(grant: Grant, { actor, audit = {} }: Call): Promise<StoredKey & { key: string }> {
    refuseOtherRuntime(actor, grant.runtime)
    const key = `sg_${randomBytes(32).toString('base64url')}`
    const stored = {
      keyId: newId('key'),
      ...grant,
      runtime: grant.runtime ?? actor.runtime,
      createdAt: isoTime(this.#clock.now()),
      createdBy: actor.name,
    }
    Object.assign(audit, { target: `/keys/${stored.keyId}`, detail: `${grant.name} as ${grant.role}` })
    await this.#store.add(stored, digest(key))
    return { ...stored, key }
  }

  list(query: PageQuery): Promise<Page<StoredKey>> {
    return paginate<StoredKey, string>(query, {
      keyType: 'string',
      keyOf: (row) => row.keyId,
      read: (window) => this.#store.list(window),
    })
  }

  async revoke(keyId: string): Promise<StoredKey> {
    const removed = await this.#store.remove(keyId)
    if (!removed) throw new ServiceError('NOT_FOUND', `There is no key with the id ${quote(keyId)}.`)
    this.changes.emit('revoked', keyId)
    return removed
  }

  readonly actorOfKey = async (key: string): Promise<Actor | undefined> => {
    const hashed = digest(key)
    const configured = this.#configured.get(hashed)
    if (configured) return configured
    const stored = await this.#store.findByDigest(hashed)
    return stored && actorOf(stored, stored.keyId)
  }
}
