// How the instances on one PostgreSQL database hear of each other's doings, and which of them is in charge.
import { randomUUID } from 'node:crypto'
import type { EventEmitter } from 'node:events'
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises'
import pg from 'pg'
import { settingsFor } from './postgres.js'

const CHANNEL = 'stepgate'
/** A notification holds less than 8000 bytes. */
const PIECE_LENGTH = 7800
const CHECK_EVERY_MS = 1000
const QUERY_TIMEOUT_MS = 5000

type Message = [topic: string, event: string, ...details: unknown[]]

/** Messages are lost while the connection is down, so none may be the only way to learn something that is stored. */
export class Bus {
  /** This instance holds the advisory lock, and so does the work that only one instance may do. */
  isInCharge = false
  readonly #url: string
  readonly #id = randomUUID()
  readonly #topics = new Map<string, EventEmitter>()
  readonly #stopping = new AbortController()
  #client?: pg.Client
  #keeping?: Promise<void>
  readonly #outbox: Message[] = []
  #sending: Promise<unknown> = Promise.resolve()
  #inbox = ''
  /** What is emitted meanwhile came from another instance, and must not be sent back. */
  #isDelivering = false

  constructor(url: string) {
    this.#url = url
  }

  /** From now on each of `events`, on whichever instance it is emitted, is emitted on all. */
  share(topic: string, emitter: EventEmitter, events: string[]): void {
    this.#topics.set(topic, emitter)
    for (const event of events) {
      emitter.on(event, (...details: unknown[]) => {
        if (this.#isDelivering) return
        // All the messages of one turn of the event loop go together.
        if (this.#outbox.length === 0) this.#sending = this.#sending.then(() => nextTurn()).then(() => this.#send())
        this.#outbox.push([topic, event, ...details])
      })
    }
  }

  async start(): Promise<void> {
    await this.#check()
    const { signal } = this.#stopping
    this.#keeping = (async () => {
      while (await sleep(CHECK_EVERY_MS, true, { signal }).catch(() => false))
        await (this.#sending = this.#sending.then(() => this.#check()))
    })()
  }

  async stop(): Promise<void> {
    this.#stopping.abort()
    await Promise.all([this.#keeping, this.#sending])
    await this.#drop()
  }

  async #check(): Promise<void> {
    try {
      const client = this.#client ?? (await this.#connect())
      // The lock lasts as long as its connection, so its holder need only see that this still answers.
      const attempt = this.isInCharge ? 'true' : "pg_try_advisory_lock(hashtext('stepgate in charge'))"
      const { rows } = await client.query<{ held: boolean }>(`select ${attempt} as held`)
      this.isInCharge = rows[0]?.held ?? false
    } catch {
      void this.#drop()
    }
  }

  async #connect(): Promise<pg.Client> {
    const client = new pg.Client({ ...settingsFor(this.#url), query_timeout: QUERY_TIMEOUT_MS })
    client.on('error', () => client === this.#client && void this.#drop())
    client.on('notification', ({ payload = '' }) => this.#receive(payload))
    await client.connect()
    // The client is stored before `listen`, so that `#drop` closes it if that fails.
    this.#client = client
    await client.query(`listen ${CHANNEL}`)
    return client
  }

  async #drop(): Promise<void> {
    const client = this.#client
    this.#client = undefined
    this.isInCharge = false
    await client?.end().catch(() => {})
  }

  /** The pieces go in one transaction, and so arrive in order with none between them. */
  async #send(): Promise<void> {
    const text = Buffer.from(JSON.stringify(this.#outbox.splice(0))).toString('base64')
    const count = Math.ceil(text.length / PIECE_LENGTH)
    const pieces = Array.from(
      { length: count },
      (_, index) => `${this.#id} ${index + 1} ${count} ${text.slice(index * PIECE_LENGTH, (index + 1) * PIECE_LENGTH)}`,
    )
    await this.#client
      ?.query(`select pg_notify('${CHANNEL}', piece) from unnest($1::text[]) as piece`, [pieces])
      .catch(() => {})
  }

  #receive(payload: string): void {
    const [sender, number, count, piece] = payload.split(' ')
    if (sender === this.#id || piece === undefined) return
    this.#inbox = (number === '1' ? '' : this.#inbox) + piece
    if (number !== count) return
    this.#isDelivering = true
    try {
      for (const [topic, event, ...details] of JSON.parse(Buffer.from(this.#inbox, 'base64').toString()) as Message[])
        this.#topics.get(topic)?.emit(event, ...details)
    } finally {
      this.#isDelivering = false
    }
  }
}
