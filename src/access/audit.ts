import type { Logger } from 'pino'
import { type Clock, isoTime } from '../kernel/clock.js'
import { type ServiceError, toReportable } from '../kernel/errors.js'
import { newId } from '../kernel/ids.js'
import type { AuditNote } from '../kernel/operation.js'
import { type Page, type PageQuery, paginate } from '../kernel/paging.js'
import { clip } from '../kernel/wording.js'
import type { Redact } from '../tools/secrets.js'
import type { AuditStore } from './audit-store.js'
import type { AuditEntry } from './schema.js'

export type AuditedCall = Pick<AuditEntry, 'actor' | 'operation' | 'target'>

const CHANGEABLE = ['target', 'outcome', 'detail'] as const

export class Audit {
  readonly #store: AuditStore
  readonly #clock: Clock
  readonly #logger: Logger
  readonly #redact: Redact

  constructor(store: AuditStore, { clock, logger, redact }: { clock: Clock; logger: Logger; redact: Redact }) {
    this.#store = store
    this.#clock = clock
    this.#logger = logger
    this.#redact = redact
  }

  /** Never rejects: a refusal stands even when it cannot be recorded. */
  async refusal(audited: AuditedCall, { code }: ServiceError): Promise<void> {
    const entry = this.#entryOf(audited, 'denied', code)
    await this.#store.add(() => this.#tidy(entry)).catch((err: unknown) => this.#lost(entry, err))
  }

  /**
   * The entry is queued before the change begins, so it is in the change's own commit or an earlier one, and no crash
   * can leave a change without it. If the change then fails, or adds to its note, the entry is put right.
   */
  async change<Result>(audited: AuditedCall, change: (note: AuditNote) => Promise<Result>): Promise<Result> {
    const entry = this.#entryOf(audited, 'allowed')
    let written = entry
    const added = this.#store.add(() => this.#tidy((written = { ...entry })))
    added.catch(() => {})
    try {
      return await change(entry)
    } catch (thrown) {
      const { code, status } = toReportable(thrown)
      Object.assign(entry, { outcome: status < 500 ? 'denied' : 'allowed', detail: code })
      throw thrown
    } finally {
      try {
        await added
        if (CHANGEABLE.some((key) => written[key] !== entry[key])) await this.#store.amend(this.#tidy(entry))
      } catch (err) {
        this.#lost(entry, err)
      }
    }
  }

  list(query: PageQuery): Promise<Page<AuditEntry>> {
    return paginate<AuditEntry, string>(query, {
      keyType: 'string',
      keyOf: (row) => row.id,
      read: (window) => this.#store.list(window),
    })
  }

  #entryOf({ actor, operation, target }: AuditedCall, outcome: AuditEntry['outcome'], detail?: string): AuditEntry {
    return { id: newId('audit'), time: isoTime(this.#clock.now()), actor, operation, target, outcome, detail }
  }

  /** A target is whatever a caller typed, and may be a key where its id belongs. */
  #tidy(entry: AuditEntry): AuditEntry {
    const target = clip(this.#redact(entry.target), 400)
    return target === entry.target ? entry : { ...entry, target }
  }

  #lost(entry: AuditEntry, err: unknown): void {
    this.#logger.error({ entry: this.#tidy(entry), err }, 'An audit entry could not be stored')
  }
}
