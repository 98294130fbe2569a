import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { withAdminKey } from '../configuration/environment.js'
import type { Configuration } from '../configuration/schema.js'
import type { Duty } from '../kernel/duty.js'
import { DatabaseInUse, PortInUse, StartupError } from '../kernel/errors.js'
import { callableAt, readOwnerAddress, urlOf } from '../kernel/owner-address.js'
import type { Upstream } from '../mcp/relay.js'
import type { CreateService, Service } from './serve.js'

const RETRY_EVERY_MS = 100
/** Long enough for an owner to start, or to finish stopping. */
const FIND_WITHIN_MS = 20_000

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0)
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM'
  }
}

function answersAt(url: string): Promise<boolean> {
  return fetch(`${url}/health`, { method: 'HEAD' }).then(
    () => true,
    () => false,
  )
}

/** Finds the service that owns the database. When there is none, this process does its `duty` itself. */
export class Ownership {
  readonly #configuration: Configuration
  readonly #createService: CreateService
  readonly #duty: Duty
  readonly #apiKey = process.env.STEPGATE_API_KEY || undefined
  #own?: Upstream & { service: Service }
  #finding?: Promise<Upstream>

  constructor(configuration: Configuration, createService: CreateService, duty: Duty) {
    this.#configuration = configuration
    this.#createService = createService
    this.#duty = duty
  }

  readonly find = (): Promise<Upstream> => (this.#finding ??= this.#search().finally(() => (this.#finding = undefined)))

  /** The service in this process, if it has become one. */
  get own(): Service | undefined {
    return this.#own?.service
  }

  async close(): Promise<void> {
    await this.#finding?.catch(() => {})
    await this.own?.close()
  }

  async #search(): Promise<Upstream> {
    const { server, database, auth } = this.#configuration
    if (database.url && this.#duty !== 'scratch' && !this.#own) {
      const url = callableAt(urlOf(server.host, server.port))
      // A worker takes any execution's calls, so a command that is soon gone never becomes one.
      if (this.#duty === 'command' || (await answersAt(url))) return { url, apiKey: this.#apiKey }
    }
    // Trying the lock would be surer, but would keep a service from starting at that moment.
    if (this.#duty === 'scratch' && !this.#own && !database.url && (this.#apiKey || typeof auth !== 'object')) {
      const owner = await readOwnerAddress(database.path)
      if (owner?.pid && isAlive(owner.pid)) return { url: owner.url, apiKey: this.#apiKey }
    }
    for (const deadline = Date.now() + FIND_WITHIN_MS; !this.#own; await sleep(RETRY_EVERY_MS)) {
      try {
        // Two clients with two databases may both have the default port.
        return await this.#become(this.#duty === 'service' ? server.port : 0).catch((error: unknown) =>
          error instanceof PortInUse ? this.#become(0) : Promise.reject(error),
        )
      } catch (error) {
        if (!(error instanceof DatabaseInUse)) throw error
      }
      const owner = await readOwnerAddress(database.path)
      if (owner) return { url: owner.url, apiKey: this.#apiKey }
      if (Date.now() > deadline)
        throw new StartupError(`Another process holds ${database.path}, and has not said where it listens.`)
    }
    return this.#own
  }

  async #become(port: number): Promise<Upstream> {
    const { auth, server } = this.#configuration
    const duty = this.#duty
    // Whoever may open the database needs no key to be let in by its own process.
    const ownKey = duty === 'scratch' || (typeof auth === 'object' && !this.#apiKey) ? randomUUID() : undefined
    // A task outlives a command, so its link is to where `stepgate serve` will listen.
    const lastingUrl = duty === 'command' && server.port > 0 ? `http://127.0.0.1:${server.port}` : undefined
    const configuration: Configuration = {
      ...this.#configuration,
      server: { ...server, host: '127.0.0.1', port, publicUrl: server.publicUrl ?? lastingUrl },
      auth: withAdminKey(auth, ownKey, 'local'),
      ...(duty !== 'service' && { log: { level: 'silent' }, rateLimit: undefined }),
    }
    // Standard output is the command's.
    const service = await this.#createService(configuration, { logTo: process.stderr.fd, duty })
    try {
      this.#own = { service, url: await service.listen(), apiKey: ownKey ?? this.#apiKey }
      return this.#own
    } catch (error) {
      await service.close()
      throw error
    }
  }
}
